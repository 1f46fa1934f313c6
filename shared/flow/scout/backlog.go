package scout

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

const (
	// backlogWait is a little under a week, so that a weekly run that starts early still counts.
	backlogWait = 6 * 24 * time.Hour
	// maxUnshown keeps the repository's record small. The rest are in the inbox.
	maxUnshown = 2_000
)

// addBacklog moves up the best of the findings that never had buttons, as far as they win a place in the email.
// It does so once the owner has answered something since the last email, or a week after it.
func (s Scout) addBacklog(ctx context.Context, run *record.Run, repo *record.Repo, told *briefing.Briefing) error {
	if len(repo.Unshown) == 0 || run.Digests || !run.Aim.IsZero() {
		return nil
	}
	all, err := s.DB.Findings(ctx, repo.ID)
	if err != nil {
		return err
	}
	answered := slices.ContainsFunc(all, func(f *record.Finding) bool { return f.Decision != nil && !f.Decision.At.Before(repo.Asked) })
	if !answered && s.Now().Sub(repo.Asked) < backlogWait {
		return nil
	}
	calls := told.Calls()
	for _, f := range all {
		if f.State == finding.Waiting && f.Recheck == "" && slices.Contains(repo.Unshown, f.ID) && !holds(calls, f.ID) {
			told.MovedUp = append(told.MovedUp, f.Finding)
		}
	}
	placed := told.Featured()
	placed = placed[:min(len(placed), s.Caps.Lower(repo.Caps).Buttons)]
	for _, bundle := range told.Bundles(placed) {
		placed = append(placed, bundle.Findings...)
	}
	told.MovedUp = slices.DeleteFunc(told.MovedUp, func(f finding.Finding) bool { return !holds(placed, f.ID) })
	return nil
}

// noteUnshown updates the repository's list of waiting findings that never had buttons, after an email that offered some.
func (s Scout) noteUnshown(ctx context.Context, repo *record.Repo, told briefing.Briefing, offered []string) error {
	waiting, err := s.DB.Findings(ctx, repo.ID, finding.Waiting)
	if err != nil {
		return err
	}
	var unshown []string
	for _, f := range waiting {
		isNew := f.Run == told.Run || holds(told.Unmailed, f.ID)
		if (isNew || slices.Contains(repo.Unshown, f.ID)) && !slices.Contains(offered, f.ID) && len(unshown) < maxUnshown {
			unshown = append(unshown, f.ID)
		}
	}
	repo.Unshown = unshown
	return nil
}

func holds(findings []finding.Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.ID == id })
}
