package evidence

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

// checkEarlier checks a quote against the commit that it names, and gives that commit its full id.
func (c Checker) checkEarlier(ctx context.Context, e finding.Evidence) (finding.Evidence, error) {
	var err error
	if e.Path, err = inRepository(e.Path); err != nil {
		return e, err
	}
	if err := checkLongEnough(e.Quote); err != nil {
		return e, err
	}
	if c.History == nil {
		return e, unchecked("no history is at hand to look for commit %s in", e.Commit)
	}
	code, err := c.History.Open(ctx, strings.ToLower(strings.TrimSpace(e.Commit)))
	switch {
	case errors.Is(err, history.ErrUnknownCommit):
		return e, refuted("%q is not the id of a commit that leads to this one", e.Commit)
	case errors.Is(err, history.ErrUnavailable) || errors.Is(err, snapshot.ErrTooLarge):
		return e, unchecked("commit %s cannot be read: %v", e.Commit, err)
	case err != nil:
		return e, err
	}
	defer code.Close()
	e.Commit = code.Commit()
	then, at := Checker{Code: code, Mask: c.Mask}, history.Short(e.Commit)
	text, err := then.quotable(ctx, e.Path)
	if errors.Is(err, snapshot.ErrNotFound) {
		return e, refuted("commit %s has no file %s; name a commit that still had it", at, e.Path)
	} else if err != nil {
		return e, err
	}
	s, ok := then.find(text, e.Quote, e.Line)
	if !ok {
		return e, refuted("the quote is not in %s at commit %s, which must be one that still had it; %s", e.Path, at, then.describeLine(text, e))
	}
	e.Line, e.Quote = s.line(), then.safeQuote(s, e.Quote)
	was, _ := code.Stat(e.Path)
	if now, _ := c.Code.Stat(e.Path); now.ID == was.ID {
		e.Commit = "" // the file has not changed, so this quotes today's code and must follow it
	}
	return e, nil
}

const (
	blameTime    = 30 * time.Second // for all the findings of a run
	blamesAtOnce = 4
	subjectRunes = 100
)

// NameCommits sets Introduced on the kept findings of models, in order, while its time lasts. It cannot fail.
// Code's own findings get none: a link is broken by the commit that removed its target, which blame does not show.
func (c Checker) NameCommits(ctx context.Context, verdicts []finding.Judged) {
	ctx, cancel := context.WithTimeout(ctx, blameTime)
	defer cancel()
	var workers errgroup.Group
	workers.SetLimit(blamesAtOnce)
	for i, j := range verdicts {
		if j.Verdict == finding.Kept && j.Origin != finding.FromCode {
			workers.Go(func() error {
				verdicts[i].Introduced = c.introduced(ctx, j.Evidence)
				return nil
			})
		}
	}
	_ = workers.Wait() // none fails
}

// introduced returns the commit that wrote the first quote of today's code, in evidence that Check has passed.
// It returns the zero value when that cannot be told for any reason, such as a quote that several commits wrote.
func (c Checker) introduced(ctx context.Context, pieces []finding.Evidence) finding.Commit {
	first := slices.IndexFunc(pieces, finding.Evidence.QuotesCode)
	if c.History == nil || first < 0 {
		return finding.Commit{}
	}
	commit, ok := c.soleCommit(ctx, pieces[first])
	if !ok {
		return finding.Commit{}
	}
	// If the quoted line is older than a removed line that is cited too, the removal is the cause.
	for _, e := range pieces {
		if e.Commit == "" {
			continue
		}
		later, err := c.History.Log(ctx, history.Query{Path: pieces[first].Path, Since: e.Commit, Limit: 100})
		if err != nil || !slices.ContainsFunc(later, func(l history.Commit) bool { return l.ID == commit.ID }) {
			return finding.Commit{}
		}
	}
	commit.Message = c.Mask.Mask(commit.Message)
	return finding.Commit{ID: commit.ID, Subject: escape.Cut(escape.Line(commit.Subject()), subjectRunes)}
}

// soleCommit returns the commit that last changed every line of a quote, if there is one.
func (c Checker) soleCommit(ctx context.Context, e finding.Evidence) (history.Commit, bool) {
	runs, err := c.History.Blame(ctx, e.Path)
	last := e.Line + strings.Count(strings.TrimSpace(e.Quote), "\n")
	runs = slices.DeleteFunc(runs, func(r history.Lines) bool { return r.To < e.Line || r.From > last })
	if err != nil || len(runs) == 0 {
		return history.Commit{}, false
	}
	return runs[0].Commit, !slices.ContainsFunc(runs, func(r history.Lines) bool { return r.Commit.ID != runs[0].Commit.ID })
}
