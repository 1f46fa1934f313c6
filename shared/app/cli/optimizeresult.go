package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/improve/adopt"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/gate"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/optimize/report"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/wire"
)

const (
	winnerDir  = "winner"
	leaderDir  = "leader"
	reportFile = "report.html"
)

// searchResult is what optimize prints as JSON.
type searchResult struct {
	Search    string       `json:"search"`
	Status    string       `json:"status"` // improved, unchanged or waiting
	Spent     money.Amount `json:"spent"`
	Waiting   []string     `json:"waiting,omitempty"`
	Stopped   string       `json:"stopped,omitempty"`
	Reduced   bool         `json:"reduced,omitempty"` // its repeats or cases were cut to fit the cap
	Incumbent *finalist    `json:"incumbent,omitempty"`
	Frontier  []*finalist  `json:"frontier,omitempty"`
	Winner    *finalist    `json:"winner,omitempty"`
	Gate      *gate.Report `json:"gate,omitempty"`
	Diff      string       `json:"diff,omitempty"`
	Files     string       `json:"files,omitempty"` // the folder of the winner's files
	Report    string       `json:"report,omitempty"`
	// Unproven is the folder of a leader that the gate could not prove.
	Unproven string `json:"unproven,omitempty"`
	// Deleted lists the files that the winner, or that leader, deletes.
	Deleted []string `json:"deleted,omitempty"`
}

type finalist struct {
	Name string         `json:"name"`
	Tune *score.Summary `json:"tune"`
	Test *score.Summary `json:"test,omitempty"`
}

func finalistOf(c *optimize.Candidate) *finalist { return &finalist{c.Name, c.Tune, c.Test} }

func searchFile(home *wire.LocalHome, id, name string) string {
	return filepath.Join(home.Dir, filepath.FromSlash(optimize.Key(id, name)))
}

func (f *folders) sorted() []string { return slices.Sorted(slices.Values(f.dirs)) }

func (p *program) awaitProposals(state *optimize.State, dirs []string) error {
	if p.json {
		if err := emit(p, searchResult{Search: state.ID, Status: "waiting", Spent: state.Spent, Waiting: dirs}); err != nil {
			return err
		}
		return errReported
	}
	p.say("Round %d waits for proposals. Follow BRIEF.md in each folder, then run the same command again.", state.Round+1)
	for _, dir := range dirs {
		p.say("  %s", dir)
	}
	return errReported
}

// concludeSearch writes the report and prints the result. If a proposer is reading, it names no held-out case.
func (p *program) concludeSearch(ctx context.Context, home *wire.LocalHome, state *optimize.State, proposerReads bool) error {
	page, err := report.HTML(state)
	if err != nil {
		return err
	}
	outputs := []harness.File{{Path: reportFile, Text: string(page)}}
	r := searchResult{
		Search: state.ID, Status: "unchanged", Spent: state.Spent, Stopped: state.Stopped, Reduced: state.Reduced,
		Incumbent: finalistOf(state.Incumbent()), Gate: state.Verdict, Report: searchFile(home, state.ID, reportFile),
	}
	for _, c := range state.Frontier() {
		r.Frontier = append(r.Frontier, finalistOf(c))
	}
	if winner := state.Winner(); winner != nil {
		r.Status, r.Winner, r.Files = "improved", finalistOf(winner), searchFile(home, state.ID, winnerDir)
		r.Diff = edit.Diff(state.Incumbent().Files, winner.Files)
		outputs = append(outputs, inFolder(winnerDir, winner.Files)...)
	} else if leader := state.Unproven(); leader != nil {
		dir := leaderDir + "-" + harness.New(leader.Files...).Hash()
		r.Unproven, outputs = searchFile(home, state.ID, dir), append(outputs, inFolder(dir, leader.Files)...)
	}
	if exported := cmp.Or(state.Winner(), state.Unproven()); exported != nil {
		_, r.Deleted = edit.SplitDeleted(state.Incumbent().Files, exported.Files, state.Plan.Folders)
	}
	// An earlier attempt's winner may have had files that this one lacks.
	if err := os.RemoveAll(searchFile(home, state.ID, winnerDir)); err != nil {
		return err
	}
	for _, f := range outputs {
		if err := home.Env.Blobs.Put(ctx, optimize.Key(state.ID, f.Path), []byte(f.Text)); err != nil {
			return err
		}
	}
	if r.Gate != nil && proposerReads {
		r.Gate = new(*r.Gate)
		r.Gate.Regressed = slices.DeleteFunc(slices.Clone(r.Gate.Regressed), func(name string) bool {
			return !slices.ContainsFunc(state.Tune, func(c score.Case) bool { return c.ID == name })
		})
	}
	if p.json {
		return emit(p, r)
	}
	history, err := fix.Adoptions(ctx, home.Env.DB)
	p.printSearch(history, state, r)
	return err
}

func inFolder(dir string, files []harness.File) (moved []harness.File) {
	for _, f := range files {
		moved = append(moved, harness.File{Path: dir + "/" + f.Path, Text: f.Text})
	}
	return moved
}

func (p *program) printSearch(history adopt.History, state *optimize.State, r searchResult) {
	p.say("\n%s\n", report.Headline(state))
	rows := [][]string{{"", "split", "quality (95% bounds)", "cost (95% bounds)", "bounded score"}}
	row := func(name string, split score.Split, s *score.Summary) {
		if s != nil {
			rows = append(rows, []string{name, string(split), optimize.Points(s.Quality), optimize.Amounts(s.Cost), optimize.BoundedScore(*s)})
		}
	}
	for _, c := range state.Finalists() {
		row(c.Name, score.Tune, c.Tune)
		row("", score.Test, c.Test)
	}
	p.table(rows)
	if r.Gate != nil {
		p.say("")
		p.printGate(*r.Gate)
	}
	p.say("\nSearch %s stopped because %s. It spent %s.\nReport: %s", r.Search, r.Stopped, r.Spent, r.Report)
	if state.CutShort() {
		p.say("To go on, run it again with a higher --cap.")
	}
	if state.Reduced {
		p.say("Its repeats or cases were cut to fit the cap. To start a larger search, give a higher --cap and --again.")
	}
	if r.Unproven != "" {
		p.say("Unproven leader: %s", r.Unproven)
	}
	if winner := state.Winner(); winner != nil {
		p.say("Winner: %s", r.Files)
		if history.Check(edit.Changed(state.Incumbent().Files, winner.Files)[0]) == nil {
			p.say("To put it to use: saturday adopt %s", r.Search)
		}
	}
	if len(r.Deleted) > 0 {
		p.say("It deletes these files, which are empty in its folder: %s", strings.Join(r.Deleted, ", "))
	}
}
