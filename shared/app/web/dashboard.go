package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"

	"github.com/saturday/saturday/shared/domain/record"
)

// panel is one page of the dashboard.
type panel struct {
	// name is its ?page=. One without a label has no tab, and highlights its parent's.
	name, label, parent string
	// posts is set for a panel with a form of its own. The others only link to pages that act.
	posts bool
	serve func(context.Context, *dashboardVisit) (page, error)
}

// panels lists the dashboard's pages, in the order of their tabs.
func panels() []panel {
	return []panel{
		{name: "", label: "Waiting", serve: waitingPanel},
		{name: "decided", label: "Decided", serve: decidedPanel},
		{name: "builds", label: "Builds", serve: buildsPanel},
		{name: "rejections", label: "Rejections", serve: rejectionsPanel},
		{name: "patterns", label: "Patterns", posts: true, serve: patternsPanel},
		{name: "briefings", label: "Briefings", serve: briefingsPanel},
		{name: "briefing", parent: "briefings", serve: briefingPanel},
		{name: "topics", label: "Topics", serve: topicsPanel},
		{name: "charts", label: "Charts", serve: chartsPanel},
		{name: "switches", label: "Switches", serve: switchesPanel},
		{name: "voice", label: "Voice", posts: true, serve: voicePanel},
		{name: "stuck", serve: stuckPanel},
		{name: "repositories", parent: "repositories", serve: repositoriesPanel},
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
	p.Place, p.Menu = cmp.Or(d.names[d.repo], "all repositories"), d.menu(all, cmp.Or(all[at].parent, all[at].name))
	return p, nil
}

func (d *dashboardVisit) menu(all []panel, current string) *menu {
	var m menu
	for _, p := range all {
		if p.label != "" {
			m.Tabs = append(m.Tabs, anchor{p.label, d.to(p.name, nil), p.name == current})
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

const perPage = 20

// paged is one screenful of a list, for the "pager" template.
type paged[T any] struct {
	Items              []T
	First, Last, Total int
	Previous, Next     string
}

// paginate cuts out the part of a list that ?n= asks for, and makes rows of that part alone.
func paginate[T, Row any](d *dashboardVisit, all []T, row func(T) Row) paged[Row] {
	pages := max((len(all)+perPage-1)/perPage, 1)
	n, _ := strconv.Atoi(d.query("n")) // anything else is the first page
	n = min(max(n, 1), pages)
	p := paged[Row]{First: (n-1)*perPage + 1, Last: min(n*perPage, len(all)), Total: len(all)}
	for _, item := range all[p.First-1 : p.Last] {
		p.Items = append(p.Items, row(item))
	}
	turn := func(to int) string {
		query := d.request.URL.Query()
		query.Set("n", strconv.Itoa(to))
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
