package web

import (
	"cmp"
	"context"
	"net/url"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

// loadRepos finds the repositories that the visitor may see, and the one that is chosen. From another machine, a link
// from an email opens its own repository alone until the passphrase is given. A panel must show only d.repo if it is
// set, and must check with d.mayOpen any record that the request names by id.
func (d *dashboardVisit) loadRepos(ctx context.Context) error {
	if d.link.Subject != signing.AllRepos && !loopback(d.linker.Base, d.request) {
		g, err := d.guard(ctx)
		d.log(ctx, err) // the link's own repository opens even if the passphrase cannot be read
		d.confined = g.Ask || g.Blocked != ""
	}
	all, err := record.List[record.Repo](ctx, d.Env.DB, "")
	d.several = len(all) > 1
	if d.confined {
		d.repo = d.link.Repo
	}
	for _, repo := range all {
		if !d.mayOpen(repo.ID) {
			continue
		}
		d.repos = append(d.repos, repo)
		d.names[repo.ID] = cmp.Or(repo.Name, repo.ID)
		if record.Tag(repo.ID) == cmp.Or(d.query("repo"), record.Tag(d.link.Repo)) || !d.several {
			d.repo = repo.ID
		}
	}
	return err
}

// mayOpen reports whether the visitor may see a repository's records.
func (d *dashboardVisit) mayOpen(repo string) bool {
	return !d.confined || (repo != "" && repo == d.link.Repo)
}

// outOfScope reports whether the request is for more than the visitor may see.
func (d *dashboardVisit) outOfScope() bool {
	own := record.Tag(d.link.Repo)
	return d.confined && (d.link.Repo == "" || d.query("page") == "repositories" || cmp.Or(d.query("repo"), own) != own)
}

type unlockPage struct {
	form
	// Own leads back to the link's repository, if it has one.
	Own string
}

// unlock asks for the passphrase in place of a page that is out of scope, and then leads to that page.
func (d *dashboardVisit) unlock(ctx context.Context) (p page, err error) {
	u := unlockPage{form: form{Heading: "This needs your passphrase", Action: d.self("")}}
	if d.link.Repo != "" {
		u.Own = address(d.token, url.Values{})
	}
	shown := show(u.Heading, "unlock.html", &u)
	if u.Guard, err = d.guard(ctx); err != nil || !d.posted() {
		return shown, err
	}
	if err = u.Guard.check(ctx, d.visit); err != nil {
		return u.refuse(shown, err)
	}
	return seeOther(u.Action), nil
}
