package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/evals"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/eval"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/optimize/propose"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/wire"
)

const (
	usualRounds = 5
	pruneRounds = 50 // it runs out of sections first
	mostSlots   = 16
)

type optimizeOptions struct {
	modelFlags
	agentFlags
	optimize.Options
	proposer, workspace string
	timeout             time.Duration
	again, fresh, plan  bool
}

func (p *program) optimize() *cobra.Command {
	var o optimizeOptions
	command := &cobra.Command{
		Use:   "optimize SUITE",
		Short: "Search for a better or cheaper harness, and test it on held-out cases",
		Long: `Score a suite's harness, then rounds of proposed changes, on its tune cases. The best one is then tested on the
held-out cases, and the test split is scored once at the end. The result is an HTML report; no file of yours is changed.

A search whose runs cost money uses fewer repeats and cases if its cap requires that; --plan shows how many.
Run the same command to resume a search that was interrupted or reached its cap. --cap includes what it already spent.`,
		Example: `  saturday optimize evals/example --proposer prune
  saturday optimize my-suite --model anthropic/claude-opus-5-6 --cap 40
  saturday optimize my-suite --proposer './propose.py --bold'
  saturday optimize my-suite --workspace /tmp/proposals`,
		Args:              takes(1, 1),
		ValidArgsFunction: suiteNames(evals.Names()),
		RunE: p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			return p.runOptimize(ctx, home, args[0], o)
		}),
		PreRun: func(command *cobra.Command, _ []string) {
			o.FixedRepeats, o.FixedTune = o.Repeats > 0, command.Flags().Changed("tune-cases")
		},
	}
	o.modelFlags.add(command)
	o.agentFlags.add(command)
	addGateFlags(command, &o.Gate)
	flags := command.Flags()
	flags.StringVar(&o.proposer, "proposer", "", "model, prune (only removes sections) or a command (default model if one is named, else prune)")
	flags.StringVar(&o.workspace, "workspace", "", "stop at each round for proposals to be written in this `DIR`")
	flags.StringVar((*string)(&o.Goal), "goal", "", "quality or cost (default quality, but cost for prune)")
	completeFlag(command, "goal", words(optimize.Quality, optimize.Cost))
	flags.IntVar(&o.Rounds, "rounds", 0, "the most rounds (default 5, but 50 for prune)")
	flags.IntVarP(&o.K, "proposals", "k", 3, "proposals in a round")
	flags.IntVar(&o.Repeats, "repeats", 0, "runs of each case (default the suite's, or fewer to fit the cap)")
	flags.IntVar(&o.TuneCases, "tune-cases", 100, "the most tune cases to run; the rest stay fresh for the held-out set")
	flags.IntVar(&o.Growth, "growth", edit.UsualGrowth, "how much longer a file may get, in `percent`")
	flags.DurationVar(&o.timeout, "timeout", 15*time.Minute, "how long a proposer's command may run")
	flags.BoolVar(&o.again, "again", false, "start afresh if this search has been run before")
	flags.BoolVar(&o.fresh, "fresh", false, "measure the incumbent again, without the cache")
	flags.BoolVar(&o.plan, "plan", false, "print the number of runs and their cost, without running them")
	command.MarkFlagsMutuallyExclusive("proposer", "workspace")
	return command
}

func (o optimizeOptions) check() error {
	switch {
	case o.Goal != "" && o.Goal != optimize.Quality && o.Goal != optimize.Cost:
		return usagef("--goal %s: give quality or cost", o.Goal)
	case o.K < 1 || o.K > mostSlots:
		return usagef("--proposals %d: give a number from 1 to %d", o.K, mostSlots)
	case o.Rounds < 0 || o.Repeats < 0 || o.TuneCases < 1 || o.Growth < 1 || o.timeout <= 0:
		return usagef("--rounds, --repeats, --tune-cases, --growth and --timeout must be above 0")
	}
	return checkMargin(o.Gate)
}

func (p *program) runOptimize(ctx context.Context, home *wire.LocalHome, name string, o optimizeOptions) error {
	limit := home.Settings.Caps.Build
	if err := cmp.Or(o.check(), o.choose(&home.Settings), o.apply(ctx, home.Home, &limit)); err != nil {
		return err
	}
	var waiting folders
	funds := monthlyBudget(home, limit)
	suite, err := p.openSearchSuite(ctx, home, name, o, funds)
	if err != nil {
		return err
	}
	s, err := p.newSearch(home, name, suite, o, funds)
	if err == nil {
		err = o.addProposer(ctx, home, &s, &waiting)
	}
	if err != nil {
		return err
	} else if o.plan {
		return p.planSearch(ctx, s, suite)
	}
	unlock, err := home.Lock(ctx, "search-"+s.ID(), func() { p.remark("Waiting for another process that runs this search.") })
	if err != nil {
		return err
	}
	defer unlock()
	state, err := s.Run(ctx)
	if sealed, ok := errors.AsType[*optimize.HiddenCaseError](err); ok && o.workspace != "" && !errors.Is(err, budget.ErrExceeded) && ctx.Err() == nil {
		err = fmt.Errorf("the scorer failed on the %s cases; its message is hidden because a proposer may read this, but saturday eval shows it", sealed.Split)
	}
	switch {
	case err == nil:
		return p.concludeSearch(ctx, home, state, o.workspace != "")
	case errors.Is(err, optimize.ErrWaiting):
		return p.awaitProposals(state, waiting.sorted())
	case atCap(err):
		return fmt.Errorf("the search has spent %s, and its next step could pass the cap of %s; run it again with a higher --cap to go on", s.Budget.Spent(), limit)
	}
	return err
}

func (p *program) openSearchSuite(ctx context.Context, home *wire.LocalHome, name string, o optimizeOptions, funds *budget.Shared) (*eval.Suite, error) {
	options, err := evalOptions(ctx, home, funds)
	if err != nil {
		return nil, err
	}
	var once sync.Once
	options.Models, options.Fresh, options.Log = o.models(home), o.fresh, func(e eval.Entry) error {
		if e.Cached {
			once.Do(func() { p.remark("The incumbent's earlier runs are taken from the cache; --fresh measures it again.") })
		}
		return nil
	}
	options.Checkout = p.checkout(home, o.dir, !o.plan)
	return openSuite(ctx, name, options)
}

// models needs no key for a plan.
func (o optimizeOptions) models(home *wire.LocalHome) flow.Models {
	if o.plan {
		return eval.Priced(home.Settings)
	}
	return home.Models()
}

func (p *program) newSearch(home *wire.LocalHome, name string, suite *eval.Suite, o optimizeOptions, funds *budget.Shared) (s optimize.Search, err error) {
	s = optimize.Search{
		Options: o.Options, Suite: name, Budget: funds, DB: home.Env.DB, Blobs: home.Env.Blobs, Again: o.again,
		Allow: func(ctx context.Context) error { return switches.Allow(ctx, home.Env.Switches, switches.All) },
		Log:   func(line string) { p.remark("%s", line) },
	}
	if _, missing := os.Stat(name); missing == nil {
		if s.Suite, err = filepath.Abs(name); err != nil {
			return s, err
		}
		if o.workspace != "" && within(s.Suite, o.workspace) {
			return s, usagef("--workspace %s is inside the suite, next to cases that a proposer must not see; pick a folder elsewhere", o.workspace)
		}
	}
	s.Scorer, s.Floor, s.Repeats = suite.Scorer(), suite.Floor, cmp.Or(o.Repeats, suite.Repeats)
	s.Task, s.Folders, s.Degenerate = suite.Task, suite.Folders, suite.Degenerate
	s.Models, s.Version, s.Headroom = fmt.Sprint(home.Settings.Stages), suite.Version(), suite.RunCap
	s.RunsHarness = suite.Kind != eval.Command && suite.Degenerate == nil
	if s.Headroom == 0 { // a free search is never resized, so these must not change its id
		s.FixedRepeats, s.FixedTune = false, false
	}
	return s, nil
}

// addProposer also sets the goal and the rounds, whose defaults depend on the proposer.
func (o optimizeOptions) addProposer(ctx context.Context, home *wire.LocalHome, s *optimize.Search, waiting *folders) (err error) {
	if o.proposer != "prune" && home.Settings.For(settings.Evolve).Model != "" {
		choice, err := o.models(home)(ctx, settings.Evolve)
		if err != nil {
			return err
		}
		if choice != nil {
			s.Analyst = &budget.Model{Choice: *choice, Budget: s.Budget}
		}
	}
	s.Proposer, err = o.pickProposer(s.Analyst, waiting)
	goal, rounds := optimize.Quality, usualRounds
	if _, prunes := s.Proposer.(propose.Prune); prunes {
		goal, rounds = optimize.Cost, pruneRounds
	}
	s.Goal, s.Rounds = cmp.Or(s.Goal, goal), cmp.Or(s.Rounds, rounds)
	return err
}

func within(dir, path string) bool {
	path, _ = filepath.Abs(path)
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (o optimizeOptions) pickProposer(named *budget.Model, waiting *folders) (optimize.Proposer, error) {
	switch {
	case o.workspace != "":
		dir, err := filepath.Abs(o.workspace)
		return propose.Folder{Dir: dir, Waiting: waiting.add}, err
	case o.proposer == "prune", o.proposer == "" && named == nil:
		return propose.Prune{}, nil
	case o.proposer == "model" && named == nil:
		return nil, usagef("--proposer model needs a model; name one with --model")
	case o.proposer == "model", o.proposer == "":
		return propose.Model{Model: *named}, nil
	}
	var argv repoconfig.Command
	if err := argv.UnmarshalText([]byte(o.proposer)); err != nil || len(argv) == 0 {
		return nil, usagef("--proposer: %v", cmp.Or(err, errors.New("the command is empty")))
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return nil, usagef("--proposer: give model, prune or a command; %v", err)
	}
	// The command runs in a folder of its own, where a relative path would lead nowhere.
	argv[0], err = filepath.Abs(program)
	return propose.Command{Argv: argv, Env: os.Environ(), Timeout: o.timeout}, err
}

// folders gathers the workspace folders that wait for a proposal.
type folders struct {
	mu   sync.Mutex
	dirs []string
}

func (f *folders) add(dir string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dirs = append(f.dirs, dir)
}
