package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/config/jsonl"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/stage/validate"
	"github.com/saturday/saturday/shared/wire"
)

// claimLine is a finding from another program. It has only the fields that are judged, so the rest may take any
// shape. In particular a file cannot set the origin, which would let its findings skip checks.
type claimLine struct {
	ID       jsonl.ID       `json:"id"`
	Repo     jsonl.ID       `json:"repo"`
	Title    string         `json:"title"`
	Body     string         `json:"body"`
	Reason   string         `json:"reason"`
	Evidence []evidenceLine `json:"evidence"`
}

type evidenceLine struct {
	finding.Evidence
	// Line is only a hint, since a wrong one is corrected. Programs write 40, 40.0, "40" and "40-42".
	Line jsonl.ID `json:"line"`
}

func (c claimLine) finding() finding.Finding {
	f := finding.Finding{ID: string(c.ID), Repo: strings.ToLower(strings.TrimSpace(string(c.Repo))), Origin: finding.FromModel, Title: c.Title, Body: c.Body}
	for _, e := range c.Evidence {
		_, _ = fmt.Sscanf(string(e.Line), "%d", &e.Evidence.Line)
		f.Evidence = append(f.Evidence, e.Evidence)
	}
	return f
}

type verdictLine struct {
	ID      string          `json:"id"`
	Verdict finding.Verdict `json:"verdict"`
	Reason  string          `json:"reason"`
}

func (p *program) validate() *cobra.Command {
	var repo, rejected string
	command := &cobra.Command{
		Use:   "validate FILE|-",
		Short: "Check findings from any source, without a model",
		Long: `Judge findings given as JSON lines. Each needs an "id" and a "body"; "title", "repo" and "evidence" help.

Each gets a verdict: kept, non-finding, unproven, rejected or duplicate. Repeats and rejections are judged
among findings with the same "repo". No model is used and nothing is stored.`,
		Example: `  echo '{"id": "1", "body": "Auth works as expected"}' | saturday validate -
  saturday validate --repo . --rejected nos.jsonl --json review.jsonl`,
		Args: takes(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if args[0] == "-" && rejected == "-" {
				return usagef("only one of the two files can be standard input")
			}
			return p.runValidate(command.Context(), args[0], repo, rejected)
		},
	}
	command.Flags().StringVar(&repo, "repo", "", "check evidence against the HEAD commit of this checkout `DIR`")
	command.Flags().StringVar(&rejected, "rejected", "", "a `FILE` of findings that were refused before, each with an optional \"reason\"")
	return command
}

func (p *program) runValidate(ctx context.Context, file, dir, rejectedFile string) error {
	claims, err := p.readClaims(file)
	if err != nil {
		return err
	}
	rejections, err := p.readClaims(rejectedFile)
	if err != nil {
		return err
	}
	var checker *evidence.Checker
	if dir != "" {
		checkout, code, err := git.OpenHead(ctx, dir)
		if err != nil {
			return err
		}
		defer code.Close()
		checker = &evidence.Checker{Code: code, Mask: wire.Mask(), History: checkout.History(code.Commit())}
	}
	return p.judge(ctx, claims, rejections, checker)
}

func (p *program) judge(ctx context.Context, claims, rejections []claimLine, checker *evidence.Checker) error {
	refused := map[string][]finding.Rejection{}
	for _, r := range rejections {
		f := r.finding()
		refused[f.Repo] = append(refused[f.Repo], finding.Rejection{Finding: f, Reason: r.Reason})
	}
	validators := map[string]*validate.Validator{}
	var rows [][]string
	for _, line := range claims {
		claim := line.finding()
		if validators[claim.Repo] == nil {
			validators[claim.Repo] = validate.New(validate.Memory{Rejections: refused[claim.Repo]}, checker)
		}
		s, err := validators[claim.Repo].Screen(ctx, claim)
		if err == nil && p.json {
			err = emit(p, verdictLine{ID: s.ID, Verdict: s.Verdict, Reason: s.Reason})
		}
		if err != nil {
			return err
		}
		rows = append(rows, []string{s.ID, string(s.Verdict), s.Reason})
	}
	if len(claims) == 0 {
		p.remark("The input holds no findings.")
	} else if !p.json {
		p.table(rows)
	}
	maps.DeleteFunc(refused, func(repo string, _ []finding.Rejection) bool { return validators[repo] != nil })
	if len(refused) > 0 {
		p.remark(`Some rejections were not used, since no finding has their "repo", such as %q.`, slices.Min(slices.Collect(maps.Keys(refused))))
	}
	return nil
}

func (p *program) readClaims(file string) ([]claimLine, error) {
	if file == "" {
		return nil, nil
	}
	in, err := p.input(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return jsonl.Read(file, in, func(c *claimLine) error {
		switch {
		case c.ID == "":
			return errors.New(`the finding has no "id"`)
		case strings.TrimSpace(c.Body) == "":
			return errors.New(`the finding has no "body"`)
		}
		return nil
	})
}
