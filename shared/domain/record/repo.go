package record

import (
	"context"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/money"
)

// Repo is a watched repository.
type Repo struct {
	Meta
	ID   string `json:"id"` // the normalised origin, else the git directory
	Name string `json:"name"`
	// Dir is the checkout that was last scouted, on a laptop.
	Dir string `json:"dir,omitempty"`
	// Branch is set by a caller that wants one branch of the checkout, whichever is checked out. It is not stored.
	Branch string `json:"-"`
	// Every is how often a schedule runs it. It is zero for one that is only scouted by hand.
	Every time.Duration `json:"every,omitempty"`
	Added time.Time     `json:"added"`

	// Active is the run under way. A repository has one at a time.
	Active string `json:"active,omitempty"`
	// Slot is when the latest run was ordered, and Finished when the latest one ended with a briefing.
	Slot     time.Time `json:"slot,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// Briefed is when the latest briefing that needed the owner was sent.
	Briefed time.Time `json:"briefed,omitzero"`
	// Asked is when the latest email with findings was sent, not counting digests.
	Asked time.Time `json:"asked,omitzero"`
	// Unshown are the ids of the findings that no email has had room to give buttons.
	Unshown []string `json:"unshown,omitempty"`
	// Scheduled is the latest slot of the schedule that it took. A run ordered by hand does not move it.
	Scheduled time.Time `json:"scheduled,omitzero"`
	// Costs is what its latest scouts cost, oldest first.
	Costs []money.Amount `json:"costs,omitempty"`

	// Protected, Caps and Voice are copied from its configuration by each run, for pages that have no time to fetch the
	// code.
	Protected []string        `json:"protected,omitempty"`
	Caps      repoconfig.Caps `json:"caps,omitzero"`
	Voice     voice.Overlay   `json:"voice,omitzero"`
	// AutoShip is how many fixes may ship unasked in a week. It is zero unless the repository turned that on.
	AutoShip int `json:"auto_ship,omitempty"`

	Topics []coverage.TopicDue `json:"topics,omitempty"`
	// Question is how far the latest one-off question has come.
	Question coverage.TopicDue `json:"question,omitzero"`
	// Unheard is the key of the claims that await a second pass.
	Unheard string `json:"unheard,omitempty"`
	// Doubted identifies the latest doubtful references of drift that went to a second pass, so that each is paid for once.
	Doubted []string `json:"doubted,omitempty"`
	// Reviewed is how far the review of recent changes has come.
	Reviewed Review `json:"reviewed,omitzero"`
	// HarnessLinted is when a run last checked its harness for gaps.
	HarnessLinted time.Time `json:"censused,omitzero"`
	// Told says when the owner was last told of each cause of an incomplete run.
	Told map[string]time.Time `json:"told,omitempty"`
	// Recovered is Told for the causes of the past week that the latest run did not meet.
	Recovered map[string]time.Time `json:"recovered,omitempty"`
}

// Review is the state of the code whose changes have all been reviewed.
type Review struct {
	Commit string `json:"commit"`
	// Coverage is the key of the stored coverage, which is ahead of Commit after a review that was cut short.
	Coverage string `json:"coverage"`
}

func (*Repo) partition() string { return "repo" }
func (r *Repo) key() string     { return Tag(r.ID) }

// Repo reads a repository by its id.
func (db *DB) Repo(ctx context.Context, id string) (*Repo, error) { return Get[Repo](ctx, db, Tag(id)) }

// LastActive is when it was last scouted, or else put on its schedule.
func (r *Repo) LastActive() time.Time {
	return slices.MaxFunc([]time.Time{r.Finished, r.Scheduled, r.Added}, time.Time.Compare)
}

// Late is how long ago its schedule should have scouted it. It is zero or less if none should have.
func (r *Repo) Late(now time.Time) time.Duration {
	if r.Every == 0 {
		return 0
	}
	return now.Sub(r.LastActive()) - r.Every
}
