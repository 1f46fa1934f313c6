package scout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/render"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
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

// brief writes and stores the briefing, mails it if it needs the owner, and ends the run.
func (s Scout) brief(ctx context.Context, run string) (Outcome, error) {
	return step(ctx, s.Env, run, record.Brief, func(ctx context.Context, c *lease) error {
		b, err := c.loadState(ctx)
		if err != nil {
			return err
		}
		repo, err := s.DB.Repo(ctx, b.run.Repo)
		if err != nil {
			return err
		}
		told, err := s.draft(ctx, b, repo)
		if err != nil {
			return err
		}
		stored, err := s.DB.Findings(ctx, repo.ID) // after the draft, since shipping changes findings
		if err != nil {
			return err
		}
		if err := s.complete(ctx, b, repo, stored, &told); err != nil {
			return err
		}
		return s.publish(ctx, b, stored, told)
	})
}

// draft tells what this run found, and ships what may ship unasked.
func (s Scout) draft(ctx context.Context, b *runState, repo *record.Repo) (told briefing.Briefing, err error) {
	told = briefing.Briefing{
		Run: b.run.ID, Repo: repo.ID, Name: repo.Name, Topic: b.topic(), Commit: b.run.Commit, At: s.Now(),
		Findings: append([]finding.Judged{}, b.Verdicts...), Closed: b.Closed, Sections: b.Sections, IncompleteReasons: b.Incomplete,
		Notes: b.Notes, Passes: b.Reports, Coverage: b.Coverage, Cap: b.run.Cap, Model: b.Model, Harness: b.Hash,
	}
	if unread := b.Coverage.String(); unread != "" {
		told.Notes = append([]string{unread}, told.Notes...)
	}
	// Shipping is a convenience. If it keeps failing, the findings are still told.
	if kept := told.Calls(); s.Shipper != nil && len(kept) > 0 && !b.exhausted() {
		told.Shipped, err = s.Shipper.Ship(ctx, b.run, kept)
	}
	return told, err
}

// complete adds to a draft the news of the repository's stored findings, the status and the summary.
func (s Scout) complete(ctx context.Context, b *runState, repo *record.Repo, stored []*record.Finding, told *briefing.Briefing) error {
	anyNew := len(told.Calls()) > 0
	addEarlier(b.run, repo, stored, told)
	if err := s.addRepeats(ctx, b, repo, stored, told); err != nil {
		return err
	}
	if err := s.addMonth(ctx, b.run, told); err != nil {
		return err
	}
	switch {
	case len(told.IncompleteReasons) > 0:
		told.Status = briefing.Incomplete
	case needsOwner(*told):
		told.Status = briefing.Briefed
	default:
		told.Status = briefing.Quiet
	}
	if anyNew && b.Summary == "" && b.Model != "" && !b.exhausted() {
		if err := s.narrate(ctx, b, *told); err != nil {
			return err
		}
	}
	told.Summary, told.Spent = cmp.Or(b.Summary, brief.Plain(*told)), b.Budget.Spent
	return nil
}

// addRepeats adds the earlier findings that this email should give buttons. A run that could not start gives none:
// it may be retried every hour, and each try would send them again.
func (s Scout) addRepeats(ctx context.Context, b *runState, repo *record.Repo, stored []*record.Finding, told *briefing.Briefing) error {
	if !b.Planned {
		told.Urgent = nil
		return nil
	}
	if err := s.addUnmailed(ctx, b, stored, told); err != nil {
		return err
	}
	s.addBacklog(b.run, repo, stored, told)
	return nil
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

const monthHeading = "This month's spend"

func (s Scout) addMonth(ctx context.Context, run *record.Run, b *briefing.Briefing) error {
	ledger, err := s.DB.Ledger(ctx, cmp.Or(run.Month, record.Month(s.Now())))
	if err != nil {
		return err
	}
	if spent := ledger.Spent + run.Spent; !ledger.Warned && spent >= s.Caps.Month.Percent(warnAt) {
		b.Sections = append(b.Sections, briefing.Section{Heading: monthHeading, Items: []briefing.Item{{Text: fmt.Sprintf(
			"%s of the month's cap of %s is spent, over all repositories. At the cap, models stop until next month; drift goes on.", spent, s.Caps.Month)}}})
	}
	return nil
}

// narrate has a model write the summary, and stores it so that a repeat of the step does not pay again.
func (s Scout) narrate(ctx context.Context, b *runState, told briefing.Briefing) error {
	writer, err := s.Models(ctx, settings.Brief)
	if err != nil || writer == nil {
		return err
	}
	adopted, err := s.Adopted(ctx)
	if err != nil {
		return err
	}
	runner := agent.New(agent.Config{Model: *writer, Budget: &b.Budget, Cap: b.run.Cap, Checkpointer: b})
	b.Summary, _ = brief.Summarise(ctx, runner, flow.Builtin().With(adopted...), b.Voice, told)
	return b.Save(ctx)
}

// publish stores the briefing, then ends the run, queues its email and settles its spend in one commit.
func (s Scout) publish(ctx context.Context, b *runState, stored []*record.Finding, told briefing.Briefing) error {
	key, err := record.Add(ctx, s.Blobs, "briefings/"+told.Run, told)
	if err != nil {
		return err
	}
	if err := s.Blobs.Put(ctx, flow.MarkdownKey(told.Run), []byte(told.Markdown())); err != nil {
		return err
	}
	var caused []*record.Effect
	err = b.update(ctx, func(tx *record.Tx, run *record.Run) error {
		describe(run, told, key)
		ledger, err := s.EndRun(ctx, tx, run)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(told.Sections, func(s briefing.Section) bool { return s.Heading == monthHeading }) {
			ledger.Warned = true
			tx.Put(ledger)
		}
		if err := b.markRepeated(ctx, tx); err != nil {
			return err
		}
		err = s.announce(ctx, tx, run, stored, told)
		caused = tx.Effects()
		return err
	})
	if err == nil {
		s.Effects.Attempt(ctx, caused...)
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

func (s Scout) announce(ctx context.Context, tx *record.Tx, run *record.Run, stored []*record.Finding, told briefing.Briefing) error {
	repo, err := s.DB.Repo(ctx, told.Repo)
	if err != nil {
		return err
	}
	troubled := news(told.IncompleteReasons, repo, s.Now())
	audit := !run.Digests && run.Asked != topic.Drift && run.Aim.IsZero()
	if repo.Active = ""; audit || repo.Every == 0 { // a narrower run must not hide a schedule that has stopped
		repo.Finished = s.Now()
	}
	if !run.Digests && len(told.Calls()) > 0 {
		repo.Asked = s.Now()
	}
	if needsOwner(told) {
		repo.Briefed = s.Now().Add(time.Nanosecond) // after all that this run closed
	}
	// A run that the month's cap cut short says nothing of what the next will need.
	if starved := run.Month != "" && run.Cap < s.Caps.Lower(repo.Caps).Scout; !starved && audit {
		repo.NoteCost(run.Spent)
	}
	tx.Put(repo)
	if s.Archive {
		tx.Put(record.NewEffect(record.CommitBrief, repo.ID, told.Run, s.Now()))
	}
	if !troubled && !needsOwner(told) {
		return nil
	}
	return s.Mailer.Queue(ctx, tx, told.Run, repo.ID, func(links render.Links) (mail.Message, error) {
		message, offered, err := render.Briefing(told, s.Caps.Lower(repo.Caps).Buttons, links)
		repo.Unshown = unshown(repo, stored, told, offered)
		return message, err
	})
}
