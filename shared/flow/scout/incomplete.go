package scout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

const (
	// causeCap is a cap that was reached while coverage advanced.
	causeCap      = "cap"
	causeMonthCap = "month-cap"
	// retellAfter is a week, less enough that a weekly run which ends earlier in the day still counts.
	retellAfter = 6*24*time.Hour + 12*time.Hour
)

// explain says why a pass leaves the run incomplete, if it does, and reports whether something failed, as opposed to
// reaching a cap.
func (t *tally) explain(p *Pass, report briefing.Pass, hidden []string) (failed bool) {
	name := "The " + p.Topic + " pass"
	if p.Topic == topic.Changes {
		name = "The review of recent changes"
	}
	add := func(cause, format string, values ...any) {
		t.incomplete(briefing.IncompleteReason{Cause: cause, Progress: cause == causeCap, Text: name + fmt.Sprintf(format, values...)})
	}
	why, advanced := "", false
	if p.Waiting > 0 && len(p.Slices) > 0 {
		why = "it used its share of this run"
	}
	for _, s := range p.Sessions() {
		c, detail := s.Conversation, strings.TrimSuffix(s.Conversation.Detail, ".")
		required := s.Angle == 0 && (s != p.Overview || len(p.Slices) == 0)
		switch advanced = advanced || s.Sound(); {
		case c.End == "": // the step was given up, and has said why
			failed = true
		case c.End.Capped() && required:
			why = detail
		case c.End != agent.Finished && !c.End.Capped():
			failed = true
			add("model-"+string(c.End), " could not finish: %s. It will be tried again.", detail)
		}
		for _, r := range s.Refused {
			failed = true
			add("report-refused", " made a report that could not be recorded (%s): %s. Its files will be read again.", cmp.Or(r.Title, "no title"), r.Reason)
		}
	}
	if len(hidden) > 0 {
		add("unreadable-change", " could not show all of %s, since a line is too long for a model.", escape.Cut(strings.Join(hidden, ", "), 300))
	}
	switch {
	case why == "" || (failed && !advanced):
	case !advanced:
		add("cap-too-low", " is partial, and got no further than before: %s. Raise the cap in the settings, or narrow the topic's paths.", why)
	case t.base != nil:
		add(causeCap, " is partial: %s. It covered %d of %d files; raise --cap, or narrow it with --path.", why, report.Read, report.Files)
	default:
		add(causeCap, " is partial: %s. It has covered %d of %d files, and a later run goes on with any that are left.", why, report.Read, report.Files)
	}
	return failed
}

// brokenReview returns why a review failed, if one did for any reason but a cap.
func (w *Checkpoint) brokenReview() (string, bool) {
	for _, r := range w.Reviews {
		if end := r.Conversation.End; end != agent.Finished && end != "" && !end.Capped() {
			return strings.TrimSuffix(r.Conversation.Detail, "."), true
		}
	}
	return "", false
}

func (w *Checkpoint) secondPassBroke() bool {
	_, broke := w.brokenReview()
	return broke
}

func (t *tally) secondPassReason() briefing.IncompleteReason {
	left := briefing.Count(len(t.unheard), "claim", "claims") + " unproven"
	const next = "The next run reviews them first."
	if why, broke := t.brokenReview(); broke {
		return briefing.IncompleteReason{Cause: "second-pass", Text: fmt.Sprintf("The second pass failed, leaving %s: %s. %s", left, why, next)}
	}
	reason := briefing.IncompleteReason{Cause: "cap-too-low", Text: fmt.Sprintf("The second pass is partial: it reached a cap, leaving %s. %s", left, next)}
	if slices.ContainsFunc(t.Reviews, func(r *secondpass.Review) bool { return r.Ruling().Heard }) {
		reason.Cause, reason.Progress = causeCap, true
	}
	return reason
}

// news reports whether any trouble is worth an email, and records in repo when each cause has been told.
// A failure is told at most once a week, even if it comes and goes. A cap that only slows progress is told once.
func news(troubles []briefing.IncompleteReason, repo *record.Repo, now time.Time) (fresh bool) {
	told := map[string]time.Time{}
	for _, earlier := range []map[string]time.Time{repo.Recovered, repo.Told} {
		for cause, at := range earlier {
			if kind := kindOf(cause); at.After(told[kind]) && (!at.After(now) || cause == causeCap) {
				told[kind] = at
			}
		}
	}
	repo.Told = map[string]time.Time{}
	if at, ok := told[causeCap]; ok {
		repo.Told[causeCap] = at
	}
	for _, t := range troubles {
		kind := kindOf(t.Cause)
		if at, known := told[kind]; !known || (!t.Progress && now.Sub(at) >= retellAfter) {
			told[kind], fresh = now, true
		}
		repo.Told[t.Cause] = told[kind]
	}
	maps.DeleteFunc(told, func(kind string, at time.Time) bool {
		_, lasts := repo.Told[kind]
		return lasts || now.Sub(at) >= retellAfter
	})
	repo.Recovered = told
	return fresh
}

// kindOf takes a provider's failure for one cause, whichever step meets it.
func kindOf(cause string) string {
	if cause == "second-pass" {
		return "model-" + string(agent.Broke)
	}
	return cause
}

// Troubled reports whether a repository's latest briefing told of a failure. A cap that only slows progress is none.
func Troubled(repo *record.Repo) bool {
	for cause := range repo.Told {
		if cause != causeCap {
			return true
		}
	}
	return false
}
