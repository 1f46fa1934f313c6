package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/flow/decision"

	"github.com/saturday/saturday/shared/domain/record"
)

// panel is one page of the dashboard.
type panel struct {
	// name is its ?page=, and place is the part of the dashboard that holds it.
	name, place string
	// label names its tab. One without a label has no tab, and highlights its parent's.
	label, parent string
	// posts is set for a panel with a form of its own. The others only link to pages that act.
	posts bool
	serve func(context.Context, *dashboardVisit) (page, error)
}

// panels lists the dashboard's pages, in the order of their tabs. Links that were sent or saved rely on the names.
func panels() []panel {
	return []panel{
		{place: "Inbox", name: "", serve: inboxPanel},
		{place: "Inbox", name: "answer", posts: true, serve: severalPanel},
		{place: "Inbox", name: "stuck", serve: stuckPanel},
		{place: "Activity", name: "builds", label: "Builds", serve: buildsPanel},
		{place: "Activity", name: "build", parent: "builds", serve: buildPanel},
		{place: "Activity", name: "decided", label: "Decided", serve: decidedPanel},
		{place: "Activity", name: "rejections", label: "Rejections", serve: rejectionsPanel},
		{place: "Activity", name: "briefings", label: "Runs", serve: briefingsPanel},
		{place: "Activity", name: "briefing", parent: "briefings", serve: briefingPanel},
		{place: "Insights", name: "topics", label: "Topics", serve: topicsPanel},
		{place: "Insights", name: "charts", label: "Spend", serve: chartsPanel},
		{place: "Insights", name: "patterns", label: "Patterns", posts: true, serve: patternsPanel},
		{place: "Controls", name: "switches", label: "Switches", serve: switchesPanel},
		{place: "Controls", name: "voice", label: "Voice", posts: true, serve: voicePanel},
		{place: "Controls", name: "repositories", label: "Repositories", serve: repositoriesPanel},
	}
}

// allRepos is the ?repo= that widens a link for one repository to all.
const allRepos = "all"

// dashboardVisit is a visit to the dashboard.
type dashboardVisit struct {
	*visit
	repos []*record.Repo
	names map[string]string
	// repo is the id of the repository shown, or empty for all.
	repo string
	// confined is set if only the link's repository may be shown, and several if there are others.
	confined, several bool
}

func dashboard(ctx context.Context, v *visit) (p page, err error) {
	all := panels()
	at := slices.IndexFunc(all, func(p panel) bool { return p.name == v.query("page") })
	if at < 0 {
		return notFound(), nil
	}
	d := &dashboardVisit{visit: v, names: map[string]string{}}
	if err = d.loadRepos(ctx); err != nil {
		return page{}, err
	}
	d.tellNamesApart()
	if d.outOfScope() {
		return d.unlock(ctx)
	}
	if v.posted() && !all[at].posts {
		v.header.Set("Allow", "GET, HEAD")
		return wrongMethod(), nil
	}
	if p, err = all[at].serve(ctx, d); err != nil {
		return page{}, err
	}
	p.Place, p.Menu, p.Onward = cmp.Or(d.names[d.repo], "all repositories"), d.menu(all, all[at]), anchor{Label: "Back to the inbox", URL: d.to("", nil)}
	if all[at].name == "" {
		p.Onward = anchor{Label: "See past runs", URL: d.to("briefings", nil)}
	}
	return p, nil
}

// tellNamesApart calls repositories that share a name by their ids.
func (d *dashboardVisit) tellNamesApart() {
	uses := map[string]int{}
	for _, name := range d.names {
		uses[name]++
	}
	for id, name := range d.names {
		if uses[name] > 1 {
			d.names[id] = strings.TrimSuffix(id, "/.git")
		}
	}
}

func (d *dashboardVisit) menu(all []panel, current panel) *menu {
	var m menu
	for i, p := range all {
		if i == 0 || p.place != all[i-1].place {
			m.Places = append(m.Places, anchor{p.place, d.to(p.name, nil), p.place == current.place})
		}
		if p.place == current.place && p.label != "" {
			m.Pages = append(m.Pages, anchor{p.label, d.to(p.name, nil), p.name == cmp.Or(current.parent, current.name)})
		}
	}
	if d.several {
		m.Choose = d.to("repositories", nil)
	}
	return &m
}

// to is the address of a panel. It keeps the chosen repository unless the query names another.
func (d *dashboardVisit) to(panel string, query url.Values) string {
	whole := url.Values{"page": {panel}, "repo": {d.query("repo")}}
	for name, values := range query {
		whole[name] = values
	}
	return address(d.token, whole)
}

// label names a repository on a page that shows several, and is otherwise empty.
func (d *dashboardVisit) label(repo string) string {
	if d.repo != "" {
		return ""
	}
	return cmp.Or(d.names[repo], repo)
}

// perPage lets one answer cover a whole page of the inbox.
const perPage = decision.MaxSeveral

// paged is one screenful of a list, for the "pager" template.
type paged[T any] struct {
	Items              []T
	First, Last, Total int
	Previous, Next     string
}

// paginate cuts out the part of a list that ?n= asks for, and makes rows of that part alone.
func paginate[T, Row any](d *dashboardVisit, all []T, row func(T) Row) paged[Row] {
	p := pageOf[Row](d, len(all))
	for _, item := range all[p.First-1 : p.Last] {
		p.Items = append(p.Items, row(item))
	}
	return p
}

// pageOf finds the part of a list of some length that ?n= asks for, and leaves its rows to the caller.
func pageOf[Row any](d *dashboardVisit, total int) paged[Row] {
	pages := max((total+perPage-1)/perPage, 1)
	n, _ := strconv.Atoi(d.query("n")) // anything else is the first page
	n = min(max(n, 1), pages)
	p := paged[Row]{First: (n-1)*perPage + 1, Last: min(n*perPage, total), Total: total}
	turn := func(to int) string {
		query := d.request.URL.Query()
		query.Set("n", strconv.Itoa(to))
		for _, passing := range []string{"answered", "at", "select"} {
			query.Del(passing)
		}
		return address(d.token, query)
	}
	if n > 1 {
		p.Previous = turn(n - 1)
	}
	if n < pages {
		p.Next = turn(n + 1)
	}
	return p
}
