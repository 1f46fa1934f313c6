package scout

import (
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/stage/reproduce"
	"github.com/saturday/saturday/shared/stage/validate"
)

// resultOf returns what the reproduce step made of a claim, or why it made nothing.
func (t Testing) resultOf(id string) reproduce.Result {
	results := t.results()
	if i := slices.IndexFunc(results, func(r reproduce.Result) bool { return r.ID == id }); i >= 0 {
		return results[i]
	}
	switch {
	case t.Unavailable != nil:
		return reproduce.Result{Proof: finding.Untried(t.Unavailable.Reason)}
	case len(results) > 0:
		return reproduce.Result{Proof: finding.Untried(reproduce.NotReached)}
	}
	return reproduce.Result{Proof: finding.Untried("this run could not run tests")}
}

// settle applies the second pass's ruling to a claim, together with what a test showed.
func (t Testing) settle(validator *validate.Validator, s validate.Screened, ruling finding.Ruling) validate.Screened {
	result := t.resultOf(s.ID)
	switch {
	case result.Refuted:
		ruling.Upheld = false
	case result.Proof.State == finding.Reproduced && ruling.NeedsRun:
		ruling.Upheld, ruling.Reason = true, "reading could not settle it, and a test reproduced it"
	}
	s = validator.Settle(s, ruling)
	if s.Finding = result.Apply(s.Finding); result.Refuted {
		s.Reason = "running it did not confirm it: " + result.Proof.Reason
	} else if s.Verdict != finding.Kept && result.ID == "" {
		s.Proof = finding.Proof{State: finding.NotAttempted, Reason: "the claim was dropped first", Edits: []finding.Replacement{}}
	}
	return s
}

// storeProofs gives the findings of earlier runs the proofs that this run made, and tells the briefing.
func (b *runState) storeProofs(ctx context.Context) error {
	var reproduced, passed []string
	err := inBatches(ctx, b, b.Testing.results(), func(tx *record.Tx, r reproduce.Result) error {
		f, err := record.Find[record.Finding](ctx, b.DB, r.ID)
		if f == nil || f.Run == b.run.ID || r.Proof.Pending {
			return err
		}
		f.Finding = r.Apply(f.Finding)
		tx.Put(f)
		if r.Refuted {
			passed = append(passed, f.Title)
		} else if r.Proof.State == finding.Reproduced {
			reproduced = append(reproduced, f.Title)
		}
		return nil
	})
	b.noteTitles("Found earlier, and now reproduced with a test: ", reproduced)
	b.noteTitles("Found earlier, but a test of it passes, so it may be wrong: ", passed)
	b.noteUntested()
	return err
}

func (b *runState) noteTitles(lead string, titles []string) {
	if slices.Sort(titles); len(titles) > 0 {
		b.note(lead + strings.Join(slices.Compact(titles), "; ") + ".")
	}
}

// noteUntested says once why this run's findings have no test.
func (b *runState) noteUntested() {
	untested := 0
	for _, j := range b.Verdicts {
		if j.Verdict == finding.Kept && j.Proof.Pending {
			untested++
		}
	}
	switch why := b.Testing.Unavailable; {
	case untested == 0:
	case why != nil && why.Cause == testrun.NotTrusted:
		b.note("Run saturday trust, and Saturday will try to prove each finding with a test that fails, run in a sandbox.")
	case why != nil:
		b.note("Findings were confirmed by reading only, since " + why.Reason + ".")
	case len(b.Testing.results()) > 0:
		b.note(briefing.Count(untested, "finding was", "findings were") + " confirmed by reading only. The next run will try to reproduce what this one did not reach.")
	}
}

func (w *Checkpoint) note(text string) {
	if !slices.Contains(w.Notes, text) {
		w.Notes = append(w.Notes, text)
	}
}
