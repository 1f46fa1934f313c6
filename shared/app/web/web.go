// Package web serves the pages behind Saturday's links: the confirmations and the dashboard.
//
// There is one route, /l/TOKEN. The token's signature is checked before anything is read, and its action picks
// the page. GET and HEAD change nothing; only a form POST acts. No page has a script or loads anything else.
package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	// maxWait is the longest that a page waits for the work that a POST starts. The sweeper finishes the rest.
	maxWait = 15 * time.Second
	// deadlineMargin is kept before a request's deadline, to store an unfinished effect and to answer.
	deadlineMargin = 8 * time.Second
	maxForm        = 1 << 20
)

// Options is what the pages work with.
type Options struct {
	Env     flow.Env
	Decider decision.Decider
	// Mailer sends fresh links. Its Linker also supplies the keys that verify links, and the address of the pages.
	Mailer notify.Mailer
	// Vault holds the hash of the owner's passphrase.
	Vault vault.Vault
	Caps  repoconfig.Caps
	// Evolution says how many people make a pattern.
	Evolution settings.Evolution
	// NoModel is set if the settings name no model for research.
	NoModel bool
	// Log takes the errors that pages do not show. Nil means slog's default.
	Log *slog.Logger
	// Acted, if set, is called after a POST that may have left work for the sweeper. It must not block.
	Acted func()
}

// handler answers a visit whose link has a valid signature. It acts only if the visit is a POST.
type handler func(context.Context, *visit) (page, error)

// actions lists what a link can be for.
func actions() map[signing.Action]handler {
	return map[signing.Action]handler{
		signing.Yes:       answer,
		signing.No:        answer,
		signing.Other:     answer,
		signing.Pause:     serveSwitch,
		signing.Dashboard: dashboard,
		signing.Extend:    extend,
		signing.Evolve:    evolve,
	}
}

type site struct {
	Options
	actions map[signing.Action]handler
	origins http.CrossOriginProtection
}

// New returns the handler of every page.
func New(o Options) http.Handler {
	if o.Log == nil {
		o.Log = slog.Default()
	}
	return &site{Options: o, actions: actions()}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setSecurityHeaders(w.Header())
	v := &visit{site: s, request: r, header: w.Header(), now: s.Env.Now()}
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	p, err := v.route(r.Context())
	if missing(err) {
		p, err = notFound(), nil
	}
	if err == nil {
		err = p.write(w, v)
	}
	if err != nil {
		v.log(r.Context(), err)
		v.log(r.Context(), serverError().write(w, v))
	}
}

func (v *visit) route(ctx context.Context) (p page, err error) {
	r := v.request
	// The pages may be served below any path.
	at := strings.LastIndex(r.URL.Path, "/l/")
	switch {
	case at < 0:
		return noLink(), nil
	case !v.posted() && r.Method != http.MethodGet && r.Method != http.MethodHead:
		v.header.Set("Allow", "GET, HEAD, POST")
		return wrongMethod(), nil
	case v.origins.Check(r) != nil:
		return crossOrigin(), nil //nolint:nilerr // the page is the answer
	}
	if v.linker, err = v.Mailer.Linker(ctx); err != nil {
		return page{}, err
	}
	v.token = r.URL.Path[at+len("/l/"):]
	v.link, err = v.linker.Keys.Open(v.token, v.now)
	serve, known := v.actions[v.link.Action]
	switch {
	case errors.Is(err, signing.ErrUnknownKey):
		return unknownKey(), nil
	case errors.Is(err, signing.ErrTampered):
		return tampered(), nil
	case !known:
		return unknownAction(), nil
	case errors.Is(err, signing.ErrExpired):
		serve = renew
	case err != nil:
		return page{}, err
	}
	if v.posted() {
		return v.act(ctx, serve)
	}
	return serve(ctx, v)
}

// act serves a POST. Closing the tab does not cut its work short, but the request's deadline does.
func (v *visit) act(ctx context.Context, serve handler) (page, error) {
	if v.request.ParseForm() != nil {
		return badForm(), nil
	}
	if v.Acted != nil {
		defer v.Acted()
	}
	limit := maxWait
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		limit = min(limit, max(left-deadlineMargin, left/2))
	}
	ctx, stop := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer stop()
	return serve(ctx, v)
}
