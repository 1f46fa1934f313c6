package flow_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const aDay = 24 * time.Hour

// newswire is a source that a test writes to.
type newswire struct {
	source.Fetched
	down  error
	reads int
}

func (n *newswire) Gather(context.Context, source.Subject) (source.Fetched, error) {
	n.reads++
	return n.Fetched, n.down
}

func (n *newswire) Names(string) []string { return []string{"news"} }

func (n *newswire) Open(context.Context, string, string) (source.Source, error) { return n, nil }

func (n *newswire) publish(key, text string) {
	n.Items = append(n.Items, source.Item{Key: key, Text: text})
}

// withNews is the shop with a topic, field, that reads one source.
func withNews(t *testing.T, frontMatter string) (*rig, *newswire) {
	files := shop()
	files[".saturday/topics/field.md"] = "---\nsources: [news]\n" + frontMatter + "---\nWhat has happened to our driver?\n"
	news := &newswire{}
	news.publish("1", "In driver 2.4.1, Close reports failed writes.")
	return newRig(t, files), news
}

// consulting makes one run, or takes the unfinished one further.
func (r *rig) consulting(news *newswire, order flow.Order) briefing.Briefing {
	r.Helper()
	r.requests = nil
	r.wait(time.Second)
	steps := r.steps()
	steps.Sources = news
	return must(steps.Run(r.Context(), must(r.Start(r.Context(), order)).ID))
}

func closeAdvised() claim {
	c := closeIgnored()
	return c.citing(c.Evidence[0], finding.Evidence{Source: "news:1", Quote: "Close reports failed writes"})
}

func TestATopicRunsAgainOnlyWhenItsSourcesChange(t *testing.T) {
	r, news := withNews(t, "")
	r.researcher = reports("store.go")
	r.consulting(news, r.order("field"))
	news.publish("2", "Driver 2.5.0 is out.")
	r.want(r.consulting(news, r.order("field")), briefing.Quiet, 0)
	r.contains(shown(r.requests[0]), "Driver 2.5.0 is out.")

	news.Items = news.Items[1:] // an entry that drops off the end is no news
	if r.want(r.consulting(news, r.order("field")), briefing.Quiet, 0); len(r.requests) > 0 {
		t.Errorf("%d model calls, with nothing new", len(r.requests))
	}
}

func TestASourceThatIsDownIsNamedOnce(t *testing.T) {
	r, news := withNews(t, "")
	r.researcher = reports("store.go")
	r.consulting(news, r.order("field"))
	r.wait(week)
	news.Fetched, news.down = source.Fetched{}, errors.New("it answered 503")
	for range 2 {
		r.want(r.consulting(news, r.order("field")), briefing.Incomplete, 1)
	}
	r.contains(r.resend.Sent()[0].Text, "The source news could not be read")
	if !r.turn("field").Due(r.Now()) {
		t.Error("the topic counts as done")
	}
}

func TestAResumedRunChecksQuotesAgainstWhatItStored(t *testing.T) {
	r, news := withNews(t, "")
	script := reports("store.go", closeAdvised())
	r.researcher = func(request model.Request) modeltest.Turn {
		if turnOf(request) == 0 {
			_ = r.Switches.Set(r.Context(), switches.Research, false)
		}
		return script(request)
	}
	r.want(r.consulting(news, r.order("field")), briefing.Paused, 0)
	news.Items = nil
	_ = r.Switches.Set(r.Context(), switches.Research, true)
	r.want(r.consulting(news, r.order("field")), briefing.Briefed, 1, finding.Kept)
	r.contains(shown(r.requests[len(r.requests)-1]), "In driver 2.4.1") // the second pass
	if news.reads != 1 {
		t.Errorf("the source was read %d times", news.reads)
	}
}

func TestWebSearchesAreCountedPerRunAndSeeNoCode(t *testing.T) {
	r, news := withNews(t, "")
	news.Fetched = source.Fetched{Searches: 3}
	cited := closeAdvised()
	cited.Evidence[1].Source = "news:https://example.com/driver"
	script := reports("store.go", cited)
	var allowed []int
	r.researcher = func(request model.Request) modeltest.Turn {
		if request.WebSearches == 0 {
			return script(request)
		}
		if allowed = append(allowed, request.WebSearches); len(request.Tools) > 0 || strings.Contains(shown(request), "store.go") {
			t.Errorf("the searcher can see the repository:\n%s", shown(request))
		}
		return modeltest.Turn{
			Text: "Still looking.", Stop: model.Paused, Usage: &model.Usage{Searches: min(2, request.WebSearches)},
			Citations: []model.Citation{{URL: "https://example.com/driver", Text: "Close reports failed writes"}},
		}
	}
	if r.want(r.consulting(news, r.order("field")), briefing.Briefed, 1, finding.Kept); !slices.Equal(allowed, []int{3, 1}) {
		t.Errorf("the calls were allowed %v searches", allowed)
	}
}

func TestAWebSearchWaitsForABusyProviderOrIsNamedAsDown(t *testing.T) {
	for refusals, want := range map[int]briefing.Status{1: briefing.Quiet, 100: briefing.Incomplete} {
		t.Run(string(want), func(t *testing.T) {
			r, news := withNews(t, "")
			news.Fetched = source.Fetched{Searches: 1}
			asked := 0
			r.researcher = func(request model.Request) modeltest.Turn {
				if request.WebSearches == 0 {
					return reports("store.go")(request)
				}
				if asked++; asked <= refusals {
					return modeltest.Turn{Status: http.StatusTooManyRequests}
				}
				return modeltest.Turn{Text: "No news.", Usage: &model.Usage{Searches: 1}}
			}
			steps := r.steps()
			steps.Sources, steps.MaxBusyRetries = news, 2
			steps.Sleep = func(_ context.Context, until time.Time) error { r.wait(until.Sub(r.Now())); return nil }
			told := must(steps.Run(t.Context(), must(r.Start(t.Context(), r.order("field"))).ID))
			if told.Status != want || asked != min(refusals, 2)+1 {
				t.Errorf("the run is %s, after %d tries at the search", told.Status, asked)
			}
		})
	}
}

func item(text, id, quote string) model.Call {
	return modeltest.Call("add_item", briefing.Item{Text: text, Cites: []finding.Evidence{{Source: id, Quote: quote}}})
}

// digests adds the items to a brief, and finds nothing in an audit.
func digests(items ...model.Call) modeltest.Script {
	return func(request model.Request) modeltest.Turn {
		switch {
		case !slices.ContainsFunc(request.Tools, func(tool model.Tool) bool { return tool.Name == "add_item" }):
			return reports("store.go")(request)
		case turnOf(request) == 0:
			return calls(items...)
		}
		return calls(model.Call{Name: "finish", Arguments: "{}"})
	}
}

func TestADigestTellsOnlyWhatIsNewAndCited(t *testing.T) {
	r, news := withNews(t, "digest: true\nevery: 1d\n")
	first := item("Driver 2.4.1 reports failed writes on Close.", "news:1", "In driver 2.4.1, Close reports failed writes")
	r.researcher = digests(first, item("The driver is abandoned.", "news:1", "no longer maintained"), item("Driver 3.0.0 is coming.", "news:1", "In driver"))
	told := r.consulting(news, r.order(""))
	r.want(told, briefing.Briefed, 1)
	r.contains(r.resend.Sent()[0].Subject, "Driver 2.4.1 reports failed writes on Close.")
	r.contains(told.Summary, "Driver 2.4.1 reports")
	if !slices.ContainsFunc(r.requests, func(q model.Request) bool {
		return strings.Contains(q.Messages[0].Text, "<manifest path=\"go.mod\">\nmodule shop")
	}) {
		t.Error("the digest was not shown the manifest")
	}
	r.contains(told.Markdown(), "does not appear in anything that it cites")
	if len(told.Sections[0].Items) != 1 || r.turn("correctness").Done.IsZero() {
		t.Fatalf("an item that does not hold was told, or the audit lost its turn:\n%s", told.Markdown())
	}

	between := r.order("")
	between.Digests = true
	r.wait(aDay)
	if r.want(r.consulting(news, between), briefing.Quiet, 1); len(r.requests) > 0 {
		t.Errorf("%d model calls, with no news and no audit asked for", len(r.requests))
	}

	r.wait(aDay)
	news.publish("2", "Reposted: In driver 2.4.1, Close reports failed writes.")
	news.publish("3", "Driver 2.5.0 drops the old pool.")
	r.researcher = digests(
		item("An old story, in new words.", "news:1", "failed writes."),
		item("Errors are surfaced at last.", "news:2", "driver 2.4.1, Close reports failed writes"),
		item("On Close, driver 2.4.1 reports failed writes.", "news:2", "Reposted"),
		item("Driver 2.5.0 has no old pool.", "news:3", "drops the old pool"))
	told = r.consulting(news, between)
	if r.want(told, briefing.Briefed, 2); len(told.Sections[0].Items) != 1 || told.Sections[0].Items[0].Cites[0].Source != "news:3" {
		t.Errorf("got:\n%s", told.Markdown())
	}
}

func TestADigestThatBrokeIsToldAndTriedAgain(t *testing.T) {
	r, news := withNews(t, "digest: true\n")
	r.researcher = always(modeltest.Turn{Status: 500})
	r.want(r.consulting(news, r.order("field")), briefing.Incomplete, 1)
	r.researcher = digests(item("Close now reports failures.", "news:1", "Close reports failed writes"))
	r.want(r.consulting(news, r.order("field")), briefing.Briefed, 2)
}

func TestDailySlotsRunDigestsBetweenWeeklyAudits(t *testing.T) {
	s := onSchedule(t, 1, oneWeek)
	s.keep("cron(0 6 ? * SUN-SAT *)")
	var got string
	for range 9 {
		s.must(s.Tick(t.Context(), s.now))
		s.must(s.Tick(t.Context(), s.now))
		run := must(record.Get[record.Run](t.Context(), s.DB, s.running[0].Run))
		got += map[bool]string{false: "A", true: "d"}[run.Digests]
		s.finish()
		s.must(s.DB.Update(t.Context(), func(tx *record.Tx) error {
			repo := must(s.DB.Repo(t.Context(), run.Repo))
			repo.Topics = []coverage.TopicDue{{Topic: "field", Every: aDay, Gathers: true, Done: s.now}}
			tx.Put(repo)
			return nil
		}))
		s.now = s.Timetable.Next(s.now)
	}
	if got != "AddddddAd" || len(s.launched) != len(got) {
		t.Errorf("got %s in %d launches", got, len(s.launched))
	}
}
