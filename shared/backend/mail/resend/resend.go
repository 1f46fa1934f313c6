// Package resend is the mail.Sender that sends through Resend. It makes one attempt, and its error
// tells the caller whether and when to make another.
package resend

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	sdk "github.com/resend/resend-go/v2"

	"github.com/saturday/saturday/shared/backend/mail"
)

const (
	defaultURL = "https://api.resend.com"
	timeLimit  = 30 * time.Second
)

// Sender is a Resend account.
type Sender struct {
	client  *http.Client
	baseURL string
	apiKey  string
}

// New returns a sender. An empty baseURL means Resend's own.
func New(client *http.Client, baseURL, apiKey string) *Sender {
	return &Sender{client: client, baseURL: cmp.Or(baseURL, defaultURL), apiKey: strings.TrimSpace(apiKey)}
}

// Send implements mail.Sender. Resend dates the email itself.
func (s *Sender) Send(ctx context.Context, key string, m mail.Message) (string, error) {
	if err := mail.Check(key, m); err != nil {
		return "", err
	}
	api, seen, err := s.connect()
	if err != nil {
		return "", err
	}
	sent, err := api.Emails.SendWithOptions(ctx,
		&sdk.SendEmailRequest{From: m.From, To: m.To, Subject: m.Subject, Html: m.HTML, Text: m.Text},
		&sdk.SendEmailOptions{IdempotencyKey: key})
	if err != nil {
		return "", seen.explain(err)
	}
	if sent.Id == "" {
		return "", &mail.Error{Message: "Resend answered without an email id", Unknown: true}
	}
	return sent.Id, nil
}

// Check returns nil if Resend knows the API key, and otherwise a *mail.Error. It sends nothing.
func (s *Sender) Check(ctx context.Context) error {
	api, seen, err := s.connect()
	if err != nil {
		return err
	}
	// A key that may only send is refused here by name, which shows that it is good.
	if _, err := api.Domains.ListWithContext(ctx); err != nil && !seen.sendOnly() {
		return seen.explain(err)
	}
	return nil
}

// connect returns a client for one call, and what will hold that call's answer.
func (s *Sender) connect() (*sdk.Client, *answer, error) {
	base, err := url.Parse(strings.TrimSuffix(s.baseURL, "/") + "/")
	if err != nil || base.Host == "" || (base.Scheme != "https" && base.Scheme != "http") {
		return nil, nil, &mail.Error{Message: fmt.Sprintf("%q is not an address for Resend; write it like %s", s.baseURL, defaultURL), Final: true}
	}
	seen := &answer{next: cmp.Or(s.client.Transport, http.DefaultTransport)}
	api := sdk.NewCustomClient(&http.Client{
		Transport: seen,
		Timeout:   cmp.Or(s.client.Timeout, timeLimit),
		// Following a redirect would turn the POST into a GET, whose success means nothing.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, s.apiKey)
	api.BaseURL = base
	return api, seen, nil
}
