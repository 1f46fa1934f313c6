package coverage_test

import (
	"fmt"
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
	scope, leftOut := coverage.ScopeOf(code, topic.Topic{}, []string{"old/**"})
	if got := paths(scope); !slices.Equal(got, []string{"a.go", "b.go"}) {
		t.Fatalf("scope %v", got)
	}
	if got := fmt.Sprint(leftOut); got != "[{.env may hold secrets} {logo.png an image, a font or an archive} {vendor/d.go vendored code}]" {
		t.Errorf("left out: %s", got)
	}
	if got, _ := coverage.ScopeOf(code, topic.Topic{Paths: []string{"vendor/**"}, File: ".saturday/topics/v.md"}, nil); len(got) != 1 {
		t.Errorf("a repository's topic about vendored code has scope %v", got)
	}

	read := coverage.Whole(scope)
	later, _ := coverage.ScopeOf(code.With(snapshot.Change{Path: "b.go", Data: []byte("changed")}), topic.Topic{}, []string{"old/**"})
	if got := paths(read.Unread(later)); !slices.Equal(got, []string{"b.go"}) {
		t.Errorf("unread %v, want the changed file", got)
	}
}

func TestAFileIsCoveredOnceEveryLineHasBeenShown(t *testing.T) {
	code := snapshot.FromFiles(map[string]string{"a.go": "1\n2\n3\n4\n5\n"})
	file := code.Entries()[0]
	read := coverage.Coverage{"gone.go": {ID: "1"}}.With(code, []coverage.Read{{Path: "a.go", From: 2, To: 3, Lines: 5}})
	if got := fmt.Sprint(read.Left(file), read.Deleted(code)); read.Covers(file) || got != "[1-1 4-5] [gone.go]" {
		t.Errorf("after two lines: %s", got)
	}
	read = read.With(code, []coverage.Read{{Path: "a.go", From: 4, To: 5, Lines: 5}, {Path: "a.go", From: 1, To: 1, Lines: 5}, {Path: "gone.go"}})
	if !read.Covers(file) || len(read.Deleted(code)) > 0 {
		t.Errorf("after all: %v", read)
	}
}

func TestTopicsThatNeverRanStartWithCorrectnessAndSecurity(t *testing.T) {
	var names []string
	for _, due := range coverage.Order([]coverage.TopicDue{{Topic: "billing"}, {Topic: "security"}, {Topic: "correctness"}, {Topic: "own", Priority: 1}}) {
		names = append(names, due.Topic)
	}
	if want := []string{"own", "correctness", "security", "billing"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}
