package scout

import (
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
func (s Scout) addBacklog(run *record.Run, repo *record.Repo, stored []*record.Finding, told *briefing.Briefing) {
	if len(repo.Unshown) == 0 || run.Digests || !run.Aim.IsZero() {
		return
	}
	answered := slices.ContainsFunc(stored, func(f *record.Finding) bool { return f.Decision != nil && !f.Decision.At.Before(repo.Asked) })
	if !answered && s.Now().Sub(repo.Asked) < backlogWait {
		return
	}
	calls := told.Calls()
	for _, f := range stored {
		if f.State == finding.Waiting && f.Recheck == "" && slices.Contains(repo.Unshown, f.ID) && !finding.Has(calls, f.ID) {
			told.MovedUp = append(told.MovedUp, f.Finding)
		}
	}
	offered := told.Offer(s.Caps.Lower(repo.Caps).Buttons).IDs()
	told.MovedUp = slices.DeleteFunc(told.MovedUp, func(f finding.Finding) bool { return !slices.Contains(offered, f.ID) })
}

// unshown lists the waiting findings that never had buttons, after an email that offered some.
func unshown(repo *record.Repo, stored []*record.Finding, told briefing.Briefing, offered []string) (ids []string) {
	for _, f := range stored {
		owed := f.Run == told.Run || finding.Has(told.Unmailed, f.ID) || slices.Contains(repo.Unshown, f.ID)
		if f.State == finding.Waiting && owed && !slices.Contains(offered, f.ID) && len(ids) < maxUnshown {
			ids = append(ids, f.ID)
		}
	}
	return ids
}
