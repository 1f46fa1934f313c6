// Package fetch makes HTTP requests that stay within the hosts and addresses that the owner allowed.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	// maxBody is the most bytes read from one answer.
	maxBody      = 8 << 20
	maxRedirects = 5
	dialTime     = 10 * time.Second
)

// Client fetches for one source.
type Client struct {
	bounds Bounds
	token  string
	next   http.RoundTripper
}

// New returns a client. A token, if there is one, goes only to the hosts of bounds.URLs.
func New(network Network, bounds Bounds, token string) *Client {
	// No proxy is used: it would resolve the names, and the addresses could not be checked.
	return &Client{bounds: bounds, token: token, next: &http.Transport{
		DisableKeepAlives: true, ForceAttemptHTTP2: true,
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return network.dial(ctx, bounds, address)
		},
	}}
}

// Allows reports whether an address is on an allowed host.
func (c *Client) Allows(u *url.URL) bool { return c.bounds.check(u) == nil }

// RoundTrip checks every request, and so every redirect.
func (c *Client) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := c.bounds.check(request.URL); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "Saturday")
	request.Header.Del("Referer")
	if c.token != "" && c.bounds.named(request.URL) {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	response, err := c.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxBody)
	}
	return response, err
}

// HTTP returns the client in the form that libraries take.
func (c *Client) HTTP() *http.Client {
	return &http.Client{Transport: c, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		switch {
		case len(via) > maxRedirects:
			return fmt.Errorf("it redirects more than %d times", maxRedirects)
		case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
			return errors.New("it redirects from https to http")
		}
		return nil
	}}
}

// Answer is a body, and where it came from after any redirects.
type Answer struct {
	URL  *url.URL
	Type string
	Body []byte
}

// Get fetches an address. An error names it without its query, which may be private.
func (c *Client) Get(ctx context.Context, address string) (Answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Answer{}, errors.New("the address is malformed")
	}
	answer, err := c.do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if err != nil {
		return Answer{}, fmt.Errorf("%s%s: %w", request.URL.Host, request.URL.Path, err)
	}
	return answer, nil
}

func (c *Client) do(request *http.Request) (Answer, error) {
	response, err := c.HTTP().Do(request)
	if err != nil {
		return Answer{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return Answer{}, fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	body, err := io.ReadAll(response.Body)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		err = fmt.Errorf("it is over %d MB", maxBody>>20)
	}
	return Answer{URL: response.Request.URL, Type: response.Header.Get("Content-Type"), Body: body}, err
}
