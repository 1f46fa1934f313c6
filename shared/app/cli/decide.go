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

const undo = "undo"

type decideOptions struct {
	note, reason string
	dryRun       bool
}

func (p *program) decide() *cobra.Command {
	var o decideOptions
	command := &cobra.Command{
		Use:   "decide ID yes|no|other|undo [WORDS...]",
		Short: "Answer a finding, as the email's buttons do",
		Long: `Answer a finding.

  yes     check that it still holds, then build the fix or open an issue
  no      never raise it again; a reason teaches Saturday what else to leave alone
  other   keep a note on it, and open a GitHub issue if GitHub is set up
  undo    forget a no`,
		Example: `  saturday decide k3m9x2-7fq2ne4d yes --dry-run
  saturday decide k3m9x2-7fq2ne4d no "the file is read-only, so Close cannot fail"`,
		Args:              takes(2, anyNumber),
		ValidArgsFunction: inTurn(p.findingIDs(finding.Waiting, finding.Declined), words(finding.Yes, finding.No, finding.Other, undo)),
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
			note := strings.TrimSpace(cmp.Or(o.note, o.reason) + " " + strings.Join(args[2:], " "))
			reply := decision.Reply{Answer: finding.Answer(strings.ToLower(args[1])), Note: note, Via: "terminal"}
			return p.runDecide(ctx, home, strings.ToLower(args[0]), reply, o.dryRun)
		}),
	}
	command.Flags().StringVar(&o.note, "note", "", "the note for other")
	command.Flags().StringVar(&o.reason, "reason", "", "the reason for no")
	command.Flags().BoolVar(&o.dryRun, "dry-run", false, "only say what the answer would do, and the most it could cost")
	command.MarkFlagsMutuallyExclusive("note", "reason")
	return command
}

func (p *program) runDecide(ctx context.Context, home *wire.Home, id string, reply decision.Reply, dryRun bool) error {
	if !slices.Contains([]finding.Answer{finding.Yes, finding.No, finding.Other, undo}, reply.Answer) {
		return usagef("%q is not an answer; say yes, no, other or undo", reply.Answer)
	}
	f, err := record.Get[record.Finding](ctx, home.Env.DB, id)
	if errors.Is(err, record.ErrNotFound) {
		return usagef("there is no finding %s on %s; saturday findings lists them", id, home.Target)
	} else if err != nil {
		return err
	}
	switch decider := home.Decider(); {
	case dryRun && reply.Answer == undo:
		return usagef("--dry-run goes with yes, no or other")
	case dryRun && f.State != finding.Waiting:
		err = decision.ErrDecided
	case dryRun:
		return p.offer(ctx, decider, f, reply.Answer)
	case reply.Answer == undo:
		f, err = decider.Undo(ctx, id)
	default:
		f, err = decider.Decide(ctx, id, reply)
	}
	if err == nil && hasBuild(f) {
		return p.buildAfterYes(ctx, home, f)
	}
	switch {
	case errors.Is(err, decision.ErrDecided):
		return fmt.Errorf("%w: it is %s. %s", err, f.State, f.Outcome)
	case errors.Is(err, decision.ErrNoteNeeded), errors.Is(err, decision.ErrNoteTooLong):
		return usageError{err}
	case err != nil:
		return err
	case p.json:
		return p.emitFinding(f)
	}
	p.say("%s", strings.TrimSpace(fmt.Sprintf("%s is %s. %s %s", f.ID, f.State, f.Outcome, f.URL)))
	if home.Stack != nil && (f.State == finding.Accepted || f.State == finding.Noted) {
		p.remark("The answer is stored. The stack takes it from here, within five minutes.")
		return nil
	}
	if f.Unbuilt() {
		p.remark("saturday build %s says why there is no build, or starts one once it can.", f.ID)
	}
	return p.tellSetbacks(ctx, home, f)
}

// tellSetbacks says why what an answer set off has not happened yet.
func (p *program) tellSetbacks(ctx context.Context, home *wire.Home, f *record.Finding) error {
	effects, err := record.List[record.Effect](ctx, home.Env.DB, "")
	for _, e := range effects {
		if e.Subject == f.ID && e.Error != "" {
			p.remark("The answer is stored, but what follows it failed, and the next scout or serve will try again: %s", e.Error)
		}
	}
	return err
}

func (p *program) offer(ctx context.Context, decider decision.Decider, f *record.Finding, answer finding.Answer) error {
	offer, err := decider.Offer(ctx, f, answer)
	switch {
	case err != nil:
		return err
	case p.json:
		return emit(p, struct {
			Home wire.Target `json:"home"`
			decide.Offer
		}{p.home, offer})
	}
	if offer.Most == 0 {
		p.say("%s It costs nothing.", offer.Promise)
	} else {
		p.say("%s It costs at most %s.", offer.Promise, offer.Most)
	}
	return nil
}
