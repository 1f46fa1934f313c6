package web

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/safety/signing"
)

// visit is one request, and the link that it came by.
type visit struct {
	*site
	request *http.Request
	// header is the response's.
	header http.Header
	now    time.Time
	linker signing.Linker
	token  string
	link   signing.Link
}

func (v *visit) posted() bool { return v.request.Method == http.MethodPost }

// field reads the posted form. It is empty unless the visit is a POST.
func (v *visit) field(name string) string {
	return strings.ToValidUTF8(v.request.PostForm.Get(name), "\ufffd")
}

func (v *visit) query(name string) string { return v.request.URL.Query().Get(name) }

// linkTo returns the relative address of another link, which expires no later than this one and leads back to it.
func (v *visit) linkTo(repo, subject string, action signing.Action) string {
	return v.linkFrom(v.self(""), repo, subject, action)
}

// linkFrom is linkTo for a link that leads back to the dashboard page at from.
func (v *visit) linkFrom(from, repo, subject string, action signing.Action) string {
	link := signing.Link{Repo: repo, Subject: subject, Action: action, Expires: v.now.Add(v.linker.Life)}
	if v.link.Expires.Before(link.Expires) {
		link.Expires = v.link.Expires
	}
	return address(v.linker.Keys.Sign(link), url.Values{"from": {from}})
}

// back is the dashboard page that the visitor came from, if any. A link for one finding never opens the dashboard.
func (v *visit) back() string {
	token, rawQuery, _ := strings.Cut(v.query("from"), "?")
	if link, err := v.linker.Keys.Open(token, v.now); err != nil || link.Action != signing.Dashboard {
		return ""
	}
	query, _ := url.ParseQuery(rawQuery) // what cannot be read is left out
	if query.Has("at") && !query.Has("page") {
		return address(token, query) + here
	}
	return address(token, query)
}

// self is this link's relative address. After a POST, done names what it did.
func (v *visit) self(done string) string {
	query := v.request.URL.Query()
	query.Set("done", done)
	query.Del("answered")
	return address(v.token, query)
}

func address(token string, query url.Values) string {
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return (&url.URL{Path: token, RawQuery: query.Encode()}).String()
}

// log records an error. It leaves out the address, which is a credential.
func (v *visit) log(ctx context.Context, err error) {
	if err != nil {
		v.Log.ErrorContext(ctx, "a page failed", "method", v.request.Method, "action", v.link.Action, "subject", v.link.Subject, "error", err)
	}
}
