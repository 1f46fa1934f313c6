package wire

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// Tests is the testrun.Opener of this machine. It runs nothing unless the owner has approved the commit's commands for
// the checkout in which the repository was last scouted.
func (h *LocalHome) Tests(ctx context.Context, id string, code *snapshot.Snapshot) (testrun.Suite, error) {
	return h.testsWithProgress(nil)(ctx, id, code)
}

// testsWithProgress is Tests, and tells of each set-up command, since those can take minutes. Progress may be nil.
func (h *LocalHome) testsWithProgress(progress func(flow.Progress)) testrun.Opener {
	return func(ctx context.Context, id string, code *snapshot.Snapshot) (testrun.Suite, error) {
		repo, err := h.Env.DB.Repo(ctx, id)
		if err != nil {
			return nil, err
		}
		return h.Trust(id, repo.Dir).prepare(ctx, code, progress)
	}
}

func (t Trust) prepare(ctx context.Context, code *snapshot.Snapshot, progress func(flow.Progress)) (testrun.Suite, error) {
	commands, err := t.Approved(ctx, code)
	if err != nil {
		return nil, err
	}
	machine := t.Machine()
	if progress != nil {
		machine.Started = func(step string) { progress(flow.Progress{Doing: "set-up for tests: " + step}) }
	}
	return machine.Prepare(ctx, code, commands)
}

// Tests is the testrun.Opener of a job. The workflow file that started the job stands for the owner's approval.
func (r *Runner) Tests(ctx context.Context, id string, code *snapshot.Snapshot) (testrun.Suite, error) {
	commands, err := testrun.Detect(ctx, code)
	if err != nil {
		return nil, err
	}
	cache := filepath.Join(cmp.Or(r.system.Getenv("RUNNER_TEMP"), os.TempDir()), "saturday-tests", record.Tag(id))
	return testrun.Machine{Cache: cache, Mask: Mask(), Getenv: r.system.Getenv, Checkout: r.checkout.Root()}.Prepare(ctx, code, commands)
}

// trusted checks all that Tests needs, short of running set-up.
func (h *LocalHome) trusted(ctx context.Context, checkout *git.Repo, code *snapshot.Snapshot) (testrun.Commands, error) {
	trust := h.Trust(checkout.ID(), checkout.Root())
	commands, err := trust.Approved(ctx, code)
	if err != nil {
		return commands, err
	}
	return commands, trust.Machine().Check(ctx, commands)
}

// Trust is the owner's approval of the commands of one checkout.
type Trust struct {
	home      *LocalHome
	repo, dir string
}

// Trust returns the approval for the checkout at dir, of the repository with this id.
func (h *LocalHome) Trust(repo, dir string) Trust { return Trust{h, repo, dir} }

// Machine prepares the checkout's commits. It does not check the approval.
func (t Trust) Machine() testrun.Machine {
	cache := filepath.Join(t.home.Dir, "tests", record.Tag(t.repo+"\n"+t.dir))
	return testrun.Machine{Cache: cache, Mask: t.home.Mask, Getenv: t.home.system.Getenv, Checkout: t.dir}
}

func (t Trust) find(ctx context.Context) (*record.Trust, error) {
	if t.home.Env.DB == nil { // doctor, before the home has any records
		return nil, nil
	}
	return record.Find[record.Trust](ctx, t.home.Env.DB, record.TrustKey(t.repo, t.dir))
}

// Answer returns the commands that the owner last approved, which are empty after a refusal, and whether the owner
// has answered at all.
func (t Trust) Answer(ctx context.Context) (approved testrun.Commands, answered bool, err error) {
	stored, err := t.find(ctx)
	if stored == nil {
		return approved, false, err
	}
	for _, command := range stored.Setup {
		approved.Setup = append(approved.Setup, command)
	}
	approved.Test = stored.Test
	return approved, true, nil
}

// Approved returns a commit's commands if the owner has approved exactly those, and otherwise a *testrun.Unavailable.
// It runs nothing.
func (t Trust) Approved(ctx context.Context, code *snapshot.Snapshot) (testrun.Commands, error) {
	commands, err := testrun.Detect(ctx, code)
	if err != nil {
		return commands, err
	}
	approved, _, err := t.Answer(ctx)
	switch {
	case err != nil:
		return commands, err
	case len(approved.Test) == 0:
		return commands, &testrun.Unavailable{Cause: testrun.NotTrusted, Reason: "Saturday may not run this repository's tests; allow it with saturday trust"}
	case !approved.Equal(commands):
		return commands, &testrun.Unavailable{Cause: testrun.Lapsed, Reason: "the set-up or test command has changed since you approved it; run saturday trust again"}
	}
	return commands, nil
}

// Approve records that the owner allows these commands, in place of any earlier ones.
func (t Trust) Approve(ctx context.Context, commands testrun.Commands) error {
	return t.home.Env.DB.Update(ctx, func(tx *record.Tx) error {
		stored, err := t.find(ctx)
		if err != nil {
			return err
		}
		stored = cmp.Or(stored, &record.Trust{Repo: t.repo, Dir: t.dir})
		stored.Setup, stored.Test, stored.At = nil, commands.Test, t.home.Env.Now()
		for _, command := range commands.Setup {
			stored.Setup = append(stored.Setup, command)
		}
		tx.Put(stored)
		return nil
	})
}

// Refuse records that the owner allows no commands, and deletes what earlier set-ups installed.
func (t Trust) Refuse(ctx context.Context) error {
	if err := t.Approve(ctx, testrun.Commands{}); err != nil {
		return err
	}
	sandbox.Remove(t.Machine().Cache)
	return nil
}
