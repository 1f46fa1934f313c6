package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/safety/signing"
)

// buildCard is a build, for the "build" template.
type buildCard struct {
	*record.Build
	Heading, Status, Cost string
	Steps                 []buildStep
	Place                 string
	// Extend leads to its extension page, while it waits at a cap.
	Extend string
}

// buildStep is a phase, and what it cost.
type buildStep struct {
	record.Phase
	Cost money.Amount
}

func cardOf(b *record.Build) buildCard {
	c := buildCard{Build: b, Heading: fix.Heading(b.State), Status: fix.Detail(b), Cost: fix.Cost(b)}
	for i, phase := range b.Phases {
		after := b.Spent
		if i+1 < len(b.Phases) {
			after = b.Phases[i+1].Spent
		}
		c.Steps = append(c.Steps, buildStep{phase, max(after-phase.Spent, 0)})
	}
	return c
}

func buildsPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	builds, err := d.Env.DB.Builds(ctx, d.repo)
	return show("Builds", "builds.html", paginate(d, builds, func(build *record.Build) buildCard {
		c := cardOf(build)
		if c.Place = d.label(build.Repo); build.State == record.BuildCapped {
			c.Extend = d.linkTo(build.Repo, build.ID, signing.Extend)
		}
		return c
	})), err
}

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
	e := extension{form: form{Heading: fix.Heading(b.State), Action: v.self("")}, Card: cardOf(b)}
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
