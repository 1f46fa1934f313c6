package reproduce

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/check/proof"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Tests gives a model the tools that need a commit's prepared test suite.
type Tests struct {
	checker  proof.Checker
	explorer repotools.Explorer
	packages func() (*snapshot.Snapshot, error)
	opened   *snapshot.Snapshot
}

// NewTests joins a suite to the view of its commit. The caller closes it.
func NewTests(ctx context.Context, suite testrun.Suite, explorer repotools.Explorer) *Tests {
	t := &Tests{checker: proof.Checker{Suite: suite, Code: explorer.Code(), Mask: explorer.Mask}, explorer: explorer}
	t.packages = sync.OnceValues(func() (_ *snapshot.Snapshot, err error) { // listing them is slow, and seldom needed
		t.opened, err = suite.Dependencies(ctx)
		return t.opened, err
	})
	return t
}

// Close releases the installed packages, if they were read.
func (t *Tests) Close() {
	if t.opened != nil {
		_ = t.opened.Close()
	}
}

type editArguments struct {
	Path string `json:"path" jsonschema:"a file of the code under test"`
	Old  string `json:"old" jsonschema:"text that stands in that file exactly once, without line numbers"`
	New  string `json:"new" jsonschema:"what replaces it"`
}

type testArguments struct {
	Path    string          `json:"path" jsonschema:"a new file, named and placed as the repository's tests are"`
	Content string          `json:"content" jsonschema:"the whole test file"`
	Edits   []editArguments `json:"edits,omitempty" jsonschema:"a trial fix; the test is then run both without it and with it"`
}

func (a testArguments) trial(cited []string) proof.Trial {
	t := proof.Trial{Path: repotools.Clean(a.Path), Test: a.Content, Cited: cited}
	for _, e := range a.Edits {
		t.Edits = append(t.Edits, finding.Replacement{Path: repotools.Clean(e.Path), Old: e.Old, New: e.New})
	}
	return t
}

func (t *Tests) describe() string {
	return fmt.Sprintf("Run one new test file with `%s`, on a fresh copy of the commit with no network. Nothing is kept between calls.", t.checker.Suite.Commands().Test)
}

// ForResearch returns run_test, which here only shows what happened, and the tools that read the installed packages.
func (t *Tests) ForResearch() []agent.Tool {
	run := func(ctx context.Context, a testArguments) (_ string, err error) {
		var runs proof.Runs
		agent.Unlocked(ctx, func() { runs, err = t.checker.Run(ctx, a.trial(nil)) })
		return show(runs), err
	}
	const when = " Use it only to settle a doubt that reading cannot; make the test fail to see what it prints. What you report is reproduced later, by someone else."
	return append(repotools.DependencyTools(t.packages, t.explorer.Mask), agent.NewTool("run_test", t.describe()+when, run))
}

func show(r proof.Runs) string {
	text := fmt.Sprintf("On the untouched commit: %s.\n%s\n", r.Untouched.Status, r.Untouched.Output)
	switch r.Edited.Status {
	case "":
	case testrun.Passed:
		text += "With your edits: passed.\n"
	default:
		text += fmt.Sprintf("With your edits: %s.\n%s\n", r.Edited.Status, r.Edited.Output)
	}
	return text
}

func (r Reproducer) tools(a *Attempt) []agent.Tool {
	t := r.Tests
	run := func(ctx context.Context, args testArguments) (string, error) {
		return t.try(ctx, a, args.trial(a.Claim.Paths()))
	}
	rule := func(_ context.Context, args ruling) (string, error) { return "Recorded.", t.rule(a, args) }
	return slices.Concat(t.explorer.Tools(), repotools.DependencyTools(t.packages, t.explorer.Mask), []agent.Tool{
		agent.NewTool("run_test", t.describe(), run),
		agent.NewTool("rule", "Give your ruling on the claim. This ends your work.", rule).Final(),
	})
}

// try has code decide on a trial at once, so that the model can mend one that falls short.
func (t *Tests) try(ctx context.Context, a *Attempt, trial proof.Trial) (_ string, err error) {
	var d proof.Decision
	agent.Unlocked(ctx, func() { d, err = t.checker.Decide(ctx, trial) })
	if err != nil {
		a.Shortfall = t.line(err.Error(), maxReason)
		return "", err
	}
	digest := fmt.Sprintf("%.8x", sha256.Sum256([]byte(trial.Test)))
	if d.Flaky || d.Untouched.Status == testrun.Passed {
		a.Unreliable = append(a.Unreliable, digest)
		if a.Reproduction.Test == trial.Test {
			a.Reproduction = finding.Proof{}
		}
	}
	switch a.Shortfall = d.Proof.Reason; {
	case d.Passes:
		a.Passing = d.Proof
	case d.Proof.State != finding.Reproduced:
	case slices.Contains(a.Unreliable, digest):
		a.Shortfall = proof.FlakyReason
	default:
		a.Reproduction, a.Shortfall = d.Proof, ""
		return show(d.Runs) + "This is a proof, and it has been kept. If the test fails for the reason that the claim gives, rule confirmed.", nil
	}
	return show(d.Runs) + "This is not a proof: " + a.Shortfall + ".", nil
}

// The verdicts.
const (
	confirmed = "confirmed"
	refuted   = "refuted"
	unproven  = "unproven"
)

const (
	maxReason = 600
	maxValue  = 120
)

type ruling struct {
	Reason   string           `json:"reason" jsonschema:"why, in a sentence or two; for confirmed, where the expected behaviour comes from"`
	Verdict  string           `json:"verdict" jsonschema:"confirmed, refuted or unproven"`
	Severity finding.Severity `json:"severity,omitempty" jsonschema:"only to lower it, if the run showed less harm than was claimed: high, medium or low"`
	Expected string           `json:"expected,omitempty" jsonschema:"for confirmed: a few words that follow 'A test expected', such as: 3 pages for 21 items"`
	Got      string           `json:"got,omitempty" jsonschema:"for confirmed: a few words from the output that follow 'and got', such as: 2"`
}

func (t *Tests) rule(a *Attempt, r ruling) error {
	verdict := strings.ToLower(strings.TrimSpace(r.Verdict))
	switch {
	case !slices.Contains([]string{confirmed, refuted, unproven}, verdict):
		return fmt.Errorf("the verdict %q is none of confirmed, refuted and unproven", r.Verdict)
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("a ruling needs its reason")
	}
	value := func(text string) string { return strings.TrimSuffix(t.line(text, maxValue), ".") }
	a.Ruling = ruling{
		Verdict: verdict, Reason: t.line(r.Reason, maxReason), Severity: finding.ParseSeverity(string(r.Severity)), Expected: value(r.Expected), Got: value(r.Got),
	}
	return nil
}

func (t *Tests) line(text string, most int) string {
	return escape.Cut(escape.Line(t.explorer.Mask.Mask(text)), most)
}
