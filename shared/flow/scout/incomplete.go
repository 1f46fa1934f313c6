package scout

import (
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/research"
)

const (
	// causeCap is a cap that was reached while coverage advanced.
	causeCap = "cap"
	// retellAfter is a week, less enough that a weekly run which ends earlier in the day still counts.
	retellAfter = 6*24*time.Hour + 12*time.Hour
)

// passTrouble says why a pass was not complete.
func passTrouble(p *research.Pass, report briefing.Pass, readAny, advanced bool) briefing.IncompleteReason {
	name := "The " + p.Topic + " pass"
	if p.Topic == topic.Changes {
		name = "The review of recent changes"
	}
	c := p.Conversation
	why := strings.TrimSuffix(c.Detail, ".")
	if c.End == agent.Finished {
		why = "the model ended before it had looked everywhere"
	}
	switch {
	case c.End == agent.Finished && !readAny:
		return briefing.IncompleteReason{Cause: "read-nothing", Text: name + " ended without the model reading any file, so it proves nothing. If this lasts, try a stronger model."}
	case c.End != agent.Finished && !c.End.Capped():
		return briefing.IncompleteReason{Cause: "model-" + string(c.End), Text: fmt.Sprintf("%s could not finish: %s. It will be tried again.", name, why)}
	case advanced:
		return briefing.IncompleteReason{Cause: causeCap, Progress: true, Text: fmt.Sprintf(
			"%s is partial: %s. It has covered %d of %d files, and a later run goes on with the rest.", name, why, report.Read, report.Files)}
	default:
		return briefing.IncompleteReason{Cause: "cap-too-low", Text: fmt.Sprintf(
			"%s is partial, and got no further than before: %s. Raise the cap in the settings, or narrow the topic's paths.", name, why)}
	}
}

// brokenReview returns why a hearing failed, if one did for any reason but a cap.
func (w *Checkpoint) brokenReview() (string, bool) {
	for _, h := range w.Reviews {
		if end := h.Conversation.End; end != agent.Finished && end != "" && !end.Capped() {
			return strings.TrimSuffix(h.Conversation.Detail, "."), true
		}
	}
	return "", false
}

func (w *Checkpoint) secondPassBroke() bool {
	_, broke := w.brokenReview()
	return broke
}

func (t *tally) secondPassTrouble() briefing.IncompleteReason {
	claims := briefing.Count(len(t.unheard), "claim", "claims")
	if why, broke := t.brokenReview(); broke {
		return briefing.IncompleteReason{Cause: "second-pass", Text: fmt.Sprintf("The second pass failed, leaving %s unproven: %s. Their files will be read again.", claims, why)}
	}
	trouble := briefing.IncompleteReason{Cause: "cap-too-low", Text: fmt.Sprintf(
		"The second pass is partial: it reached a cap, leaving %s unproven. Their files will be read again.", claims)}
	for _, h := range t.Reviews {
		if h.Ruling().Heard {
			trouble.Cause, trouble.Progress = causeCap, true
		}
	}
	return trouble
}

// news reports whether any trouble is worth an email, and returns when each cause will then have been told.
// A failure is told once, and weekly while it lasts. A cap that only slows progress is told once.
func news(troubles []briefing.IncompleteReason, told map[string]time.Time, now time.Time) (fresh bool, next map[string]time.Time) {
	next = map[string]time.Time{}
	if at, ok := told[causeCap]; ok {
		next[causeCap] = at
	}
	for _, t := range troubles {
		at, known := told[t.Cause]
		if !known || (!t.Progress && now.Sub(at) >= retellAfter) {
			at, fresh = now, true
		}
		next[t.Cause] = at
	}
	return fresh, next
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
