package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/stage/decide"
)

// NeedsModel is the reason given when a fix could be built, but no model is set.
const NeedsModel = "Building this fix needs a model, and none is named."

// Planner says what a build would do, and queues it. It is a flow.Builds and a flow.Shipper, and opens no code.
type Planner struct {
	flow.Env
	// Settings supplies the caps and the names of the models.
	Settings settings.Settings
	// Pulls is set where a build ends in a pull request, and not in a local branch.
	Pulls bool
	// Reaches, if set, reports whether a laptop can open pull requests in a repository.
	Reaches func(repo string) bool
	// SetUp, if set, says why builds are not set up for a repository, or returns "".
	SetUp func(ctx context.Context, repo *record.Repo) (missing string, err error)
}

// Offer says what Yes will do, and the most that it can cost.
func (p Planner) Offer(ctx context.Context, repo *record.Repo, f finding.Finding) (decide.Build, error) {
	approval := p.approval(repo, f)
	if obstacle, err := p.obstacle(ctx, repo, f, approval, writepolicy.Build()); obstacle != "" || err != nil {
		return decide.Build{Says: obstacle}, err
	}
	merges, err := p.merges(ctx)
	if err != nil {
		return decide.Build{}, err
	}
	caps := p.Settings.Caps.Lower(repo.Caps)
	says := "Then it makes exactly the edit shown, with no model. "
	if !approval.Exact() {
		says = fmt.Sprintf("Then %s plans and writes a fix of at most %d files and %d lines, which is audited before and after. ", approval.Writer.Name, caps.Files, caps.Lines)
	}
	says += p.ending(repo, merges)
	if over, _ := overCap(f.Edits, p.Settings.Caps, repo.Caps); over != "" {
		says += " " + over + " Otherwise the build stops at the cap, and asks you to extend it."
	}
	if earlier, err := overlapping(ctx, p.DB, f, repo.Branch); err != nil {
		return decide.Build{}, err
	} else if earlier = slices.DeleteFunc(earlier, mergedOnRemote); len(earlier) > 0 { // those have usually been pulled
		says += " " + waitsFor(earlier[0])
	}
	if switches.Allow(ctx, p.Switches, switches.Build) != nil {
		says += " Builds are paused, so this one waits until they resume."
	}
	if approval.Most > 0 {
		spare, err := p.MonthBudget(ctx, record.Month(p.Now()), p.Settings.Caps)
		if err != nil {
			return decide.Build{}, err
		}
		if spare.Left() <= 0 {
			says += " As things stand, the build would be refused. " + nothingLeft(spare, approval.Most)
		}
	}
	return decide.Build{Possible: true, Says: says, Most: approval.Most, Merges: merges, Pull: p.Pulls || p.copiesToRemote(repo)}, nil
}

// copiesToRemote reports whether a repository's local branches are to be opened as pull requests too.
func (p Planner) copiesToRemote(repo *record.Repo) bool {
	return p.Settings.GitHub.PullRequests && p.Reaches != nil && p.Reaches(repo.ID)
}

// ending says where a build ends.
func (p Planner) ending(repo *record.Repo, merges bool) string {
	switch {
	case merges:
		return "It opens a pull request, and merges it if the merge check agrees and your named checks pass."
	case p.Pulls:
		return "It opens a pull request, which only you will merge."
	}
	base := "the commit that is checked out"
	if repo.Branch != "" {
		base = "`" + repo.Branch + "`"
	}
	says := "The result is a new branch in your repository, based on " + base + ". "
	if p.copiesToRemote(repo) {
		says += "Saturday copies it to GitHub with your token and opens a pull request, so your CI runs it. "
	} else if p.Settings.GitHub.PullRequests {
		says += "No pull request is opened: " + sentence(ErrNoRemote.Error()) + " "
	}
	return says + "Nothing is merged, and your working tree is not touched."
}

// merges reports whether an offer includes the merge. A switch that cannot be read gives no offer, since it might
// read as on by the time that the owner confirms.
func (p Planner) merges(ctx context.Context) (bool, error) {
	if !p.Pulls {
		return false, nil
	}
	off := switches.Allow(ctx, p.Switches, switches.Merge)
	if errors.Unwrap(off) != nil {
		return false, off
	}
	return off == nil, nil
}

// approval is what a build of the finding would be allowed today, apart from merging.
func (p Planner) approval(repo *record.Repo, f finding.Finding) record.Approval {
	approval := record.Approval{At: p.Now()}
	if writer, auditor := p.Settings.For(settings.Build), p.Settings.For(settings.Audit); len(f.Edits) == 0 && writer.Model != "" {
		approval.Writer = record.Model{Name: writer.Model, Effort: writer.Effort}
		approval.Auditor = record.Model{Name: cmp.Or(auditor.Model, writer.Model), Effort: auditor.Effort}
		approval.Most = p.Settings.Caps.Lower(repo.Caps).Build
	}
	return approval
}

// obstacle says why no build can take a finding, or returns "".
func (p Planner) obstacle(ctx context.Context, repo *record.Repo, f finding.Finding, approval record.Approval, profile writepolicy.Profile) (string, error) {
	if err := checkProtected(writepolicy.Rules{Profile: profile, Protected: repo.Protected}, f); err != nil {
		return sentence("No build can make this fix: " + err.Error()), nil //nolint:nilerr // the refusal is the answer
	}
	if len(f.Edits) == 0 && approval.Exact() {
		return NeedsModel, nil
	}
	if over, extendable := overCap(f.Edits, p.Settings.Caps, repo.Caps); !extendable {
		return over, nil
	}
	if p.SetUp == nil {
		return "", nil
	}
	return p.SetUp(ctx, repo)
}

// checkProtected refuses a finding whose edits touch a protected path. Without edits, a protected file may only be
// evidence, so the finding is refused only if every file that it cites is protected.
func checkProtected(rules writepolicy.Rules, f finding.Finding) (refusal error) {
	for _, edit := range f.Edits {
		refusal = cmp.Or(refusal, rules.Path(edit.Path))
	}
	if len(f.Edits) > 0 {
		return refusal
	}
	for _, path := range f.Paths() {
		err := rules.Path(path)
		if err == nil {
			return nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return refusal
}

// Queue adds the build of an accepted finding to a transaction.
func (p Planner) Queue(ctx context.Context, tx *record.Tx, f *record.Finding, _ string) error {
	repo, err := p.DB.Repo(ctx, f.Repo)
	if err != nil {
		return err
	}
	queue, err := p.DB.BuildQueue(ctx, f.Repo)
	if err != nil {
		return err
	}
	approval := p.approval(repo, f.Finding)
	approval.Via, approval.At, approval.Note, approval.Merge = f.Decision.Via, f.Decision.At, f.Decision.Note, f.Decision.Merges
	approval.Pull, approval.Disclose, approval.Onto = f.Decision.Pull, f.Decision.Disclose, f.Branch
	if approval.Most = min(approval.Most, f.Decision.Most); approval.Most == 0 {
		approval.Writer, approval.Auditor = record.Model{}, record.Model{} // the owner was promised no model
	}
	b := p.enqueue(tx, queue, record.NewID(f.Repo, "build", f.ID, f.Decision.Nonce), f.Finding, approval)
	f.Build, f.Outcome, f.URL = b.ID, Status(b), ""
	return nil
}

func (p Planner) enqueue(tx *record.Tx, queue *record.BuildQueue, id string, f finding.Finding, approval record.Approval) *record.Build {
	b := &record.Build{Finding: f, Approval: approval}
	b.ID, b.Repo, b.State, b.Created, b.Since = id, f.Repo, record.BuildQueued, p.Now(), p.Now()
	queue.Builds = append(queue.Builds, id)
	tx.Put(b, queue, record.NewEffect(record.RunBuild, b.Repo, id, p.Now()))
	return b
}

// limitsOf combines the owner's caps with a commit's configuration.
func limitsOf(b *record.Build, owner repoconfig.Caps, conf repoconfig.Config, commit string) record.Limits {
	caps, times := owner.Lower(conf.Caps), 1
	if b.Approval.Extended {
		times = 2
	}
	return record.Limits{
		Commit: commit, Files: times * caps.Files, Lines: times * caps.Lines, Turns: times * caps.BuildTurns,
		Protected: conf.Protected, Lint: conf.Lint, Checks: conf.Checks, AutoShip: conf.AutoShip.Enabled,
	}
}

// rulesOf is the write policy of a build. The caller sets its masker.
func rulesOf(approval record.Approval, limits record.Limits) writepolicy.Rules {
	rules := writepolicy.Rules{Profile: writepolicy.Build(), Files: limits.Files, Lines: limits.Lines, Protected: limits.Protected}
	if approval.Unasked() {
		rules.Profile = writepolicy.AutoShip()
	}
	return rules
}
