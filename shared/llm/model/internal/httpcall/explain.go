package httpcall

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
)

// statusOverloaded is Anthropic's answer when it is busy.
const statusOverloaded = 529

// rejection is a request that the server refused, and so did not bill.
type rejection struct {
	status  int
	message string
	codes   []string // vendors name the cause in different fields
}

func readRejection(status int, body []byte) *rejection {
	answer := gjson.ParseBytes(body)
	if answer.IsArray() { // Gemini
		answer = answer.Get("0")
	}
	field := func(path string) string { return answer.Get(path).String() }
	found := &rejection{
		status:  status,
		message: cmp.Or(field("error.message"), field("message"), field("error"), string(body), http.StatusText(status)),
		codes:   []string{field("error.details.error_code"), field("error.code"), field("error.type")},
	}
	if upstream := field("error.metadata.raw"); upstream != "" { // OpenRouter's own message names no cause
		cause := readRejection(status, []byte(upstream))
		found.message, found.codes = found.message+": "+cause.message, append(found.codes, cause.codes...)
	}
	return found
}

func (r *rejection) says(phrases ...string) bool {
	message := strings.ToLower(r.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, phrase) })
}

func (r *rejection) is(codes ...string) bool {
	return slices.ContainsFunc(codes, func(code string) bool { return slices.Contains(r.codes, code) })
}

// impliedStatus is the status that an error inside a successful response stands for, or zero.
func (r *rejection) impliedStatus() int {
	for _, code := range r.codes {
		if status, err := strconv.Atoi(code); err == nil && status >= 400 && status < 600 {
			return status
		}
	}
	switch {
	case r.is("rate_limit_exceeded", "rate_limit_error", "insufficient_quota"):
		return http.StatusTooManyRequests
	case r.is("overloaded_error"):
		return statusOverloaded
	case r.is("api_error", "timeout_error", "server_error", "server_is_overloaded"):
		return http.StatusInternalServerError
	case r.overflow(), r.is("invalid_request_error"):
		return http.StatusBadRequest
	}
	return 0
}

// overflow reports whether the prompt did not fit the context. Most servers have no code for that.
func (r *rejection) overflow() bool {
	worded := r.says("prompt is too long", "input is too long", "maximum context length", "maximum prompt length",
		"exceeds the maximum number of tokens", "exceeds the available context", "longer than the maximum model length")
	return r.is("context_length_exceeded", "exceed_context_size_error") || worded && r.status != http.StatusTooManyRequests
}

// explain describes a failed attempt, and says whether it may have been billed or may succeed later.
func (c Client) explain(a *Attempt, err error) *model.Error {
	if r := a.rejection; r != nil {
		remedy, passing := c.remedy(r)
		message := fmt.Sprintf("%s answered %d: %s; %s", c.Name, r.status, c.quote(r.message), remedy)
		return &model.Error{Status: r.status, Message: message, Passing: passing}
	}
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		err = failed.Err // without the URL, which may hold a token
	}
	cause := c.quote(err.Error())
	if errors.Is(context.Cause(a.ctx), errStalled) {
		cause = fmt.Sprintf("nothing came for %s", a.stall)
	}
	switch {
	case a.sent.Load():
		return &model.Error{Message: fmt.Sprintf("the reply from %s broke off: %s; try again", c.Name, cause), Billed: true, Passing: true}
	case a.host != "":
		return &model.Error{Message: fmt.Sprintf("cannot reach %s at %s: %s; check the network and the model URL", c.Name, a.host, cause), Passing: true}
	}
	return c.BadRequest(err)
}

// BadRequest is the error for a request that could not be built, and so was never sent.
func (c Client) BadRequest(err error) *model.Error {
	return &model.Error{Message: fmt.Sprintf("cannot make a request to %s: %s", c.Name, c.quote(err.Error()))}
}

func (c Client) remedy(r *rejection) (advice string, passing bool) {
	switch {
	case r.status == http.StatusPaymentRequired, r.is("enforced_spend_limit_reached", "insufficient_quota"):
		return "add credit or raise the account's spend limit", false
	case r.says("anthropic-workspace-id"):
		return "set anthropic_workspace in the settings, or SATURDAY_ANTHROPIC_WORKSPACE, to the id of the workspace that is to pay", false
	case r.says("inference profile"):
		return "start the model's id with global. or a region's prefix, such as us.", false
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden:
		return c.KeyRemedy, false
	case r.status == http.StatusNotFound:
		return fmt.Sprintf("check the model URL, and that %q is a model this account can use", c.ID), false
	case r.status == http.StatusTooManyRequests:
		return "try again later, or ask for a higher rate limit", true
	case r.status == http.StatusMethodNotAllowed, r.status == http.StatusNotImplemented, r.status == http.StatusHTTPVersionNotSupported:
		return "it does not take such requests, so check the model URL and how the server was started", false
	case r.status == http.StatusRequestTimeout, r.status >= http.StatusInternalServerError:
		return "try again later", true
	case r.status == http.StatusOK:
		return "check the model URL, which for most servers ends in /v1", false
	case r.status < http.StatusBadRequest:
		return "redirects are not followed, so set the model URL to the final address", false
	}
	return "check the model's name and effort, and the account's settings", false
}

// quote shortens a server's message to one line, and hides the key, which some servers repeat.
func (c Client) quote(text string) string {
	const longest = 400
	if c.Key != "" {
		text = strings.ReplaceAll(text, c.Key, "[key]")
	}
	line := []rune(strings.TrimSuffix(strings.Join(strings.Fields(text), " "), "."))
	if len(line) > longest {
		return string(line[:longest]) + "…"
	}
	return string(line)
}

// NoWebSearch is the error of a provider that has no search of its own.
func (c Client) NoWebSearch() error {
	return &model.Error{Message: c.Name + " has no web search; turn it off, or name an anthropic/ or openai/ model"}
}
