package web

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/record"
)

// shown returns a copy of the list of repositories that the page is about.
func (d *dashboardVisit) shown() []*record.Repo {
	return slices.DeleteFunc(slices.Clone(d.repos), func(r *record.Repo) bool { return d.repo != "" && r.ID != d.repo })
}

type repoRow struct {
	*record.Repo
	Label, URL   string
	Waiting, Due int
}

type repoList struct {
	paged[repoRow]
	Action, Search, All string
}

// repositoriesPanel lists those with the most waiting findings first.
func repositoriesPanel(ctx context.Context, d *dashboardVisit) (page, error) {
	groups, err := d.waiting(ctx, d.repos)
	waiting := map[string]int{}
	for _, g := range groups {
		waiting[g.repo] += g.count
	}
	search := strings.TrimSpace(d.query("q"))
	repos := slices.DeleteFunc(slices.Clone(d.repos), func(r *record.Repo) bool {
		return !strings.Contains(strings.ToLower(r.Name+" "+r.ID), strings.ToLower(search))
	})
	slices.SortFunc(repos, func(x, y *record.Repo) int {
		return cmp.Or(cmp.Compare(waiting[y.ID], waiting[x.ID]), cmp.Compare(x.Name, y.Name), cmp.Compare(x.ID, y.ID))
	})
	rows := paginate(d, repos, func(r *record.Repo) repoRow {
		return repoRow{r, d.names[r.ID], d.to("", url.Values{"repo": {record.Tag(r.ID)}}), waiting[r.ID], len(coverage.Queue(r.Topics, d.now))}
	})
	return show("Repositories", "repositories.html", repoList{rows, d.token, search, d.to("", url.Values{"repo": {allRepos}})}), err
}
