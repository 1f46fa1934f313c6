package httpcall

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

const largestErrorBody = 64 << 10

var errStalled = errors.New("the server fell silent")

// Line is the HTTP client for one attempt. It notes how far the call got, which the SDKs' errors do not tell.
type Line struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	client http.Client
	stall  time.Duration
	timer  *time.Timer

	host       string      // set once the SDK has a request to send
	sent       atomic.Bool // the server may have the whole request
	rejection  *rejection
	retryAfter time.Duration
}

func newLine(ctx context.Context, client *http.Client, stall time.Duration) *Line {
	line := &Line{stall: stall}
	if client != nil {
		line.client = *client
	}
	line.client.Timeout = 0 // it would cut a long reply short; silence is what counts
	// A redirect would carry the key and the owner's code to a host that the owner did not name.
	line.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	line.ctx, line.cancel = context.WithCancelCause(ctx)
	line.timer = time.AfterFunc(stall, func() { line.cancel(errStalled) })
	return line
}

func (l *Line) close() {
	l.timer.Stop()
	l.cancel(nil)
}

// Do sends the SDK's request.
func (l *Line) Do(request *http.Request) (*http.Response, error) {
	l.host = request.URL.Host
	trace := &httptrace.ClientTrace{WroteRequest: func(info httptrace.WroteRequestInfo) { l.sent.Store(info.Err == nil) }}
	response, err := l.client.Do(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil {
		return nil, err
	}
	// A wrong base URL often leads to the server's own web page.
	page := response.StatusCode == http.StatusOK && isHTML(response.Header.Get("Content-Type"))
	if response.StatusCode < http.StatusMultipleChoices && !page {
		l.sent.Store(true)
		response.Body = watchedBody{response.Body, l}
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, largestErrorBody)) // the status alone is enough to go on
	if page || isMarkup(body) {
		body = describePage(response.StatusCode)
	}
	l.rejection = readRejection(response.StatusCode, body)
	l.retryAfter = retryAfter(response.Header)
	return nil, errors.New(response.Status)
}

func isHTML(contentType string) bool { return strings.HasPrefix(contentType, "text/html") }

// isMarkup goes by the body, since some servers call their JSON or plain words HTML, and some call their HTML nothing.
func isMarkup(body []byte) bool {
	kind := http.DetectContentType(bytes.TrimPrefix(body, []byte("\ufeff")))
	return isHTML(kind) || strings.HasPrefix(kind, "text/xml")
}

// describePage stands in for a page, whose markup is of no use in a message.
func describePage(status int) []byte {
	if words := http.StatusText(status); words != "" && status != http.StatusOK {
		return []byte(words + ", as a web page")
	}
	return []byte("a web page")
}

// Rejected records an error that came inside a 200 before any output. One whose code implies no status stays a broken reply.
func (l *Line) Rejected(body []byte) {
	found := readRejection(0, bytes.TrimSpace(body))
	if found.status = found.impliedStatus(); found.status != 0 {
		l.rejection = found
	}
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

// watchedBody puts off the stall timer whenever bytes arrive.
type watchedBody struct {
	io.ReadCloser
	line *Line
}

func (b watchedBody) Read(into []byte) (int, error) {
	n, err := b.ReadCloser.Read(into)
	if n > 0 {
		b.line.timer.Reset(b.line.stall)
	}
	return n, err
}
