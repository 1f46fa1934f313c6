package wire

import (
	"context"
	"errors"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/scout"
)

// ResumeScouts finishes each scout that a pause stopped part way, if the switches now allow it.
func (h *LocalHome) ResumeScouts(ctx context.Context) error {
	if off := switches.Allow(ctx, h.Env.Switches, switches.Research); off != nil {
		return errors.Unwrap(off) // a switch that is off is no failure; one that cannot be read is
	}
	repos, err := record.List[record.Repo](ctx, h.Env.DB, "")
	for _, repo := range repos {
		if repo.Active != "" {
			err = errors.Join(err, h.resumeScout(ctx, repo))
		}
	}
	return err
}

func (h *LocalHome) resumeScout(ctx context.Context, repo *record.Repo) error {
	lock, got, err := h.tryLock(record.Tag(repo.ID))
	if !got {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	run, err := record.Get[record.Run](ctx, h.Env.DB, repo.Active)
	// A run with no checkpoint has not begun, and the model and cap that it was ordered with are not known.
	if err != nil || run.Status != briefing.Paused || run.Checkpoint == "" || h.Env.Now().Sub(run.Started) >= flow.StaleAfter {
		return err
	}
	begun, err := record.Load[scout.Checkpoint](ctx, h.Env.Blobs, run.Checkpoint)
	if err != nil {
		return err
	}
	code, release, err := h.Code.Open(ctx, repo, run.Commit)
	if err != nil {
		return err
	}
	defer release()
	// The run may have been given its model by a flag.
	named := h.named()
	if begun.Model != "" && begun.Model != h.Settings.For(settings.Research).Model {
		named.Settings.Model, named.Settings.Stages = begun.Model, nil
	}
	s := h.Scout(code, nil)
	s.Models = named.For
	for _, stage := range []settings.Stage{settings.Research, settings.SecondPass} {
		if _, err := s.Models(ctx, stage); err != nil {
			return err // it stays paused, for a process that has the model's key
		}
	}
	_, err = s.Run(ctx, run.ID)
	return err
}
