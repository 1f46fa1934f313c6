package resend

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
)

const maxErrorBody = 16 << 10

// answer is a transport that keeps what the SDK drops from a refusal: its status, name and wait.
type answer struct {
	next       http.RoundTripper
	status     int
	retryAfter time.Duration
	refusal
}

type refusal struct {
	Name    string `json:"name"`
	Message string `json:"message"`
}

func (a *answer) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := a.next.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	a.status = response.StatusCode
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		a.retryAfter = time.Duration(seconds) * time.Second
	}
	// A body that is cut short or is not JSON leaves the status to go by.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
	_ = json.Unmarshal(body, &a.refusal)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// sendOnly reports whether the key is good, but may only send. An inactive key gets the same name with a 403.
func (a *answer) sendOnly() bool {
	return a.status == http.StatusUnauthorized && a.Name == "restricted_api_key"
}

// blamesKey reports whether the key is at fault. An unknown one can get a plain validation_error, with only its words to go by.
func (a *answer) blamesKey() bool {
	return a.status == http.StatusUnauthorized || strings.HasSuffix(a.Name, "_api_key") || strings.Contains(a.Message, "API key")
}

// explain turns the SDK's error into what the caller should do next.
func (a *answer) explain(err error) *mail.Error {
	if a.status == 0 {
		return &mail.Error{Message: "no usable answer from Resend: " + err.Error(), Unknown: true}
	}
	e := &mail.Error{RetryAfter: a.retryAfter}
	var remedy string
	switch {
	case a.Name == "invalid_idempotent_request":
		e.Final, e.Unknown, remedy = true, true, "a different email already went under this key, so this one is not sent"
	case a.Name == "daily_quota_exceeded" || a.Name == "monthly_quota_exceeded":
		e.Final, remedy = true, "wait for the quota to renew, or raise the Resend plan"
	case a.status == http.StatusTooManyRequests:
		remedy = "try again shortly"
	case a.status == http.StatusConflict || a.status == http.StatusRequestTimeout || a.status >= http.StatusInternalServerError:
		e.Unknown, remedy = true, "try again shortly"
	case a.blamesKey():
		e.Final, remedy = true, "check the Resend API key"
	case a.status == http.StatusForbidden:
		e.Final, remedy = true, "verify the sender's domain at Resend, or send from onboarding@resend.dev to the account's own address"
	default:
		e.Final, remedy = true, "check the mail settings"
	}
	e.Message = fmt.Sprintf("Resend answered %d %s (%.300s); %s",
		a.status, http.StatusText(a.status), cmp.Or(a.Message, a.Name, "no reason given"), remedy)
	return e
}
