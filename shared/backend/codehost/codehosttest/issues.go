package codehosttest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"
)

// Issue is an issue that was opened.
type Issue struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	URL    string `json:"html_url"`
}

// thread is an issue or a pull request: they share their numbers, and the list of issues holds both.
type thread struct {
	Issue
	State   string    `json:"state"`
	Updated time.Time `json:"updated_at"`
	Pull    *pull     `json:"pull_request,omitempty"`
}

// Issues returns the issues, oldest first.
func (r *Repo) Issues() []Issue {
	defer r.hub.lock()()
	var issues []Issue
	for _, t := range r.threads {
		if t.Pull == nil {
			issues = append(issues, t.Issue)
		}
	}
	return issues
}

// OpenIssue opens an issue as a person would.
func (r *Repo) OpenIssue(title, body string) Issue {
	defer r.hub.lock()()
	return r.newThread("issues", title, body).Issue
}

func (r *Repo) newThread(kind, title, body string) *thread {
	number := len(r.threads) + 1
	t := &thread{Issue: Issue{number, title, body, fmt.Sprintf("https://%s/%s/%d", r.ID, kind, number)}, State: "open", Updated: r.hub.now()}
	r.threads = append(r.threads, t)
	return t
}

func acceptable(title, body string) bool {
	return title != "" && utf8.RuneCountInString(title) <= 256 && utf8.RuneCountInString(body) <= 65_536
}

func (r *Repo) createIssue(c call) reply {
	ask, ok := decode[Issue](c)
	switch {
	case r.settings.IssuesOff:
		return problem(http.StatusGone, "Issues has been disabled in this repository.")
	case !ok || !acceptable(ask.Title, ask.Body):
		return invalid("Validation Failed")
	}
	return created(r.newThread("issues", ask.Title, ask.Body))
}

func (r *Repo) listIssues(c call) reply {
	since, _ := time.Parse(time.RFC3339, c.query("since"))
	return found(page(c, where(r.listed(c), func(t *thread) bool { return !t.Updated.Before(since) })))
}

// listed returns the threads in the state and the order that were asked for.
func (r *Repo) listed(c call) []*thread {
	state := cmp.Or(c.query("state"), "open")
	threads := where(r.threads, func(t *thread) bool { return state == "all" || state == t.State })
	if c.query("sort") == "updated" {
		slices.SortStableFunc(threads, func(a, b *thread) int { return a.Updated.Compare(b.Updated) })
	}
	if c.query("direction") == "asc" {
		return threads
	}
	return reversed(threads)
}
