package web

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

type switchRow struct {
	switchState
	URL string
	// Held is set for a switch that is on while Saturday as a whole is paused.
	Held bool
}

func switchesPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	var rows []switchRow
	paused := false
	for _, name := range switches.Names() {
		p := d.readSwitch(ctx, name)
		rows = append(rows, switchRow{p, d.linkTo("", string(name), signing.Pause), p.On && paused})
		paused = paused || (name == switches.All && !p.On)
	}
	return show("Switches", "switches.html", rows), nil
}

// stuck lists the effects whose latest attempt failed, oldest first.
func (d *dashboardVisit) stuck(ctx context.Context) ([]*record.Effect, error) {
	effects, err := record.List[record.Effect](ctx, d.Env.DB, "")
	effects = slices.DeleteFunc(effects, func(e *record.Effect) bool {
		return e.Error == "" || !d.mayOpen(e.Repo) || (d.repo != "" && e.Repo != "" && e.Repo != d.repo)
	})
	slices.SortStableFunc(effects, func(x, y *record.Effect) int { return x.Created.Compare(y.Created) })
	return effects, err
}

type effectRow struct {
	*record.Effect
	Task, Place string
}

func stuckPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	effects, err := d.stuck(ctx)
	return show("Stuck tasks", "stuck.html", paginate(d, effects, func(e *record.Effect) effectRow {
		return effectRow{e, task(e.Kind), d.label(e.Repo)}
	})), err
}

func task(kind record.EffectKind) string {
	switch kind {
	case record.SendMail:
		return "Sending an email"
	case record.CommitBrief:
		return "Committing a briefing"
	case record.Accept:
		return "Checking a Yes against today’s code"
	case record.OpenIssue:
		return "Opening an issue"
	default:
		return "The " + string(kind) + " step"
	}
}
