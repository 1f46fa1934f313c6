package schedule

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// Week is how often a laptop's schedule runs.
const Week = 7 * 24 * time.Hour

// Weekly records that this machine now scouts a repository every week, starting with the first slot after now.
func Weekly(ctx context.Context, env flow.Env, order flow.Order) error {
	return env.DB.Update(ctx, func(tx *record.Tx) error {
		repo, err := env.Enrol(ctx, tx, order)
		if err == nil {
			repo.Every, repo.Scheduled = Week, env.Now()
		}
		return err
	})
}

// Unschedule undoes Weekly. It returns how many other repositories are still on a schedule.
func Unschedule(ctx context.Context, env flow.Env, id string) (others int, err error) {
	err = env.DB.Update(ctx, func(tx *record.Tx) error {
		repos, err := record.List[record.Repo](ctx, env.DB, "")
		others = 0
		for _, repo := range repos {
			if repo.ID == id {
				repo.Every = 0
				tx.Put(repo)
			} else if repo.Every > 0 {
				others++
			}
		}
		return err
	})
	return others, err
}
