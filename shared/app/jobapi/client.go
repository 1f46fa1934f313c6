package jobapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/escape"
)

const (
	// A call is tried for about five minutes, well inside a job's lease.
	maxTries    = 12
	longestWait = time.Minute
	tryLimit    = 45 * time.Second
	maxReason   = 300
)

var errTooLarge = fmt.Errorf("%w for the gatekeeper", job.ErrBadRequest)

// Client makes a job's calls to its stack.
type Client struct {
	// URL ends in Path. It is also the audience of each token, so that one stack cannot use a token on another.
	URL   string
	HTTP  *http.Client
	Token func(ctx context.Context, audience string) (string, error)
	Sleep func(context.Context, time.Duration) error
}

// Make makes the call, and repeats it while it is throttled or fails. Its errors are safe in a public log.
func (c Call[In, Out]) Make(ctx context.Context, client Client, in In) (out Out, err error) {
	body, err := pack(in)
	if err != nil {
		return out, job.ErrBadRequest
	}
	if len(body) > maxPacked {
		return out, errTooLarge
	}
	policy := retry.Policy{Tries: maxTries, FirstWait: time.Second, LongestWait: longestWait, Jitter: 0.5, Sleep: client.Sleep}
	err = policy.Do(ctx, func() error {
		answer, again, err := client.post(ctx, string(c), body)
		switch {
		case again:
			return retry.Again(err)
		case err == nil && json.Unmarshal(answer, &out) != nil:
			return errors.New("the gatekeeper's answer cannot be read")
		}
		return err
	})
	return out, err
}

func (c Client) post(ctx context.Context, name string, body []byte) (answer []byte, again bool, err error) {
	ctx, stop := context.WithTimeout(ctx, tryLimit)
	defer stop()
	token, err := c.Token(ctx, c.URL)
	if err != nil {
		return nil, true, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL+"/"+name, bytes.NewReader(body))
	if err != nil {
		return nil, false, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/gzip")
	response, err := c.HTTP.Do(request)
	if err != nil {
		return nil, true, err
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(io.LimitReader(response.Body, maxUnpacked)); err != nil || response.StatusCode == http.StatusOK {
		return answer, err != nil, err
	}
	status := response.StatusCode
	// A valid token is refused for half a minute if the issuer has just changed its key.
	again = status == http.StatusUnauthorized || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	return nil, again, refused{status, escape.Cut(escape.Line(strings.TrimSpace(string(answer))), maxReason)}
}

// refused is an answer other than 200.
type refused struct {
	status int
	says   string
}

func (r refused) Error() string {
	return fmt.Sprintf("the gatekeeper answered %d: %s", r.status, r.says)
}
func (r refused) Unwrap() error { return refusals()[r.status] }
