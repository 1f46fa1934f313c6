package decision

import (
	"context"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/stage/decide"
)

// Tracker opens issues. A repository is named by its id, such as github.com/owner/name.
type Tracker interface {
	codehost.Describer
	// Tracks reports whether issues can be opened for a repository. It makes no request.
	Tracks(repo string) bool
	// FindIssue returns the address of the issue opened since a time whose body starts with marker, or "".
	FindIssue(ctx context.Context, repo, marker string, since time.Time) (url string, err error)
	OpenIssue(ctx context.Context, repo, title, body string) (url string, err error)
}

func queueIssue(d flow.Env, tx *record.Tx, f *record.Finding) {
	f.Outcome = "An issue is being opened."
	tx.Put(record.NewEffect(record.OpenIssue, f.Repo, f.ID, d.Now()))
}

// Issues returns the handler that opens one issue for a finding.
func Issues(d flow.Env, tracker Tracker) flow.EffectHandler {
	return flow.EffectHandler{Layer: switches.Approval, Limit: time.Minute, Do: func(ctx context.Context, e *record.Effect) (flow.Result, error) {
		url, err := openIssue(ctx, d, tracker, e)
		heading, outcome := "An issue was opened", "An issue was opened."
		if flow.Permanent(err) {
			heading, outcome = "No issue could be opened", "The issue could not be opened, so your answer is kept on this finding: "+err.Error()
		} else if err != nil {
			return nil, err
		}
		return func(ctx context.Context, tx *record.Tx) error {
			f, err := record.Get[record.Finding](ctx, d.DB, e.Subject)
			if err != nil {
				return err
			}
			f.Outcome, f.URL = outcome, url
			tx.Put(f)
			if f.Decision.Answer == finding.Yes {
				notifyOutcome(d, tx, f, "", heading)
			}
			return nil
		}, nil
	}}
}

func openIssue(ctx context.Context, d flow.Env, tracker Tracker, e *record.Effect) (url string, err error) {
	f, err := record.Get[record.Finding](ctx, d.DB, e.Subject)
	if err != nil {
		return "", err
	}
	if !e.UnknownSince.IsZero() {
		// Look an hour further back, in case GitHub's clock differs from ours.
		if url, err = tracker.FindIssue(ctx, f.Repo, decide.Marker(f.ID), e.UnknownSince.Add(-time.Hour)); url != "" || err != nil {
			return url, err
		}
	}
	title, body := decide.Issue(f.Finding, flow.ShortCommit(f.Commit), f.Decision.Note)
	if f.Sensitive() && !f.Decision.Disclose {
		public, err := codehost.IsPublic(ctx, tracker, f.Repo)
		if err != nil {
			return "", err
		}
		if public {
			title, body = decide.WithheldIssue(f.ID)
		}
	}
	return tracker.OpenIssue(ctx, f.Repo, title, body)
}
