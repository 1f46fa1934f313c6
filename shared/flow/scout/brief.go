package scout

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/brief"
)

// warnAt is the share of the month's cap, in percent, at which the owner hears of it.
const warnAt = 80

// Shipper merges small fixes before the owner is told of them.
type Shipper interface {
	// Ship starts on those of a run's kept findings that may ship unasked, and returns what has been merged.
	// It is called again after each *Later that it returns, and must stop waiting within a bounded time.
	Ship(ctx context.Context, run *record.Run, kept []finding.Finding) ([]briefing.Shipment, error)
}

// Briefer is the last step of a run: it writes and stores the briefing, and mails it if it needs the owner.
type Briefer struct {
	flow.Env
	Models flow.Models
	Caps   repoconfig.Caps
	Mailer notify.Mailer
	// Effects performs what the run leaves to be done. Whatever fails is left for Sweep.
	Effects flow.Effects
	// Shipper may be nil.
	Shipper Shipper
	// Archive is set where each briefing is also committed to the repository.
	Archive bool
}

// Step briefs a run and ends it.
func (r Briefer) Step(ctx context.Context, run string) (Outcome, error) {
	return step(ctx, r.Env, run, record.Brief, func(ctx context.Context, c *lease) error {
		b, err := c.loadState(ctx)
		if err != nil {
			return err
		}
		told, err := r.compose(ctx, b)
		if err != nil {
			return err
		}
		return r.publish(ctx, b, told)
	})
}

func (r Briefer) compose(ctx context.Context, b *runState) (briefing.Briefing, error) {
	repo, err := r.DB.Repo(ctx, b.run.Repo)
	if err != nil {
		return briefing.Briefing{}, err
	}
	told := briefing.Briefing{
		Run: b.run.ID, Repo: repo.ID, Name: repo.Name, Topic: b.topic(), Commit: b.run.Commit, At: r.Now(),
		Findings: append([]finding.Judged{}, b.Verdicts...), Closed: b.Closed, Sections: b.Sections, Troubles: b.Incomplete,
		Notes: b.Notes, Passes: b.Reports, Cap: b.run.Cap, Model: b.Model, Harness: b.Hash,
	}
	// Shipping is a convenience. If it keeps failing, the findings are still told.
	if kept := told.Calls(); r.Shipper != nil && len(kept) > 0 && !b.exhausted() {
		if told.Shipped, err = r.Shipper.Ship(ctx, b.run, kept); err != nil {
			return told, err
		}
	}
	anyNew := len(told.Calls()) > 0
	if err := r.addWaiting(ctx, &told); err != nil {
		return told, err
	}
	if err := r.addMonth(ctx, b.run, &told); err != nil {
		return told, err
	}
	switch {
	case len(told.Troubles) > 0:
		told.Status = briefing.Incomplete
	case needsOwner(told):
		told.Status = briefing.Briefed
	default:
		told.Status = briefing.Quiet
	}
	if anyNew && b.Summary == "" && b.Model != "" && !b.exhausted() {
		if err := r.narrate(ctx, b, told); err != nil {
			return told, err
		}
	}
	told.Summary, told.Spent = cmp.Or(b.Summary, brief.Plain(told)), b.Budget.Spent
	return told, nil
}

// topic is what a run is filed under: the last thing that it studied.
func (b *runState) topic() string {
	if len(b.Passes) > 0 {
		return b.Passes[len(b.Passes)-1].Topic
	}
	if len(b.Digests) > 0 {
		return b.Digests[0].Topic
	}
	if b.run.Digests {
		return "digests"
	}
	return cmp.Or(b.run.Asked, topic.Drift)
}

func needsOwner(b briefing.Briefing) bool { return len(b.Calls())+len(b.Shipped)+len(b.Sections) > 0 }

func (r Briefer) addWaiting(ctx context.Context, b *briefing.Briefing) error {
	waiting, err := r.DB.Findings(ctx, b.Repo, finding.Waiting)
	for _, f := range slices.DeleteFunc(waiting, func(f *record.Finding) bool { return f.Run == b.Run }) {
		if b.Waiting++; f.Severity == finding.Urgent {
			b.Urgent = append(b.Urgent, f.Finding)
		}
	}
	return err
}

const monthHeading = "This month's spend"

func (r Briefer) addMonth(ctx context.Context, run *record.Run, b *briefing.Briefing) error {
	ledger, err := r.DB.Ledger(ctx, cmp.Or(run.Month, record.Month(r.Now())))
	if err != nil {
		return err
	}
	if spent := ledger.Spent + run.Spent; !ledger.Warned && spent >= r.Caps.Month.Percent(warnAt) {
		b.Sections = append(b.Sections, briefing.Section{Heading: monthHeading, Items: []briefing.Item{{Text: fmt.Sprintf(
			"%s of the month's cap of %s is spent, over all repositories. At the cap, models stop until next month; drift goes on.", spent, r.Caps.Month)}}})
	}
	return nil
}

// narrate has a model write the summary, and stores it so that a repeat of the step does not pay again.
func (r Briefer) narrate(ctx context.Context, b *runState, told briefing.Briefing) error {
	writer, err := r.Models(ctx, settings.Brief)
	if err != nil || writer == nil {
		return err
	}
	adopted, err := r.Adopted(ctx)
	if err != nil {
		return err
	}
	runner := agent.Runner{Model: *writer, Budget: &b.Budget, Cap: b.run.Cap, Checkpointer: b}
	b.Summary, _ = brief.Summarise(ctx, runner, flow.Builtin().With(adopted...), b.Voice, told)
	return b.Save(ctx)
}

// publish stores the briefing, then ends the run, queues its email and settles its spend in one commit.
func (r Briefer) publish(ctx context.Context, b *runState, told briefing.Briefing) error {
	key, err := record.Add(ctx, r.Blobs, "briefings/"+told.Run, told)
	if err != nil {
		return err
	}
	if err := r.Blobs.Put(ctx, flow.MarkdownKey(told.Run), []byte(told.Markdown())); err != nil {
		return err
	}
	var caused []*record.Effect
	err = b.update(ctx, func(tx *record.Tx, run *record.Run) error {
		describe(run, told, key)
		ledger, err := r.EndRun(ctx, tx, run)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(told.Sections, func(s briefing.Section) bool { return s.Heading == monthHeading }) {
			ledger.Warned = true
			tx.Put(ledger)
		}
		err = r.announce(ctx, tx, run, told)
		caused = tx.Effects()
		return err
	})
	if err == nil {
		r.Effects.Attempt(ctx, caused...)
	}
	return err
}

func describe(run *record.Run, told briefing.Briefing, key string) {
	run.Status, run.Topic, run.Summary, run.Briefing = told.Status, told.Topic, told.Summary, key
	run.Kept, run.Dropped = 0, 0
	for _, j := range told.Findings {
		if j.Verdict == finding.Kept {
			run.Kept++
		} else {
			run.Dropped++
		}
	}
}

func (r Briefer) announce(ctx context.Context, tx *record.Tx, run *record.Run, told briefing.Briefing) error {
	repo, err := r.DB.Repo(ctx, told.Repo)
	if err != nil {
		return err
	}
	var troubled bool
	troubled, repo.Told = news(told.Troubles, repo.Told, r.Now())
	repo.Active, repo.Finished = "", r.Now()
	// A run that the month's cap cut short says nothing of what the next will need.
	if starved := run.Month != "" && run.Cap < r.Caps.Lower(repo.Caps).Scout; !starved && !run.Digests && run.Asked != topic.Drift {
		repo.NoteCost(run.Spent)
	}
	tx.Put(repo)
	if r.Archive {
		tx.Put(record.NewEffect(record.CommitBrief, repo.ID, told.Run, r.Now()))
	}
	if !troubled && !needsOwner(told) {
		return nil
	}
	return r.Mailer.Queue(ctx, tx, told.Run, repo.ID, func(links render.Links) (mail.Message, error) {
		return render.Briefing(told, r.Caps.Lower(repo.Caps).Buttons, links)
	})
}
