package coverage_test

import (
	"slices"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

const day = 24 * time.Hour

func TestQueue(t *testing.T) {
	now := time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC)
	failedOnce, failedTwice := coverage.TopicDue{Topic: "failed once"}, coverage.TopicDue{Topic: "failed twice", Priority: 9}
	failedOnce.Fail(now)
	failedTwice.Fail(now)
	failedTwice.Fail(now)
	turns := []coverage.TopicDue{
		{Topic: "fresh", Every: 7 * day, Done: now.Add(-day)},
		{Topic: "an hour short", Every: 7 * day, Done: now.Add(-7*day + time.Hour)},
		{Topic: "capped", Priority: 9, Yielded: now.Add(-day)},
		{Topic: "late", Every: 7 * day, Done: now.Add(-10 * day)},
		{Topic: "never", Priority: 1},
		failedOnce, failedTwice,
	}
	var got []string
	for _, turn := range coverage.Queue(turns, now) {
		got = append(got, turn.Topic+": "+turn.Standing(now))
	}
	want := []string{
		"never: due; never run", "failed once: due; its last pass failed", "late: 3d overdue",
		"capped: due; part way through", "failed twice: due; its last pass failed", "an hour short: due",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func paths(scope coverage.Scope) (all []string) {
	for _, e := range scope {
		all = append(all, e.Path)
	}
	return all
}

func TestScopeAndCoverage(t *testing.T) {
	code := snapshot.FromFiles(map[string]string{
		"a.go": "a", "b.go": "b", "empty.go": "", ".env": "x", "logo.png": "x", "old/c.go": "c", "vendor/d.go": "d",
	})
	scope := coverage.ScopeOf(code, topic.Topic{}, []string{"old/**"})
	if got := paths(scope); !slices.Equal(got, []string{"a.go", "b.go"}) {
		t.Fatalf("scope %v", got)
	}
	if got := paths(coverage.ScopeOf(code, topic.Topic{Paths: []string{"vendor/**"}, File: ".saturday/topics/v.md"}, nil)); len(got) != 1 {
		t.Errorf("a repository's topic about vendored code has scope %v", got)
	}

	read := coverage.Coverage{}.Advance(scope, func(string) bool { return true })
	later := coverage.ScopeOf(code.With(snapshot.Change{Path: "b.go", Data: []byte("changed")}), topic.Topic{}, []string{"old/**"})
	if got := paths(read.Unread(later)); !slices.Equal(got, []string{"b.go"}) {
		t.Errorf("unread %v, want the changed file", got)
	}
	if scope.Digest("brief") == later.Digest("brief") || scope.Digest("brief") == scope.Digest("new brief") {
		t.Error("the digest missed a change")
	}
}
