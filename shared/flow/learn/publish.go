package learn

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/writepolicy"
	"github.com/saturday/saturday/shared/stage/evolve"
)

// Pulls is the part of the code host that handles pull requests. It deliberately cannot merge. Every call is safe to
// repeat.
type Pulls interface {
	Reviews
	codehost.Describer
	OpenPullRequest(ctx context.Context, repo string, n codehost.NewPullRequest) (codehost.PullRequest, error)
	FindPullRequest(ctx context.Context, repo, branch string) (codehost.PullRequest, error)
	PullRequest(ctx context.Context, repo string, number int) (codehost.PullRequest, error)
	Comment(ctx context.Context, repo string, number int, key, body string) error
	ClosePullRequest(ctx context.Context, repo string, number int) error
}

// Publisher gives changes to a person to merge, and observes those that are merged. It signs no commit, so Saturday's
// merge check can never pass one.
type Publisher struct {
	flow.Env
	Code     flow.Code
	Mask     redact.Masker
	Branches fix.Branches
	// Pulls is nil where a proposal ends in a local branch.
	Pulls Pulls
	// CheckedOut, if set, names the branch that a local change is cut from, or none if HEAD is detached.
	CheckedOut func(ctx context.Context, repo string) (string, error)
	// Agent, if set, names the owner's coding agent. An unmeasured edit goes in a file that it reads.
	Agent string
}

// Performers publishes and follows proposals.
func (p Publisher) Performers() map[record.EffectKind]flow.EffectHandler {
	const limit = 3 * time.Minute
	return map[record.EffectKind]flow.EffectHandler{
		record.PublishProposal: {Layer: switches.All, Limit: limit, Slow: true, Do: proposals(p.Env).Repeat(p.publish, flow.ShouldGiveUp, record.ProposalFailed, record.ProposalPassed)},
		record.FollowProposal:  {Layer: switches.All, Limit: limit, Do: p.followOrClose},
	}
}

// proposalDocs is a proposal with its stored assignment and result. An unmeasured proposal has an empty assignment.
type proposalDocs struct {
	*record.Proposal
	assignment Assignment
	result     evolve.Result
	// public is set if anyone will be able to read its commit and pull request.
	public bool
}

func (p Publisher) loadDocs(ctx context.Context, of *record.Proposal) (proposalDocs, error) {
	result, err := record.Load[evolve.Result](ctx, p.Blobs, of.Result)
	if err != nil {
		return proposalDocs{}, err
	}
	a := &Assignment{}
	if !of.Unmeasured {
		if a, err = record.Load[Assignment](ctx, p.Blobs, of.Assignment); err != nil {
			return proposalDocs{}, err
		}
	}
	return proposalDocs{Proposal: of, assignment: *a, result: *result}, nil
}

func (p Publisher) publish(ctx context.Context, seen *record.Proposal) error {
	// An edit that the owner adopted by hand does not need the evolve switch.
	if !seen.Unmeasured && switches.Allow(ctx, p.Switches, switches.Evolve) != nil {
		return &flow.RetryAt{At: p.Now().Add(job.Poll)}
	}
	d, err := p.loadDocs(ctx, seen)
	if err != nil {
		return err
	}
	if p.Pulls != nil {
		if d.public, err = codehost.IsPublic(ctx, p.Pulls, d.Repo); err != nil {
			return err
		}
	}
	if seen.Change.Commit == "" {
		return p.commit(ctx, d)
	}
	if head, err := fix.StartBranch(ctx, p.Env, p.Code, p.Branches, d.Repo, d.Change); err != nil {
		return err
	} else if head != "" {
		return p.commit(ctx, d)
	}
	var pull codehost.PullRequest
	if p.Pulls != nil {
		draft := codehost.NewPullRequest{Branch: d.Change.Branch, Title: d.subject(), Body: p.Mask.Mask(d.pullText())}
		if pull, err = p.Pulls.OpenPullRequest(ctx, d.Repo, draft); err != nil {
			return err
		}
	}
	return proposals(p.Env).Amend(ctx, seen, func(tx *record.Tx, latest *record.Proposal) error {
		latest.Change.Pull, latest.Change.Target, latest.Change.URL = pull.Number, cmp.Or(pull.Base, d.Change.Target), pull.URL
		return proposals(p.Env).Move(ctx, tx, latest, record.ProposalOpen, d.gateSummary())
	})
}

// commit applies the edits to the current head, checks them again with the screen and the write policy, and records the
// commit before a branch is created for it.
func (p Publisher) commit(ctx context.Context, d proposalDocs) error {
	base, release, err := p.OpenHead(ctx, p.Code, d.Repo)
	if err != nil {
		return err
	}
	defer release()
	before, err := editable(ctx, base)
	if err != nil {
		return err
	}
	var edited []harness.File
	var refusal error
	from := before
	if d.Unmeasured { // it was written without a look at the files
		read, err := subject{agent: record.Model{Name: p.Agent}}.screen(ctx, base)
		if err != nil {
			return err
		}
		d.result.Edits = evolve.Placed(read.Incumbent, read.Places, d.result.Edits...)
		if d.Result, err = record.Add(ctx, p.Blobs, folder(d.Proposal), d.result); err != nil {
			return err
		}
		edited, refusal = evolve.Apply(before, d.result.Edits...)
	} else {
		screen, err := d.assignment.screen(ctx, base)
		if err != nil {
			return err
		}
		from = screen.Incumbent
		edited, refusal = screen.Check(d.result.Edits...)
	}
	if refusal != nil {
		return proposals(p.Env).Conclude(ctx, d.Proposal, record.ProposalFailed, "Its edit cannot be made in today's files: "+refusal.Error()+".")
	}
	after := harness.New(before...).With(edit.Changed(from, edited)...).Files()
	changes, paths := changesTo(ctx, base, edit.Changed(before, after))
	diff, err := patch.Of(ctx, base, base.With(changes...), paths)
	if err != nil {
		return err
	}
	conf, err := repoconfig.Load(ctx, base)
	if err != nil {
		return err
	}
	if verdict := (writepolicy.Rules{Profile: writepolicy.Evolve(), Protected: conf.Protected, Mask: p.Mask}).Judge(base, diff); !verdict.Allowed {
		return proposals(p.Env).Conclude(ctx, d.Proposal, record.ProposalFailed, "The write policy refused its edit: "+strings.Join(verdict.Reasons, "; ")+".")
	}
	made, err := p.Branches.CreateCommit(ctx, d.Repo, codehost.NewCommit{Base: base.Commit(), Changes: changes, Message: p.Mask.Mask(d.commitText()), At: d.Since})
	if err != nil {
		return err
	}
	var target string
	if p.CheckedOut != nil {
		if target, err = p.CheckedOut(ctx, d.Repo); err != nil {
			return err
		}
	}
	return proposals(p.Env).Amend(ctx, d.Proposal, func(_ *record.Tx, latest *record.Proposal) error {
		if latest.Change.Commit != d.Change.Commit { // another worker's commit may have its branch already
			return job.ErrMoved
		}
		latest.Result, latest.Diff = d.Result, p.Mask.Mask(edit.Diff(before, after))
		latest.Change = record.Change{Paths: paths, Commit: made.ID, Branch: "saturday/evolve-" + d.ID, Target: target}
		return nil
	})
}

// changesTo keeps each file's line ends and byte-order mark, so that the diff shows the edit alone.
func changesTo(ctx context.Context, base *snapshot.Snapshot, files []harness.File) (changes []snapshot.Change, paths []string) {
	const mark = "\ufeff"
	for _, f := range files {
		old, _ := base.Bytes(ctx, f.Path) // a new file has none; any other was read just now
		text := f.Text
		if bytes.Contains(old, []byte("\r\n")) {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		if bytes.HasPrefix(old, []byte(mark)) {
			text = mark + text
		}
		changes, paths = append(changes, snapshot.Change{Path: f.Path, Data: []byte(text), Delete: f.Text == ""}), append(paths, f.Path)
	}
	return changes, paths
}
