package flow

import (
	"context"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
)

// TopicYield is what a topic has cost in one repository, and what came of it.
type TopicYield struct {
	// Scouts is the whole cost of the runs that studied the topic, and Builds that of the fixes for its findings.
	Scouts money.Amount `json:"scouts_spent"`
	Builds money.Amount `json:"builds_spent"`
	Found  int          `json:"found"`
	// Answered counts the findings that the owner judged, and Yes those that they accepted, even if the build then failed.
	Answered int `json:"answered"`
	Yes      int `json:"yes"`
	Shipped  int `json:"shipped"`
}

// Spent is the cost of scouts and builds together.
func (y TopicYield) Spent() money.Amount { return y.Scouts + y.Builds }

// TopicYields sums up all the runs, findings and builds of a repository by topic. With no repository it sums up every one.
func (d Env) TopicYields(ctx context.Context, repo string) (map[string]*TopicYield, error) {
	runs, err := d.DB.Runs(ctx, repo)
	if err != nil {
		return nil, err
	}
	builds, err := d.DB.Builds(ctx, repo)
	if err != nil {
		return nil, err
	}
	findings, err := d.DB.Findings(ctx, repo)
	yields := map[string]*TopicYield{}
	of := func(topic string) *TopicYield {
		if yields[topic] == nil {
			yields[topic] = &TopicYield{}
		}
		return yields[topic]
	}
	for _, run := range runs {
		if run.Step == record.Ended && run.Spent > 0 {
			of(run.Topic).Scouts += run.Spent
		}
	}
	for _, b := range builds {
		of(b.Finding.Topic).Builds += b.Settled
	}
	for _, f := range findings {
		of(f.Topic).count(f)
	}
	return yields, err
}

func (y *TopicYield) count(f *record.Finding) {
	y.Found++
	if f.State == finding.Shipped {
		y.Shipped++
	}
	if f.CurrentAnswer() != "" {
		y.Answered++
	}
	if f.CurrentAnswer() == finding.Yes {
		y.Yes++
	}
}
