package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
)

// extension is the page of a build that reached a cap.
type extension struct {
	form
	Card buildCard
	// Promise is empty unless the build waits at its cap.
	Promise string
	Most    money.Amount
}

// extend serves an extension link. Extending spends money, so it needs the passphrase; leaving the build does not.
func extend(ctx context.Context, v *visit) (p page, err error) {
	b, err := record.Get[record.Build](ctx, v.Env.DB, v.link.Subject)
	if err != nil {
		return page{}, err
	}
	if b.Repo != v.link.Repo {
		return notFound(), nil
	}
	e := extension{form: form{Action: v.self("")}, Card: v.cardOf(b, v.buildsOff(ctx))}
	e.Heading = e.Card.News.Headline
	if b.State != record.BuildCapped {
		if p = show(e.Heading, "extend.html", e); v.posted() {
			p = p.withStatus(http.StatusConflict)
		}
		return p, nil
	}
	e.Heading = "Extend this build?"
	shown := show(e.Heading, "extend.html", &e)
	e.Promise, e.Most = fix.Extension(b)
	if e.Guard, err = v.guard(ctx); err != nil || !v.posted() {
		return shown, err
	}
	switch v.field("do") {
	case "extend":
		if err = e.Guard.check(ctx, v); err == nil {
			_, err = fix.Extend(ctx, v.Env, b.ID)
		}
	case "leave":
		_, err = fix.Leave(ctx, v.Env, b.ID)
	default:
		return badForm(), nil
	}
	if err == nil || errors.Is(err, fix.ErrNotCapped) {
		return seeOther(v.self("")), nil
	}
	return e.refuse(shown, err)
}
