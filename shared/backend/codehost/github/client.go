// Package github reaches GitHub's REST API, with a token (Client) or as Saturday's App (App).
//
// Every failed call is a *codehost.Error. Lists are read to their end. A rate limit is waited out if the wait is
// short and fits the context. Nothing else is retried here: only the caller knows whether that is safe.
package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/retry"
)

// Options configures a Client or an App. All but Token may be left out.
type Options struct {
	HTTP   *http.Client
	APIURL string // "" is github.com
	// Token returns the token for a repository. An App needs none.
	Token func(ctx context.Context, repo string) (string, error)
	Now   func() time.Time
	Sleep func(context.Context, time.Duration) error
}

// Client calls GitHub with a token. It is safe for concurrent use.
type Client struct {
	options Options
	writing chan struct{} // held during a write, since GitHub limits those that overlap
}

// New returns a client. It makes no request.
func New(o Options) *Client {
	o.HTTP = cmp.Or(o.HTTP, &http.Client{})
	o.APIURL = strings.TrimRight(cmp.Or(o.APIURL, "https://api.github.com"), "/") + "/"
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Sleep == nil {
		o.Sleep = retry.Sleep
	}
	return &Client{options: o, writing: make(chan struct{}, 1)}
}

// Tracks reports whether the repository is on this client's GitHub. It makes no request.
func (c *Client) Tracks(repo string) bool {
	_, _, err := c.split(repo)
	return err == nil && c.options.Token != nil
}

// host returns the first part of a repository's id.
func (c *Client) host() string {
	if api, err := url.Parse(c.options.APIURL); err == nil {
		switch name := api.Hostname(); {
		case api.Path == "/api/v3/":
			return name
		case strings.HasSuffix(name, ".ghe.com"):
			return strings.TrimPrefix(name, "api.")
		}
	}
	return "github.com"
}

var (
	repoID   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^/]+)/([\w-]+)/(\.*[\w-][\w.-]*)$`) })
	commitID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`) })
)

func (c *Client) split(repo string) (owner, name string, err error) {
	parts := repoID().FindStringSubmatch(repo)
	if parts == nil || !strings.EqualFold(parts[1], c.host()) {
		return "", "", refuse(nil, "%q is not a repository on this GitHub; name it as %s/owner/name", repo, c.host())
	}
	return parts[2], parts[3], nil
}

// pinned refuses a branch name or a short id, whose meaning could change between two calls.
func pinned(commit string) error {
	if !commitID().MatchString(commit) {
		return refuse(nil, "%q is not a full commit id", commit)
	}
	return nil
}

// session is the SDK, signed in for one repository.
type session struct {
	*gh.Client
	owner, name string
}

func (c *Client) open(ctx context.Context, repo string) (session, error) {
	owner, name, err := c.split(repo)
	if err != nil {
		return session{}, err
	}
	var token string
	if c.options.Token != nil {
		if token, err = c.options.Token(ctx, repo); err != nil {
			return session{}, fmt.Errorf("get a token for %s: %w", repo, err)
		}
	}
	if token = strings.TrimSpace(token); token == "" {
		return session{}, refuse(nil, "there is no GitHub token for %s; set SATURDAY_GITHUB_TOKEN, or run saturday setup", repo)
	}
	sdk, err := c.sdk(func(next http.RoundTripper) http.RoundTripper { return bearer{token, next} })
	return session{sdk, owner, name}, err
}

// sdk returns a client whose requests to the API, and no others, pass through sign.
func (c *Client) sdk(sign func(http.RoundTripper) http.RoundTripper) (*gh.Client, error) {
	api, err := url.Parse(c.options.APIURL)
	if err != nil || api.Host == "" || api.Scheme != "https" && api.Scheme != "http" {
		return nil, refuse(nil, "the address of GitHub's API is not a URL; write it as https://HOST/api/v3, or leave it out for github.com")
	}
	web := *c.options.HTTP
	plain := web.Transport
	if plain == nil {
		plain = http.DefaultTransport
	}
	web.Transport = transport{client: c, api: api, signed: sign(plain), plain: plain}
	sdk := gh.NewClient(&web)
	sdk.BaseURL, sdk.UserAgent = api, "saturday"
	return sdk, nil
}

func (s session) String() string { return s.owner + "/" + s.name }

func (s session) path(rest string) string { return "repos/" + s.String() + "/" + rest }

// escapePath makes a file's path safe in an address.
func escapePath(path string) string { return (&url.URL{Path: path}).EscapedPath() }

// refuse returns an error that retrying will not fix.
func refuse(cause error, format string, values ...any) error {
	return &codehost.Error{Message: fmt.Sprintf(format, values...), Final: true, Cause: cause}
}
