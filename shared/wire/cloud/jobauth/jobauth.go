// Package jobauth wires the gatekeeper's check of a job: the issuer, the stack's own audience, and GitHub.
package jobauth

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/safety/jobidentity"
	"github.com/saturday/saturday/shared/safety/jobidentity/oidc"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// Cache keeps what outlasts one reading of the settings. Lambda gives an instance one event at a time.
type Cache struct {
	f                *cloud.Function
	issuer, audience string
	verifier         *oidc.Verifier
}

// New makes no request.
func New(f *cloud.Function) *Cache { return &Cache{f: f} }

// For returns the door for the owner's settings.
func (d *Cache) For(owner settings.Settings, host *github.Client) *jobapi.Authenticator {
	if issuer := strings.TrimSuffix(cmp.Or(owner.GitHub.OIDCIssuer, jobidentity.GitHub), "/"); issuer != d.issuer {
		d.issuer, d.verifier = issuer, oidc.New(issuer, d.f.HTTP, d.f.Now)
	}
	return &jobapi.Authenticator{Verify: d.verify, Repository: host.Repository, Watched: func(name string) (string, bool) {
		id := github.RepoID(owner.GitHub.APIURL, name)
		return id, slices.ContainsFunc(owner.Repos, func(r settings.Repo) bool { return github.RepoID(owner.GitHub.APIURL, r.Name) == id })
	}}
}

func (d *Cache) verify(ctx context.Context, token string) (jobidentity.Job, error) {
	if d.audience == "" {
		outputs, err := d.f.Params.Outputs(ctx)
		if err != nil {
			return jobidentity.Job{}, err
		}
		d.audience = outputs.Gatekeeper
	}
	return d.verifier.Verify(ctx, token, d.audience)
}
