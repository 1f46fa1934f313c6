package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/wire"
)

const day = 24 * time.Hour

type homeStatus struct {
	switchStates
	Spent   money.Amount  `json:"month_spent"`
	Cap     money.Amount  `json:"month_cap"`
	Repos   []repoStatus  `json:"repos"`
	Pending []pendingWork `json:"pending"`
}

type repoStatus struct {
	Repo    string `json:"repo"`
	Waiting int    `json:"waiting"`
	// Missed is set when a scheduled run is over a day late.
	Missed bool          `json:"missed,omitempty"`
	Latest *latestRun    `json:"latest,omitempty"`
	Topics []topicStatus `json:"topics"`
}

type latestRun struct {
	Run     string          `json:"run"`
	Status  briefing.Status `json:"status"` // empty while it is under way
	Started time.Time       `json:"started"`
}

type topicStatus struct {
	Topic       string    `json:"topic"`
	EveryDays   float64   `json:"every_days"`
	LastRun     time.Time `json:"last_run,omitzero"`
	Due         bool      `json:"due"`
	OverdueDays float64   `json:"overdue_days"` // 0 until it is due, and if it never ran
	Read        int       `json:"read"`
	Files       int       `json:"files"`
	// Spent is all that the topic's scouts and builds have cost.
	Spent money.Amount `json:"spent"`
	flow.TopicYield
	Slowed   string `json:"slowed,omitempty"`
	standing string
}

type pendingWork struct {
	Kind    record.EffectKind `json:"kind"`
	Subject string            `json:"subject"`
	Why     string            `json:"why"`
}

func (p *program) status() *cobra.Command {
	return &cobra.Command{
		Use:     "status [DIR]",
		Short:   "Show each topic's last run and how overdue it is",
		Long:    "Show each topic's last run, what is paused, this month's spending and any unfinished work.\nIn a checkout it shows that repository; elsewhere it shows all of them.",
		Example: "  saturday status\n  saturday status --json | jq '.repos[].topics[] | select(.due)'",
		Args:    takes(0, 1),
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
			s, err := p.readStatus(ctx, home, dirArgument(args))
			switch {
			case err != nil:
				return err
			case p.json:
				return emit(p, s)
			}
			p.printStatus(s)
			return nil
		}),
	}
}

func (p *program) readStatus(ctx context.Context, home *wire.Home, dir string) (homeStatus, error) {
	s := homeStatus{switchStates: readSwitches(ctx, home), Cap: home.Settings.Caps.Month, Repos: []repoStatus{}, Pending: []pendingWork{}}
	db := home.Env.DB
	ledger, err := db.Ledger(ctx, record.Month(p.Now()))
	if err != nil {
		return s, err
	}
	s.Spent = ledger.Spent
	repos, err := reposOf(ctx, db, dir)
	if err != nil {
		return s, err
	}
	for _, repo := range repos {
		one, err := p.readRepo(ctx, home.Env, repo)
		if err != nil {
			return s, err
		}
		s.Repos = append(s.Repos, one)
	}
	effects, err := record.List[record.Effect](ctx, db, "")
	for _, e := range effects {
		s.Pending = append(s.Pending, pendingOf(ctx, db, e))
	}
	return s, err
}

// reposOf returns every repository, or the surrounding one with the topics that its HEAD has now.
func reposOf(ctx context.Context, db *record.DB, dir string) ([]*record.Repo, error) {
	checkout, code, err := git.OpenHead(ctx, dir)
	if meansAllRepos(dir, err) {
		return record.List[record.Repo](ctx, db, "")
	} else if err != nil {
		return nil, err
	}
	defer code.Close()
	repo, err := db.Repo(ctx, checkout.ID())
	if errors.Is(err, record.ErrNotFound) {
		repo = &record.Repo{ID: checkout.ID()}
	} else if err != nil {
		return nil, err
	}
	current, err := flow.ReadRepoContext(ctx, code, nil)
	repo.Topics = coverage.Sync(repo.Topics, current.Topics)
	return []*record.Repo{repo}, err
}

func (p *program) readRepo(ctx context.Context, env flow.Env, repo *record.Repo) (repoStatus, error) {
	s, now := repoStatus{Repo: repo.ID, Topics: []topicStatus{}}, p.Now()
	yields, err := env.TopicYields(ctx, repo.ID)
	if err != nil {
		return s, err
	}
	for _, topic := range coverage.Order(repo.Topics) {
		yield := cmp.Or(yields[topic.Topic], &flow.TopicYield{})
		t := topicStatus{
			Topic: topic.Topic, EveryDays: float64(topic.Interval()) / float64(day), LastRun: topic.Done, Due: topic.Due(now),
			Read: topic.Read, Files: topic.Files, standing: topic.Standing(now),
			Spent: yield.Spent(), TopicYield: *yield, Slowed: topic.Slowed(),
		}
		if !topic.Done.IsZero() {
			t.OverdueDays = max(0, float64(topic.Overdue(now).Round(time.Hour))/float64(day))
		}
		s.Topics = append(s.Topics, t)
	}
	runs, err := env.DB.Runs(ctx, repo.ID)
	if err != nil {
		return s, err
	}
	if len(runs) > 0 {
		s.Latest = &latestRun{Run: runs[0].ID, Status: runs[0].Status, Started: runs[0].Started}
	}
	waiting, err := env.DB.Findings(ctx, repo.ID, finding.Waiting)
	s.Waiting, s.Missed = len(waiting), repo.Late(now) > day
	return s, err
}

func (p *program) printStatus(s homeStatus) {
	for _, repo := range s.Repos {
		p.say("%s", repo.Repo)
		rows := [][]string{{"TOPIC", "EVERY", "LAST RUN", "FILES READ", "SPENT", "FOUND", "YES", "STATUS"}}
		for _, t := range repo.Topics {
			last, read := "never", "-"
			if !t.LastRun.IsZero() {
				last = t.LastRun.Local().Format("Mon 2 Jan 2006")
			}
			if t.Files > 0 {
				read = fmt.Sprintf("%d of %d", t.Read, t.Files)
			}
			rows = append(rows, []string{t.Topic, fmt.Sprintf("%.3gd", t.EveryDays), last, read, t.Spent.String(), strconv.Itoa(t.Found), strconv.Itoa(t.Yes), t.standing})
		}
		p.table(rows)
		for _, t := range repo.Topics {
			if t.Slowed != "" {
				p.say("  The topic %s.", t.Slowed)
			}
		}
		if repo.Missed {
			p.say("  Its scheduled run was missed. Check the schedule with saturday schedule --print, or on a stack with saturday doctor.")
		}
		if run := repo.Latest; run != nil {
			p.say("  Latest run: %s (%s). %s.", run.Run, cmp.Or(run.Status, "unfinished"), briefing.Count(repo.Waiting, "finding waits", "findings wait"))
		}
		p.say("")
	}
	if len(s.Repos) == 0 {
		p.say("No repository has been scouted yet. In a checkout, run: saturday scout\n")
	}
	for _, work := range s.Pending {
		p.say("Not done yet: %s %s: %s", work.Kind, work.Subject, work.Why)
	}
	p.say("Home: %s. Spent this month: %s of %s.\n%s", s.Home, s.Spent, s.Cap, s.switchStates)
}

// pendingOf says why an effect is not done. For an effect of a build, the reason is the build's status.
func pendingOf(ctx context.Context, db *record.DB, e *record.Effect) pendingWork {
	if e.Error == "" && slices.Contains([]record.EffectKind{record.RunBuild, record.MergeBuild, record.FollowBuild}, e.Kind) {
		if b, err := record.Get[record.Build](ctx, db, e.Subject); err == nil {
			return pendingWork{Kind: record.RunBuild, Subject: b.ID, Why: fix.Status(b)}
		}
	}
	return pendingWork{Kind: e.Kind, Subject: e.Subject, Why: waitingFor(e)}
}
