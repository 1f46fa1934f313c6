package cloud

import (
	"html"
	"net/url"
	"regexp"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/switches"
)

// dashboard is the owner's phone, with the dashboard link of an email.
type dashboard struct {
	t     *testing.T
	phone *rig.Browser
	link  string
}

func dashboardOf(t *testing.T, w *rig.World) dashboard {
	return dashboard{t, w.Browser(), w.Link(w.Resend.Sent()[0], "Dashboard")}
}

func (d dashboard) inbox() rig.Page { return d.phone.Open(d.link) }

// find returns the first group of a pattern's first match in a page.
func (d dashboard) find(page rig.Page, pattern string) string {
	d.t.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(page.Text)
	if found == nil {
		d.t.Fatalf("nothing matches %s in:\n%s", pattern, page.Text)
	}
	return html.UnescapeString(found[1])
}

// follow opens the first link whose text or label starts with some words.
func (d dashboard) follow(page rig.Page, words string) rig.Page {
	d.t.Helper()
	base, _ := url.Parse(page.URL)
	target, err := base.Parse(d.find(page, `href="([^"]*)"(?:[^>]*>| aria-label=")`+regexp.QuoteMeta(words)))
	if err != nil {
		d.t.Fatal(err)
	}
	return d.phone.Open(target.String())
}

func (d dashboard) turn(name switches.Name, on bool) {
	d.t.Helper()
	word := switches.Word(on)
	page := d.follow(d.follow(d.inbox(), "Controls"), "Turn "+word+" "+string(name))
	says(d.t, d.phone.Submit(page, passphrase()).Text, "The "+string(name)+" switch is "+word)
}

// selectYes ticks the first finding in the inbox, and presses Yes.
func (d dashboard) selectYes() rig.Page {
	d.t.Helper()
	return d.phone.Open(d.link + "?page=answer&answer=yes&pick=" + d.find(d.inbox(), `name="pick" value="([^"]*)"`))
}

func (d dashboard) latestBuild() string {
	d.t.Helper()
	return d.follow(d.follow(d.inbox(), "Activity"), flawTitle).Text
}

// pullRequestsOnThePages builds one finding twice: with merging off and a pull request that is closed, then with it on.
func pullRequestsOnThePages(t *testing.T, r *rig.Rig) {
	w, repo := fitted(t, r, nil)
	w.Tick()
	d := dashboardOf(t, w)
	build := func(confirm rig.Page) {
		says(t, d.phone.Submit(confirm, passphrase()).Text, "Your Yes is recorded", "1 build is queued or under way")
		w.Settle()
		succeeds(t)(w.RunJob(repo, latest(repo.Dispatches()), false))
		w.Settle()
	}
	later := func(wait time.Duration) {
		w.Age(wait)
		w.Publish()
		w.Publish()
	}

	merging := d.selectYes()
	says(t, merging.Text, "opens a pull request, and merges it")
	d.turn(switches.Merge, false)
	changed := d.phone.Submit(merging, passphrase())
	says(t, changed.Text, "has changed", "only you will merge")
	build(changed)
	pull := one(t, "pull request", repo.PullRequests())
	repo.Check(pull.Head, "test", "success")
	later(5 * time.Minute)
	says(t, d.follow(d.inbox(), "See the change").Text, "A pull request waits for you", pull.URL, `class="added">&#43;`+"\t"+mended, "6 of 6 audits agreed")

	repo.Close(pull.Number)
	later(2 * time.Hour)
	says(t, d.latestBuild(), "Closed without a merge", "waits for an answer again")

	d.turn(switches.Merge, true)
	build(d.selectYes())
	says(t, d.latestBuild(), "Waiting for checks")
	repo.Check(latest(repo.PullRequests()).Head, "test", "success")
	later(5 * time.Minute)
	says(t, d.latestBuild(), "Done and merged")
	says(t, d.inbox().Text, "Nothing needs your call")
}
