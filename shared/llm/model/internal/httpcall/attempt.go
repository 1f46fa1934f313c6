package httpcall

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const largestErrorBody = 64 << 10

var errStalled = errors.New("the server stopped sending")

// Attempt is one HTTP call. It notes how far the call got, which decides whether a failure may have been billed.
type Attempt struct {
	// HasOutput is set by the adapter once the model has begun to write. An error after that counts as billed.
	HasOutput bool

	ctx    context.Context
	cancel context.CancelCauseFunc
	stall  time.Duration
	timer  *time.Timer

	host       string      // set once the request is ready to send
	sent       atomic.Bool // the server may have the whole request
	response   *http.Response
	rejection  *rejection
	retryAfter time.Duration
}

func newAttempt(ctx context.Context, stall time.Duration) *Attempt {
	a := &Attempt{stall: stall}
	a.ctx, a.cancel = context.WithCancelCause(ctx)
	a.timer = time.AfterFunc(stall, func() { a.cancel(errStalled) })
	return a
}

func (a *Attempt) close() {
	if a.response != nil {
		a.response.Body.Close()
	}
	a.timer.Stop()
	a.cancel(nil)
}

func (c Client) newRequest(ctx context.Context, method, path string, body []byte) (*http.Request, error) {
	address, err := url.JoinPath(c.URL, path)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, c.Header)
	request.Header.Set("User-Agent", "saturday")
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Sign != nil {
		return request, c.Sign(request, body)
	}
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	return request, nil
}

// send returns nil if the server accepted the request. The response can then be read from the attempt.
func (a *Attempt) send(c Client, method, path string, body []byte) error {
	request, err := c.newRequest(a.ctx, method, path, body)
	if err != nil {
		return err
	}
	client := *cmp.Or(c.HTTP, &http.Client{})
	client.Timeout = 0 // it would cut a long reply short; the stall timer is the limit
	// A redirect would carry the key and the owner's code to a host that the owner did not name.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	a.host = request.URL.Host
	trace := &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) { a.sent.Store(info.Err == nil) }}
	if a.response, err = client.Do(request.WithContext(httptrace.WithClientTrace(a.ctx, trace))); err != nil { //nolint:bodyclose // close does it
		return err
	}
	status := a.response.StatusCode
	// A wrong base URL often leads to the server's own web page.
	page := status == http.StatusOK && isHTML(a.response.Header.Get("Content-Type"))
	if status < http.StatusMultipleChoices && !page {
		a.sent.Store(true)
		return nil
	}
	answer, _ := io.ReadAll(io.LimitReader(a.response.Body, largestErrorBody)) // the status is enough if this fails
	if page || isMarkup(answer) {
		answer = describePage(status)
	}
	a.rejection, a.retryAfter = readRejection(status, answer), retryAfter(a.response.Header)
	return errors.New(a.response.Status)
}

// Read reads the response's body, and restarts the stall timer whenever bytes arrive.
func (a *Attempt) Read(into []byte) (int, error) {
	n, err := a.response.Body.Read(into)
	if n > 0 {
		a.timer.Reset(a.stall)
	}
	return n, err
}

func isHTML(contentType string) bool { return strings.HasPrefix(contentType, "text/html") }

// isMarkup looks at the body itself, because servers often give an error the wrong content type.
func isMarkup(body []byte) bool {
	kind := http.DetectContentType(bytes.TrimPrefix(body, []byte("\ufeff")))
	return isHTML(kind) || strings.HasPrefix(kind, "text/xml")
}

// describePage replaces a web page, whose markup is of no use in an error message.
func describePage(status int) []byte {
	if text := http.StatusText(status); text != "" && status != http.StatusOK {
		return []byte(text + ", as a web page")
	}
	return []byte("a web page")
}

// retryAfter reads seconds or a date. A date is measured against the server's own clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil {
		return time.Duration(min(seconds, 2*longestWait.Seconds()) * float64(time.Second))
	}
	then, badValue := http.ParseTime(value)
	now, badDate := http.ParseTime(header.Get("Date"))
	if badValue != nil || badDate != nil {
		return 0
	}
	return then.Sub(now)
}
