package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/stage/decide"
	"github.com/saturday/saturday/shared/wire"
)

const undo, reopen = "undo", "reopen"

type decideOptions struct {
	note, reason string
	dryRun       bool
	disclose     bool
}

func (p *program) decide() *cobra.Command {
	var o decideOptions
	command := &cobra.Command{
		Use:   "decide ID... yes|no|other|fixed|undo|reopen [WORDS...]",
		Short: "Answer findings, as the email's buttons do",
		Long: `Answer one finding, or give several the same answer.

  yes     check that the finding still applies, then build the fix or open an issue
  no      never raise it again; if you give a reason, Saturday uses it to avoid similar findings
  other   keep a note on it, and open a GitHub issue if GitHub is set up; you can answer again later
  fixed   close it as already fixed; unlike no, this lets Saturday report it if it comes back
  undo    take back a no
  reopen  reopen a finding that was closed`,
		Example: `  saturday decide k3m9x2-7fq2ne4d yes --dry-run
  saturday decide 7fq2 x4ab 9c3d yes
  saturday decide k3m9x2-7fq2ne4d no "the file is read-only, so Close cannot fail"`,
		Args:              takes(2, anyNumber),
		ValidArgsFunction: byPosition(p.findingIDs(finding.Waiting, finding.Noted, finding.Declined), words(finding.Yes, finding.No, finding.Other, finding.Fixed, undo, reopen)),
		RunE: p.byHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			return p.decideEach(ctx, home.Env.DB, args, func(args []string) error { return p.decideLocally(ctx, home, args, o) })
		}, func(ctx context.Context, home *wire.RemoteHome, args []string) error {
			return p.decideEach(ctx, home.Env.DB, args, func(args []string) error { return p.decideOnStack(ctx, home, args, o) })
		}),
	}
	command.Flags().StringVar(&o.note, "note", "", "the note for other")
	command.Flags().StringVar(&o.reason, "reason", "", "the reason for no")
	command.Flags().BoolVar(&o.dryRun, "dry-run", false, "only say what the answer would do, and the most it could cost")
	command.Flags().BoolVar(&o.disclose, "disclose", false, "describe a possible security hole in the issue or pull request, even if the repository is public")
	command.MarkFlagsMutuallyExclusive("note", "reason")
	return command
}

// decideEach gives one answer to each of the ids before it. A mistyped id is refused before any is answered;
// after that, one that fails does not hold up the rest.
func (p *program) decideEach(ctx context.Context, db *record.DB, args []string, decideOne func(args []string) error) error {
	at := slices.IndexFunc(args, func(word string) bool { return parseAnswer(word) != "" })
	if at < 1 {
		return usagef("%q is not an answer; say yes, no, other, fixed, undo or reopen", args[1])
	}
	var ids []string
	for _, text := range args[:at] {
		id, err := fullID(ctx, db, strings.ToLower(text), findingIDs)
		if err == nil {
			_, err = record.Get[record.Finding](ctx, db, id)
		}
		if errors.Is(err, record.ErrNotFound) {
			return usagef("there is no finding %s on %s; saturday findings lists them", id, p.home)
		} else if err != nil {
			return err
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	var failure error
	for _, id := range ids {
		err := decideOne(append([]string{id}, args[at:]...))
		if len(ids) == 1 || ctx.Err() != nil {
			return err
		}
		if err != nil && !errors.Is(err, errReported) {
			p.remark("%s: %v", id, err)
		}
		if err != nil {
			failure = errReported
		}
	}
	return failure
}

// parseAnswer returns "" for a word that is no answer.
func parseAnswer(word string) finding.Answer {
	switch answer := finding.Answer(strings.ToLower(word)); answer {
	case finding.Yes, finding.No, finding.Other, finding.Fixed, undo:
		return answer
	case reopen:
		return undo
	case "already-fixed", "already fixed":
		return finding.Fixed
	}
	return ""
}

func (p *program) decideLocally(ctx context.Context, home *wire.LocalHome, args []string, o decideOptions) error {
	f, err := p.answer(ctx, home.Decider(), args, o)
	switch {
	case err != nil || o.dryRun:
		return err
	case f.Decision != nil && f.Build != "":
		return p.buildAfterYes(ctx, home, f)
	case p.json:
		return p.emitFinding(f)
	}
	p.printState(f)
	if f.Unbuilt() {
		p.remark("No build was started. To see why, or to try again, run: saturday build %s", f.ID)
	}
	return p.reportFailedEffects(ctx, home.Home, f)
}

func (p *program) decideOnStack(ctx context.Context, home *wire.RemoteHome, args []string, o decideOptions) error {
	f, err := p.answer(ctx, home.Decider(), args, o)
	switch {
	case err != nil || o.dryRun:
		return err
	case p.json:
		return p.emitFinding(f)
	}
	p.printState(f)
	if f.State == finding.Accepted || f.State == finding.Noted {
		p.remark("The answer is stored. The stack will act on it within five minutes.")
		return nil
	}
	return p.reportFailedEffects(ctx, home.Home, f)
}

// answer stores the answer given on the command line. With --dry-run it prints what the answer would do instead.
func (p *program) answer(ctx context.Context, decider decision.Decider, args []string, o decideOptions) (*record.Finding, error) {
	id, answer := args[0], parseAnswer(args[1])
	f, err := record.Get[record.Finding](ctx, decider.DB, id)
	switch {
	case err != nil:
		return nil, err
	case o.dryRun && answer == undo:
		return nil, usagef("--dry-run goes with yes, no, other or fixed")
	case o.dryRun && !f.Answerable():
		err = decision.ErrDecided
	case o.dryRun:
		err = p.offer(ctx, decider, f, answer)
	case answer == undo:
		f, err = decider.Undo(ctx, id)
	default:
		note := strings.TrimSpace(cmp.Or(o.note, o.reason) + " " + strings.Join(args[2:], " "))
		f, err = decider.Decide(ctx, id, decision.Reply{Answer: answer, Note: note, Via: "terminal", Round: f.Round(), Disclose: o.disclose})
	}
	switch {
	case errors.Is(err, decision.ErrDecided):
		return nil, fmt.Errorf("%w: it is %s. %s", err, f.State, f.Outcome)
	case errors.Is(err, decision.ErrNoteNeeded), errors.Is(err, decision.ErrNoteTooLong):
		return nil, usageError{err}
	}
	return f, err
}

func (p *program) printState(f *record.Finding) {
	p.say("%s", strings.TrimSpace(fmt.Sprintf("%s is %s. %s %s", f.ID, f.State, f.Outcome, f.URL)))
}

// reportFailedEffects reports the follow-up steps of an answer that have failed.
func (p *program) reportFailedEffects(ctx context.Context, home *wire.Home, f *record.Finding) error {
	effects, err := record.List[record.Effect](ctx, home.Env.DB, "")
	for _, e := range effects {
		if e.Subject == f.ID && e.Error != "" {
			p.remark("The answer is stored, but a follow-up step failed. The next saturday scout or serve will retry it: %s", e.Error)
		}
	}
	return err
}

func (p *program) offer(ctx context.Context, decider decision.Decider, f *record.Finding, answer finding.Answer) error {
	offer, err := decider.Offer(ctx, f, answer)
	if err != nil {
		return err
	}
	cost := "nothing"
	if offer.Most != 0 {
		cost = "at most " + offer.Most.String()
	}
	return printResult(p, struct {
		Home wire.Target `json:"home"`
		decide.Offer
	}{p.home, offer}, "%s It costs %s.", offer.Promise, cost)
}
