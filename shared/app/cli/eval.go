package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/evals"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/wire"
)

const evalCap = 25 * money.Dollar

type evalFlags struct {
	modelFlags
	agentFlags
	splits                         []string
	candidate, scores, export, log string
	repeats, parallel, tasks       int
	fresh, allTraces, plan         bool
}

func (p *program) eval() *cobra.Command {
	var o evalFlags
	command := &cobra.Command{
		Use:   "eval SUITE",
		Short: "Score a harness on a suite of cases",
		Long: `Score the current harness, and optionally a candidate to compare with it. SUITE is a folder, or one of ` + strings.Join(suites(), ", ") + `.
The suite ` + historySuite + ` has your own coding agent redo past commits of the checkout, and varies its instructions and skills.

Runs go in parallel under one cap (` + evalCap.String() + ` unless you set --cap). The current harness's runs are cached, so running an
interrupted command again does not repeat them. Each run is logged as a JSON line. It exits with 1 if any run broke.`,
		Example: `  saturday eval research --plan
  saturday eval research --export try/
  saturday eval research --candidate try/ --scores scores.jsonl && saturday gate scores.jsonl
  saturday eval agent --agent claude-code/claude-sonnet-5-6 --plan`,
		Args:              takes(1, 1),
		ValidArgsFunction: suiteNames(suites()),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			return p.runEval(ctx, home, args[0], o)
		}),
	}
	o.modelFlags.add(command)
	o.agentFlags.add(command)
	flags := command.Flags()
	flags.StringSliceVar(&o.splits, "split", []string{"tune", "heldout"}, "which of tune, heldout and test to run")
	completeFlag(command, "split", words(score.Tune, score.Heldout, score.Test))
	flags.StringVar(&o.candidate, "candidate", "", "compare with the files in this `folder`")
	flags.StringVar(&o.scores, "scores", "", "write the comparison to this `file`, for saturday gate")
	flags.StringVar(&o.export, "export", "", "write the files that a candidate may change to this new `folder`, and exit")
	flags.StringVar(&o.log, "log", "", "append the runs to this `file` (default: a new one in the home)")
	flags.IntVar(&o.repeats, "repeats", 0, "runs of each case (default: the suite's)")
	flags.IntVar(&o.parallel, "parallel", 4, "runs at once")
	flags.IntVar(&o.tasks, "tasks", usualTasks, "the most held-out tasks in the suite "+historySuite+"; it has a third as many to tune on")
	flags.BoolVar(&o.fresh, "fresh", false, "measure the baseline again, without the cache")
	flags.BoolVar(&o.allTraces, "all-traces", false, "log the traces of held-out and test cases too")
	flags.BoolVar(&o.plan, "plan", false, "print the number of runs, their cost and the gain that they can detect, without running them")
	return command
}

// suiteNames leaves the shell to offer folders when no built-in suite fits what is typed.
func suiteNames(names []string) cobra.CompletionFunc {
	return byPosition(cobra.FixedCompletions(names, cobra.ShellCompDirectiveDefault))
}

func suites() []string { return append(evals.Names(), historySuite) }

// monthlyBudget returns a budget of limit whose spending also counts towards the month's cap.
func monthlyBudget(home *wire.LocalHome, limit money.Amount) *budget.Shared {
	funds := budget.NewShared(limit)
	funds.Charge(learn.ThisMonth(home.Env, home.Settings.Caps))
	return funds
}

// atCap reports whether a higher --cap would let the work go on.
func atCap(err error) bool {
	_, monthly := errors.AsType[*learn.MonthCapError](err)
	return errors.Is(err, budget.ErrExceeded) && !monthly
}

// evalOptions scores with the home's models, as its settings now stand, and pays from funds.
func evalOptions(ctx context.Context, home *wire.LocalHome, funds *budget.Shared) (eval.Options, error) {
	adopted, err := fix.Adoptions(ctx, home.Env.DB)
	return eval.Options{
		Budget: funds, Models: home.Models(), Mask: home.Mask, Adopted: adopted.Overlay(), Approved: home.Settings.Approves, Cache: home.Env.Blobs,
	}, err
}

// openSuite opens the suite in a folder, or else the built-in one of that name.
func openSuite(ctx context.Context, name string, o eval.Options) (*eval.Suite, error) {
	if _, err := os.Stat(filepath.Join(name, "suite.yaml")); err == nil {
		return eval.Open(ctx, name, o)
	}
	if files, builtin := evals.Suite(name); builtin {
		return eval.OpenFS(ctx, files, name, o)
	}
	if name == historySuite {
		return nil, usagef("the search on your history's tasks is saturday evolve; for this command, list some of its commits in a suite of the kind agent")
	}
	if _, err := os.Stat(filepath.Join("evals", name, "suite.yaml")); err == nil {
		return nil, usagef("%s is not built in; name its folder, %s", name, filepath.Join("evals", name))
	}
	return nil, usagef("%s is neither a folder with a suite.yaml nor a built-in suite; %s", name, config.Suggest(name, suites()))
}

func (o evalFlags) check() error {
	known := []string{string(score.Tune), string(score.Heldout), string(score.Test)}
	for _, split := range o.splits {
		if !slices.Contains(known, split) {
			return usagef("--split %s: %s", split, config.Suggest(split, known))
		}
	}
	if info, err := os.Stat(o.candidate); o.candidate != "" && (err != nil || !info.IsDir()) {
		return usagef("--candidate %s: there is no such folder; make one with --export", o.candidate)
	}
	switch {
	case o.repeats < 0 || o.repeats > 100 || o.parallel < 1 || o.parallel > 100:
		return usagef("--repeats and --parallel take a number from 1 to 100")
	case o.tasks < 1:
		return usagef("--tasks takes a number above 0")
	case o.scores != "" && o.candidate == "":
		return usagef("--scores writes a comparison, so it needs --candidate")
	}
	return nil
}

func (p *program) runEval(ctx context.Context, home *wire.LocalHome, name string, o evalFlags) error {
	limit := evalCap
	if err := cmp.Or(o.check(), o.choose(&home.Settings), o.apply(ctx, home.Home, &limit)); err != nil {
		return err
	}
	funds, log := monthlyBudget(home, limit), p.evalLog(home, o)
	defer log.close()
	suite, err := p.openEvalSuite(ctx, home, name, o, funds, log)
	if err != nil {
		return err
	}
	if o.export != "" {
		return p.exportIncumbent(suite, o.export)
	}
	var candidate []harness.File
	if o.candidate != "" {
		if candidate, err = suite.ReadCandidate(o.candidate); err != nil {
			return err
		}
	}
	report := planEval(name, suite, o, limit)
	switch {
	case report.Runs == 0:
		return usagef("the suite has no cases in --split %s", strings.Join(o.splits, ","))
	case o.plan:
		return p.printEval(report)
	}
	p.remark("%s", report.plan())
	return p.measureEval(ctx, home, evalRun{suite, candidate, o.scores, funds, log}, report)
}

// openEvalSuite opens a suite as the flags ask. One that is not to be run needs no model.
func (p *program) openEvalSuite(ctx context.Context, home *wire.LocalHome, name string, o evalFlags, funds *budget.Shared, log *runLog) (*eval.Suite, error) {
	options, err := evalOptions(ctx, home, funds)
	if err != nil {
		return nil, err
	}
	options.Parallel, options.Log, options.Fresh, options.AllTraces = o.parallel, log.add, o.fresh, o.allTraces
	runs := o.export == "" && !o.plan
	if options.Checkout = p.checkout(home, o.dir, runs); !runs {
		options.Models = eval.Priced(home.Settings)
	}
	show, stop := p.progress()
	defer stop()
	options.Progress = show
	if _, err := os.Stat(filepath.Join(name, "suite.yaml")); err != nil && name == historySuite {
		return p.openHistorySuite(ctx, home, o, options)
	}
	return openSuite(ctx, name, options)
}

// evalRun is what it takes to carry out a plan.
type evalRun struct {
	suite     *eval.Suite
	candidate []harness.File
	scores    string
	funds     *budget.Shared
	log       *runLog
}

func (p *program) measureEval(ctx context.Context, home *wire.LocalHome, run evalRun, report *evalReport) error {
	if run.suite.RunCap > 0 { // a candidate's runs are not cached, so it is better not to start than to be stopped
		if err := learn.ThisMonth(home.Env, home.Settings.Caps).Covers(ctx, report.Cap); err != nil {
			return fmt.Errorf("--cap: %w", err)
		}
	}
	err := report.measure(ctx, run.suite, run.candidate, run.scores)
	if atCap(err) {
		return fmt.Errorf("stopped after %d of %d runs, having spent %s: one more may cost %s and pass the cap of %s. "+
			"Run it again, or with a higher --cap; the baseline's runs so far are cached", run.log.count, report.Runs, run.funds.Spent(), run.suite.RunCap, report.Cap)
	}
	if err != nil {
		return err
	}
	report.Spent, report.Cached, report.Log = run.funds.Spent(), run.log.cached, run.log.path
	if err := p.printEval(report); err != nil || report.Broken == 0 {
		return err
	}
	return errReported
}

func (p *program) exportIncumbent(suite *eval.Suite, dir string) error {
	if there, _ := os.ReadDir(dir); len(there) > 0 {
		return usagef("--export %s: the folder is not empty; name a new one", dir)
	}
	if err := edit.WriteFiles(dir, suite.Incumbent()); err != nil {
		return err
	}
	if p.json {
		return emit(p, suite.Incumbent())
	}
	for _, f := range suite.Incumbent() {
		p.say("%s", filepath.Join(dir, filepath.FromSlash(f.Path)))
	}
	return nil
}
