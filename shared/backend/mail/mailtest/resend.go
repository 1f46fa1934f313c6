// Package mailtest has a stand-in for Resend's API and the suite that every mail.Sender passes.
package mailtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
)

// Options describe the account. The zero value takes any key and sends from any domain.
type Options struct {
	// APIKey, if set, is the only key that is known.
	APIKey string
	// SendOnly makes the key one that is restricted to sending.
	SendOnly bool
	// Inactive makes the key one that has been turned off.
	Inactive bool
	// Owner, if set, is the only address that onboarding@resend.dev can write to.
	Owner string
	// Domains, if not nil, are the verified domains.
	Domains []string
	// Now is the clock by which idempotency keys are forgotten. It defaults to time.Now.
	Now func() time.Time
}

// Email is a message that the stand-in accepted. Its Date is when.
type Email struct {
	mail.Message
	ID, Key string
}

// Resend is an http.Handler that behaves as Resend's API does.
type Resend struct {
	// URL is the address that Serve gave it.
	URL string

	options Options
	mu      sync.Mutex
	sent    []Email
	keys    map[string]*attempt
	faults  []Fault
}

// New returns a stand-in to mount on a server of your own.
func New(options Options) *Resend {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Resend{options: options, keys: map[string]*attempt{}}
}

// Serve runs a stand-in on loopback until the test ends. It takes at most one Options.
func Serve(t testing.TB, options ...Options) *Resend {
	t.Helper()
	r := New(append(options, Options{})[0])
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Sent lists the emails that went out, oldest first.
func (r *Resend) Sent() []Email {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.sent)
}

// Fail queues faults. Each spoils one well-formed send, in order.
func (r *Resend) Fail(faults ...Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = append(r.faults, faults...)
}

func (r *Resend) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	scheme, key, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	route := request.Method + " " + request.URL.Path
	known := key == cmp.Or(r.options.APIKey, key)
	switch {
	case request.UserAgent() == "":
		Fault{Status: http.StatusForbidden}.write(w)
	case scheme != "Bearer" || key == "":
		refusal(http.StatusUnauthorized, "missing_api_key", "Missing API key in the authorization header.").write(w)
	case !known && route == "POST /emails":
		refusal(http.StatusUnauthorized, "validation_error", "API key is invalid").write(w)
	case !known:
		refusal(http.StatusBadRequest, "validation_error", "API key is invalid").write(w)
	case r.options.Inactive:
		refusal(http.StatusForbidden, "restricted_api_key", "API key is not active").write(w)
	case route == "POST /emails":
		r.send(w, request)
	case r.options.SendOnly:
		refusal(http.StatusUnauthorized, "restricted_api_key", "This API key is restricted to only send emails.").write(w)
	case route == "GET /domains":
		r.listDomains(w)
	default:
		refusal(http.StatusNotFound, "not_found", "The requested endpoint does not exist.").write(w)
	}
}

func (r *Resend) listDomains(w http.ResponseWriter) {
	type domain struct {
		Name   string `json:"name"`
		Status string `json:"status"`
	}
	domains := []domain{}
	for _, name := range r.options.Domains {
		domains = append(domains, domain{Name: name, Status: "verified"})
	}
	writeJSON(w, http.StatusOK, map[string][]domain{"data": domains})
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone is not the stand-in's concern
}
