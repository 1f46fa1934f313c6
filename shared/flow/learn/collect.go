package learn

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	// perCommit keeps a commit of records well inside every store's limits.
	perCommit = 50
	maxPath   = 1_000
)

// Reviews reads the comments on pull requests, and their reverts.
type Reviews interface {
	Comments(ctx context.Context, repo string, number int) ([]codehost.Comment, error)
	// Reverted returns codehost.ErrNotFound for a change that stands.
	Reverted(ctx context.Context, repo string, number int) (codehost.Commit, error)
}

// Collector gathers corrections and cases. Their ids are derived from their origin, so collecting twice adds nothing.
type Collector struct {
	flow.Env
	Mask redact.Masker
	// PeopleKey returns the key that people are hashed with.
	PeopleKey func(context.Context) (string, error)
	// Reviews is nil where builds end in local branches.
	Reviews Reviews
	// PastFixes is set to make cases from the fixes in the history of the repository's checkout too.
	PastFixes bool
}

// Collect stores the corrections and cases found in a repository's answers and pull requests.
func (h Collector) Collect(ctx context.Context, repo string) error {
	findings, err := h.DB.Findings(ctx, repo)
	if err != nil {
		return err
	}
	builds, err := h.DB.Builds(ctx, repo)
	if err != nil {
		return err
	}
	failures := []error{h.answers(ctx, repo, findings), h.cases(ctx, repo, findings, builds)}
	if h.PastFixes {
		failures = append(failures, h.fixCases(ctx, repo))
	}
	for _, b := range builds {
		if h.Reviews != nil && b.Change.Pull != 0 && (b.State.HandedOver() || h.Now().Sub(b.Since) < recurring.Window) {
			failures = append(failures, h.review(ctx, b))
		}
	}
	return errors.Join(failures...)
}

func about(f finding.Finding, source correction.Source, origin ...string) correction.Correction {
	c := correction.Correction{ID: record.NewID(f.Repo, append(origin, string(source))...), Repo: f.Repo, Source: source, Finding: f.ID, About: briefing.Headline(f)}
	if i := slices.IndexFunc(f.Evidence, finding.Evidence.QuotesCode); i >= 0 {
		c.Path = f.Evidence[i].Path
	}
	return c
}

// answers stores the corrections in the owner's answers, and deletes those of answers that were undone.
func (h Collector) answers(ctx context.Context, repo string, findings []*record.Finding) error {
	all, undone := inAnswers(findings)
	if _, err := h.add(ctx, all); err != nil {
		return err
	}
	return deleteStale(ctx, h.DB, repo, func(c *record.Correction) bool { return undone(c.Correction) })
}

// inAnswers returns the corrections in the answers that stand, and a test for one whose answer no longer does.
func inAnswers(findings []*record.Finding) (all []correction.Correction, undone func(correction.Correction) bool) {
	standing := map[string]string{}
	for _, f := range findings {
		standing[f.ID] = ""
		if d := f.Decision; d != nil && (d.Answer == finding.No || d.Answer == finding.Other) && d.Note != "" {
			c := about(f.Finding, correction.Source(d.Answer), f.ID, d.Nonce)
			c.At, c.Text, standing[f.ID] = d.At, d.Note, c.ID
			all = append(all, c)
		}
	}
	return all, func(c correction.Correction) bool {
		id, known := standing[c.Finding]
		return known && id != c.ID && (c.Source == correction.No || c.Source == correction.Other)
	}
}

var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s)```.*?```|`[^`\\n]*`|(^|[\\s(])@[A-Za-z0-9][\\w-]*")
})

// withoutNames removes the people that a text mentions. As on GitHub, an @ in code mentions nobody.
func withoutNames(text string) string {
	return strings.TrimSpace(mention().ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return match[:strings.Index(match, "@")] + "@someone"
	}))
}

// review stores members' comments on a build's pull request, and its revert. Closing it counts only if they left no
// comment.
func (h Collector) review(ctx context.Context, b *record.Build) error {
	comments, err := h.Reviews.Comments(ctx, b.Repo, b.Change.Pull)
	if err != nil {
		return err
	}
	key, err := h.PeopleKey(ctx)
	if err != nil {
		return err
	}
	var all []correction.Correction
	for _, comment := range byMembers(comments) {
		all = append(all, inComment(b.Finding, comment, key))
	}
	if b.State == record.BuildClosed && len(all) == 0 {
		c := about(b.Finding, correction.Closed, b.ID)
		c.At, c.Text = b.Since, "The fix was closed without a merge."
		all = append(all, c)
	}
	if b.State == record.BuildMerged {
		revert, err := h.Reviews.Reverted(ctx, b.Repo, b.Change.Pull)
		if err == nil {
			c := about(b.Finding, correction.Reverted, b.ID)
			c.At, c.Text = h.Now(), reasonIn(revert.Message)
			all = append(all, c)
		} else if !errors.Is(err, codehost.ErrNotFound) {
			return err
		}
	}
	_, err = h.add(ctx, all)
	return err
}

func inComment(subject finding.Finding, comment codehost.Comment, peopleKey string) correction.Correction {
	c := about(subject, correction.Review, comment.ID)
	c.At, c.Person, c.Text, c.Path = comment.At, correction.HashPerson(peopleKey, comment.Author), comment.Body, cmp.Or(comment.Path, c.Path)
	return c
}

// byMembers keeps only the comments of human members, and removes the names that they mention.
func byMembers(comments []codehost.Comment) (kept []codehost.Comment) {
	for _, c := range comments {
		if c.Body = withoutNames(c.Body); c.Member && !c.Bot && c.Body != "" {
			kept = append(kept, c)
		}
	}
	return kept
}

var trailer = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?im)^[a-z-]+-by:.*$`) })

// reasonIn is a commit's message without the lines that name people.
func reasonIn(message string) string {
	return withoutNames(trailer().ReplaceAllString(message, ""))
}

func (h Collector) add(ctx context.Context, all []correction.Correction) (added int, err error) {
	records := make([]*record.Correction, len(all))
	for i, c := range all {
		records[i] = &record.Correction{Correction: c}
	}
	if len(all) == 0 {
		return 0, nil
	}
	return addNew(ctx, h.DB, all[0].Repo, records, func(c *record.Correction) string { return c.ID }, func(c *record.Correction) {
		c.Text, c.Path = escape.Cut(h.Mask.Mask(c.Text), decision.MaxNote), escape.Cut(c.Path, maxPath)
	})
}
