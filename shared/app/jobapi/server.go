package jobapi

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/jobidentity"
)

// Path is where the endpoints are, below the stack's address.
const Path = "/job"

// callLimit leaves time to answer before the HTTP API gives up, at 30 seconds.
const callLimit = 25 * time.Second

// Endpoint is one call, and the workflows whose jobs may make it.
type Endpoint struct {
	name      string
	workflows []string
	answer    func(context.Context, job.Caller, []byte) ([]byte, error)
}

// Call names a call and its two types, for both ends. Every call must be safe to repeat.
type Call[In, Out any] string

// Nothing is the request or the answer of a call that has none.
type Nothing struct{}

// Serve makes the endpoint of a call.
func (c Call[In, Out]) Serve(answer func(context.Context, job.Caller, In) (Out, error), workflows ...string) Endpoint {
	return Endpoint{string(c), workflows, func(ctx context.Context, caller job.Caller, body []byte) ([]byte, error) {
		in, err := unpack[In](body)
		if err != nil {
			return nil, err
		}
		out, err := answer(ctx, caller, in)
		if err != nil {
			return nil, err
		}
		return pack(out)
	}}
}

// Server answers jobs. Its answers may reach a public log, so the cause of an error goes only to its own log.
type Server struct {
	Auth *Authenticator
	Log  *slog.Logger
	// Failed is told of each error that is the stack's own.
	Failed func(context.Context, error)
	// Access reads what a job needs to call the owner's models.
	Access func(context.Context) (Access, error)
	// Submitted is told when a job has ended. It should start a sweep, since publishing takes longer than a request may.
	Submitted func(context.Context)
}

// Handler serves endpoints.
func (s Server) Handler(endpoints ...Endpoint) http.Handler {
	mux := http.NewServeMux()
	for _, e := range endpoints {
		mux.HandleFunc("POST "+Path+"/"+e.name, func(w http.ResponseWriter, r *http.Request) {
			ctx, stop := context.WithTimeout(r.Context(), callLimit)
			defer stop()
			w.Header().Set("Cache-Control", "no-store")
			answer, err := s.answer(ctx, e, r)
			if err != nil {
				s.refuse(ctx, w, e, err)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Content-Encoding", "gzip")
			_, _ = w.Write(answer) // the job asks again
		})
	}
	return mux
}

func (s Server) answer(ctx context.Context, e Endpoint, r *http.Request) ([]byte, error) {
	token, given := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !given {
		return nil, jobidentity.ErrInvalid
	}
	caller, err := s.Auth.Admit(ctx, token, e.workflows)
	if err != nil {
		return nil, err
	}
	s.Log.InfoContext(ctx, "admitted a job", "call", e.name, "repo", caller.Repo, "workflow_run", caller.Run, "attempt", caller.Attempt)
	body, err := io.ReadAll(io.LimitReader(r.Body, maxPacked+1))
	if err != nil || len(body) > maxPacked {
		return nil, job.ErrBadRequest
	}
	return e.answer(ctx, caller, body)
}

// refusals are the errors that cross the wire, by their status.
func refusals() map[int]error {
	return map[int]error{
		http.StatusBadRequest:   job.ErrBadRequest,
		http.StatusUnauthorized: jobidentity.ErrInvalid,
		http.StatusForbidden:    ErrForbidden,
		http.StatusConflict:     job.ErrNotYours,
	}
}

func (s Server) refuse(ctx context.Context, w http.ResponseWriter, e Endpoint, cause error) {
	for status, refusal := range refusals() {
		if errors.Is(cause, refusal) {
			s.Log.WarnContext(ctx, "refused a job", "call", e.name, "why", escape.Cut(cause.Error(), maxReason))
			if status == http.StatusForbidden {
				refusal = cause // these reasons are fixed texts, so they are safe to show
			}
			http.Error(w, refusal.Error(), status)
			return
		}
	}
	s.Failed(ctx, cause)
	http.Error(w, "the gatekeeper failed; the stack's log says why", http.StatusServiceUnavailable)
}
