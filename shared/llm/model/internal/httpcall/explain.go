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

// rejection is a request that the server turned away, and so did not bill.
type rejection struct {
	status int
	words  string
	codes  []string // vendors name the cause in different fields
}

func readRejection(status int, body []byte) *rejection {
	field := func(path string) string { return gjson.GetBytes(body, path).String() }
	return &rejection{
		status: status,
		words:  cmp.Or(field("error.message"), field("message"), field("error"), string(body), http.StatusText(status)),
		codes:  []string{field("error.details.error_code"), field("error.code"), field("error.type")},
	}
}

func (r *rejection) is(codes ...string) bool {
	return slices.ContainsFunc(codes, func(code string) bool { return slices.Contains(r.codes, code) })
}

// impliedStatus is the status that an error inside a 200 stands for, or zero.
func (r *rejection) impliedStatus() int {
	for _, code := range r.codes {
		if status, err := strconv.Atoi(code); err == nil && status >= 400 && status < 600 {
			return status
		}
	}
	switch {
	case r.is("rate_limit_exceeded", "insufficient_quota"):
		return http.StatusTooManyRequests
	case r.is("server_error", "server_is_overloaded"):
		return http.StatusInternalServerError
	case r.overflow(), r.is("invalid_request_error"):
		return http.StatusBadRequest
	}
	return 0
}

func (r *rejection) overflow() bool {
	return r.is("context_length_exceeded", "exceed_context_size_error") ||
		r.status == http.StatusBadRequest && strings.HasPrefix(r.words, "prompt is too long")
}

// explain turns a failed attempt into what the owner reads and the caller acts on.
func (p Provider) explain(line *Line, err error) *model.Error {
	if r := line.rejection; r != nil {
		remedy, passing := p.remedy(r)
		message := fmt.Sprintf("%s answered %d: %s; %s", p.Name, r.status, p.quote(r.words), remedy)
		return &model.Error{Status: r.status, Message: message, Passing: passing}
	}
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		err = failed.Err // without the URL, which may hold a token
	}
	cause := p.quote(err.Error())
	if errors.Is(context.Cause(line.ctx), errStalled) {
		cause = fmt.Sprintf("nothing came for %s", line.stall)
	}
	switch {
	case line.sent.Load():
		return &model.Error{Message: fmt.Sprintf("the reply from %s broke off: %s; try again", p.Name, cause), Billed: true, Passing: true}
	case line.host != "":
		return &model.Error{Message: fmt.Sprintf("cannot reach %s at %s: %s; check the network and the model URL", p.Name, line.host, cause), Passing: true}
	}
	return &model.Error{Message: fmt.Sprintf("cannot make a request to %s: %s", p.Name, cause)}
}

func (p Provider) remedy(r *rejection) (advice string, passing bool) {
	switch {
	case r.status == http.StatusPaymentRequired, r.is("enforced_spend_limit_reached", "insufficient_quota"):
		return "add credit or raise the account's spend limit", false
	case r.status == http.StatusUnauthorized, r.status == http.StatusForbidden:
		return p.KeyRemedy, false
	case r.status == http.StatusNotFound:
		return fmt.Sprintf("check the model URL, and that %q is a model this account can use", p.ID), false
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

// quote makes a server's words one short line. Some servers repeat the key that they refused.
func (p Provider) quote(words string) string {
	const longest = 400
	if p.Key != "" {
		words = strings.ReplaceAll(words, p.Key, "[key]")
	}
	line := []rune(strings.TrimSuffix(strings.Join(strings.Fields(words), " "), "."))
	if len(line) > longest {
		return string(line[:longest]) + "…"
	}
	return string(line)
}

// NoWebSearch is the error of a provider that has no search of its own.
func (p Provider) NoWebSearch() error {
	return &model.Error{Message: p.Name + " has no web search; turn it off, or name an anthropic/ or openai/ model"}
}
