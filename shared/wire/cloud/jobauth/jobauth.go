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

// Cache keeps the verifier and the audience between requests. Lambda gives an instance one event at a time.
type Cache struct {
	f                *cloud.Function
	issuer, audience string
	verifier         *oidc.Verifier
}

// New makes no request.
func New(f *cloud.Function) *Cache { return &Cache{f: f} }

// For returns the authenticator for the owner's settings.
func (c *Cache) For(owner settings.Settings, host *github.Client) *jobapi.Authenticator {
	if issuer := strings.TrimSuffix(cmp.Or(owner.GitHub.OIDCIssuer, jobidentity.GitHub), "/"); issuer != c.issuer {
		c.issuer, c.verifier = issuer, oidc.New(issuer, c.f.HTTP, c.f.Now)
	}
	return &jobapi.Authenticator{Verify: c.verify, Repository: host.Repository, Watched: func(name string) (string, bool) {
		id := github.RepoID(owner.GitHub.APIURL, name)
		return id, slices.ContainsFunc(owner.Repos, func(r settings.Repo) bool { return github.RepoID(owner.GitHub.APIURL, r.Name) == id })
	}}
}

func (c *Cache) verify(ctx context.Context, token string) (jobidentity.Job, error) {
	if c.audience == "" {
		outputs, err := c.f.Params.Outputs(ctx)
		if err != nil {
			return jobidentity.Job{}, err
		}
		c.audience = outputs.Gatekeeper
	}
	return c.verifier.Verify(ctx, token, c.audience)
}
