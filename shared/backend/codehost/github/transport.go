package github

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
)

const (
	apiVersion = "2026-03-10"

	// A rate limit is waited out at most maxWaits times, each at most longestWait.
	maxWaits    = 2
	longestWait = 2 * time.Minute
	// answerTime is what must be left of the context after a wait.
	answerTime = 10 * time.Second
)

// transport pins the API's version, sends one write at a time, and waits out rate limits.
type transport struct {
	client        *Client
	api           *url.URL
	signed, plain http.RoundTripper
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != t.api.Scheme || req.URL.Host != t.api.Host {
		return t.plain.RoundTrip(req) // a redirect to elsewhere gets no token
	}
	ctx, o := req.Context(), t.client.options
	if req.Method != http.MethodGet {
		select {
		case t.client.writing <- struct{}{}:
			defer func() { <-t.client.writing }()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	for waits := 0; ; waits++ {
		resp, err := t.send(req)
		if err != nil {
			return nil, err
		}
		wait, limited := rateLimit(resp, o.Now(), waits)
		if !limited {
			resp.Header.Del("X-RateLimit-Reset") // or the SDK would refuse the next call, by a clock of its own
			return withoutCustomProperties(req, resp)
		}
		resp.Body.Close()
		if waits == maxWaits || wait > longestWait || !fits(ctx, wait) || o.Sleep(ctx, wait) != nil {
			at := o.Now().Add(wait)
			return nil, &codehost.Error{Status: resp.StatusCode, RetryAt: at,
				Message: "GitHub's rate limit is reached; try again after " + at.UTC().Format("15:04:05 UTC")}
		}
	}
}

func (t transport) send(original *http.Request) (resp *http.Response, err error) {
	req := original.Clone(original.Context())
	req.Header.Set("X-GitHub-Api-Version", apiVersion)
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return nil, err
		}
	}
	return t.signed.RoundTrip(req)
}

// withoutCustomProperties hides a repository's custom properties from the SDK, which takes each for a string and fails
// on the array of a multi-select one. Its pull requests, issues, events, checks and workflow runs all embed a repository.
// Only a key can match: inside a JSON string, the closing quote would be escaped.
func withoutCustomProperties(req *http.Request, resp *http.Response) (*http.Response, error) {
	if !strings.HasPrefix(resp.Header.Get("Content-Type"), "application/json") || strings.Contains(req.Header.Get("Accept"), "raw") {
		return resp, nil
	}
	body, err := io.ReadAll(resp.Body)
	resp.Body.Close()
	if err != nil {
		return nil, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(`"custom_properties":`), []byte(`"unread_properties":`))))
	return resp, nil
}

// rateLimit reports whether a response is a rate limit, and how long to wait.
func rateLimit(resp *http.Response, now time.Time, waits int) (wait time.Duration, limited bool) {
	if resp.StatusCode != http.StatusForbidden && resp.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseInt(resp.Header.Get("Retry-After"), 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, time.Second), true
	}
	spent := resp.Header.Get("X-RateLimit-Remaining") == "0"
	if reset, err := strconv.ParseInt(resp.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && spent {
		return max(time.Unix(reset, 0).Sub(now), 0) + time.Second, true
	}
	// A secondary limit may come with no header, and then only its message distinguishes it from a refusal.
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
	resp.Body.Close()
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return time.Minute << waits, spent || resp.StatusCode == http.StatusTooManyRequests || bytes.Contains(body, []byte("rate limit"))
}

func fits(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return !bounded || time.Until(deadline) > wait+answerTime
}

// bearer signs a request that transport has already copied.
type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(req)
}
