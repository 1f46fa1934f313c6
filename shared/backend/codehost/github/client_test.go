package github_test

import (
	"context"
	"errors"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/flow/decision"
)

var _ decision.Tracker = (*github.Client)(nil)

type files = map[string]string

// rig is the real client before the stand-in, on a clock that moves only when someone sleeps.
type rig struct {
	*github.Client
	options github.Options
	hub     *codehosttest.Server
	repo    *codehosttest.Repo
	start   time.Time
	elapsed atomic.Int64
}

func newRig(t *testing.T, code files) *rig {
	t.Parallel()
	r := &rig{hub: codehosttest.Serve(t), start: time.Date(2026, 3, 7, 6, 0, 0, 0, time.UTC)}
	r.hub.Configure(func(c *codehosttest.Config) { c.Now = r.now })
	r.repo = r.hub.Add("acme/shop", code)
	r.options = github.Options{
		HTTP: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, APIURL: r.hub.URL, Token: r.hub.Tokens, Now: r.now,
		Sleep: func(_ context.Context, d time.Duration) error { r.pass(d); return nil },
	}
	r.Client = github.New(r.options)
	return r
}

func readme() files { return files{"README.md": "# Shop\n"} }

func (r *rig) pass(d time.Duration) { r.elapsed.Add(int64(d)) }
func (r *rig) slept() time.Duration { return time.Duration(r.elapsed.Load()) }
func (r *rig) now() time.Time       { return r.start.Add(r.slept()) }

// result lets a test write must(call()).ok(t).
type result[T any] struct {
	value T
	err   error
}

func must[T any](value T, err error) result[T] { return result[T]{value, err} }

func (r result[T]) ok(t *testing.T) T {
	t.Helper()
	if r.err != nil {
		t.Fatal(r.err)
	}
	return r.value
}

// fails demands a *codehost.Error that holds all the words.
func (r result[T]) fails(t *testing.T, words ...string) codehost.Error {
	t.Helper()
	failure, ok := errors.AsType[*codehost.Error](r.err)
	if !ok {
		t.Fatalf("got %+v and the error %v, want a *codehost.Error", r.value, r.err)
	}
	for _, word := range words {
		if !strings.Contains(r.err.Error(), word) {
			t.Errorf("%q lacks %q", r.err, word)
		}
	}
	equal(t, failure.Permanent(), failure.Final)
	return *failure
}

func (r result[T]) is(t *testing.T, want error) {
	t.Helper()
	if !errors.Is(r.err, want) {
		t.Errorf("got the error %v, want %v", r.err, want)
	}
}

func done(err error) result[struct{}] { return result[struct{}]{err: err} }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestTracks(t *testing.T) {
	token := func(context.Context, string) (string, error) { return "", errors.New("not to be called") }
	for _, c := range []struct {
		api, repo string
		want      bool
	}{
		{"", "github.com/acme/shop", true},
		{"", "github.com/acme/.github", true},
		{"", "gitlab.com/acme/shop", false},
		{"", "/home/me/shop/.git", false},
		{"", "acme/shop", false},
		{"", "github.com/acme/..", false},
		{"", "github.com/acme/shop/issues", false},
		{"https://git.example.com/api/v3", "git.example.com/acme/shop", true},
		{"https://git.example.com/api/v3/", "github.com/acme/shop", false},
		{"https://api.acme.ghe.com", "acme.ghe.com/acme/shop", true},
	} {
		if got := github.New(github.Options{APIURL: c.api, Token: token}).Tracks(c.repo); got != c.want {
			t.Errorf("%q tracks %q: %v", c.api, c.repo, got)
		}
	}
	equal(t, github.New(github.Options{}).Tracks("github.com/acme/shop"), false)
}

func TestRateLimits(t *testing.T) {
	reset := func(at string) files { return files{"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": at} }
	for name, c := range map[string]struct {
		fault        codehosttest.Fault
		slept, retry time.Duration // retry counts from the start; 0 if the call goes through
	}{
		"retry-after":          {codehosttest.Fault{Status: 403, Header: files{"Retry-After": "7"}}, 7 * time.Second, 0},
		"spent until soon":     {codehosttest.Fault{Status: 403, Header: reset("1772863230")}, 31 * time.Second, 0},
		"spent for long":       {codehosttest.Fault{Status: 429, Header: reset("1772866800")}, 0, time.Hour + time.Second},
		"bare 429, twice":      {codehosttest.Fault{Status: 429, Times: 2}, 3 * time.Minute, 0},
		"told only in words":   {codehosttest.Fault{Status: 403, Message: "You have exceeded a secondary rate limit"}, time.Minute, 0},
		"a limit with no end":  {codehosttest.Fault{Status: 429, Times: 99, Header: files{"Retry-After": "5"}}, 10 * time.Second, 15 * time.Second},
		"the last call is let": {codehosttest.Fault{Header: reset("9999999999")}, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, readme())
			r.hub.Fail(c.fault)
			head := must(r.Head(t.Context(), r.repo.ID))
			equal(t, r.slept(), c.slept)
			if c.retry == 0 {
				equal(t, head.ok(t), r.repo.Head(""))
				return
			}
			failure := head.fails(t, "rate limit", "try again after")
			equal(t, failure.RetryAt, r.start.Add(c.retry))
			equal(t, failure.Final, false)
		})
	}
}

func TestAWriteIsSentAgainAfterALimitOnlyIfTheWaitFits(t *testing.T) {
	r := newRig(t, nil)
	r.hub.RateLimit(2, time.Minute)
	short, stop := context.WithTimeout(t.Context(), 30*time.Second)
	defer stop()
	failure := must(r.OpenIssue(short, r.repo.ID, "Title", "Body")).fails(t, "06:01:00 UTC")
	equal(t, failure.Unknown, false)
	equal(t, r.slept(), 0)

	url := must(r.OpenIssue(t.Context(), r.repo.ID, "Title", "Body")).ok(t)
	equal(t, r.repo.Issues(), []codehosttest.Issue{{Number: 1, Title: "Title", Body: "Body", URL: url}})
}

func TestFailuresSayWhatToDo(t *testing.T) {
	for _, c := range []struct {
		status         int
		words          string
		final, unknown bool
	}{
		{401, "replace it", true, false},
		{403, "check the permissions", true, false},
		{422, "422", true, false},
		{502, "try again later", false, true},
		{codehosttest.Drop, "missing or cut short", false, true},
	} {
		t.Run(c.words, func(t *testing.T) {
			r := newRig(t, nil)
			r.hub.Fail(codehosttest.Fault{Status: c.status, Message: "no\x1b[2J\nway"})
			failure := must(r.OpenIssue(t.Context(), r.repo.ID, "Title", "")).fails(t, "could not open an issue in acme/shop", c.words)
			equal(t, []bool{failure.Final, failure.Unknown}, []bool{c.final, c.unknown})
			equal(t, len(r.hub.Requests()), 1)
			if strings.ContainsAny(failure.Message, "\x1b\n") || strings.Contains(failure.Message, r.hub.Token) {
				t.Errorf("unsafe to show: %q", failure.Message)
			}
		})
	}
}

func TestBadOptions(t *testing.T) {
	r := newRig(t, readme())
	head := func(change func(*github.Options)) result[string] {
		o := r.options
		change(&o)
		return must(github.New(o).Head(t.Context(), r.repo.ID))
	}
	head(func(o *github.Options) { o.Token = nil }).fails(t, "no GitHub token")
	head(func(o *github.Options) { o.APIURL = "no address" }).fails(t, "not a URL")
	equal(t, len(r.hub.Requests()), 0)
	head(func(o *github.Options) {
		o.Token = func(context.Context, string) (string, error) { return r.hub.Token + "\r\n", nil }
	}).ok(t)
}

func TestAHiddenRepositoryProvesNothingAbsent(t *testing.T) {
	r := newRig(t, readme())
	hidden := must(r.HasWorkflow(t.Context(), "github.com/acme/other", "build.yml"))
	hidden.is(t, codehost.ErrNoAccess)
	equal(t, errors.Is(hidden.fails(t, "check the name").Cause, codehost.ErrNotFound), false)
	must(r.BranchHead(t.Context(), r.repo.ID, "nope")).is(t, codehost.ErrNotFound)
}

func TestWritesTakeTurns(t *testing.T) {
	r := newRig(t, nil)
	var inside atomic.Int32
	r.hub.Fail(codehosttest.Fault{Times: 8, First: func() {
		if inside.Add(1) > 1 {
			t.Error("two writes overlapped")
		}
		time.Sleep(2 * time.Millisecond)
		inside.Add(-1)
	}})
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() { _, _ = r.OpenIssue(t.Context(), r.repo.ID, "Title", "") })
	}
	writers.Wait()
	equal(t, len(r.repo.Issues()), 8)
}
