package github

import (
	"context"
	"crypto/rsa"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	gh "github.com/google/go-github/v62/github"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// Credentials are what it takes to act as the App.
type Credentials struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
	URL  string `json:"html_url"`
	PEM  string `json:"pem"`
}

// ParseCredentials reads what Encode wrote.
func ParseCredentials(secret string) (Credentials, error) {
	var c Credentials
	if json.Unmarshal([]byte(secret), &c) != nil || c.ID == 0 || c.PEM == "" {
		return Credentials{}, refuse(nil, `the GitHub App's secret is not JSON with an "id" and a "pem"; run saturday setup`)
	}
	return c, nil
}

// Encode returns the credentials as one secret, for the vault.
func (c Credentials) Encode() string {
	secret, _ := json.Marshal(c) // strings and a number always encode
	return string(secret)
}

// String keeps the key out of logs.
func (c Credentials) String() string { return fmt.Sprintf("GitHub App %d", c.ID) }

// InstallURL returns the page on which the owner gives the App its repositories.
func (c Credentials) InstallURL() string {
	if c.URL == "" {
		return "the App's settings page on GitHub"
	}
	return c.URL + "/installations/new"
}

// ConvertManifest trades the one-time code that ends GitHub's manifest flow for the new App's credentials.
func ConvertManifest(ctx context.Context, o Options, code string) (Credentials, error) {
	sdk, err := New(o).sdk(func(unsigned http.RoundTripper) http.RoundTripper { return unsigned })
	if err != nil {
		return Credentials{}, err
	}
	app, _, err := sdk.Apps.CompleteAppManifest(ctx, url.PathEscape(strings.TrimSpace(code)))
	if err != nil {
		return Credentials{}, action{doing: "finish creating the GitHub App", writes: true, remedies: map[int]string{
			http.StatusNotFound: "the code works once, within an hour; run saturday setup again",
		}}.explain(err)
	}
	return Credentials{ID: app.GetID(), Slug: app.GetSlug(), URL: app.GetHTMLURL(), PEM: app.GetPEM()}, nil
}

// App acts as the GitHub App, whose one power is to mint tokens. It is safe for concurrent use.
type App struct {
	client      *Client
	sdk         *gh.Client
	credentials Credentials
}

// NewApp checks the key. It makes no request.
func NewApp(o Options, credentials Credentials) (*App, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM([]byte(credentials.PEM))
	if err != nil {
		return nil, refuse(nil, "the GitHub App's key is not an RSA key in PEM form; make a new one on the App's settings page, and run saturday setup")
	}
	client := New(o)
	sdk, err := client.sdk(func(next http.RoundTripper) http.RoundTripper { return asApp{credentials.ID, key, next} })
	if err != nil {
		return nil, err
	}
	return &App{client, sdk, credentials}, nil
}

// OpenApp is NewApp for credentials as the vault holds them.
func OpenApp(o Options, secret string) (*App, error) {
	credentials, err := ParseCredentials(secret)
	if err != nil {
		return nil, err
	}
	return NewApp(o, credentials)
}

// asApp signs each request with a fresh JWT.
type asApp struct {
	id   int64
	key  *rsa.PrivateKey
	next http.RoundTripper
}

func (a asApp) RoundTrip(req *http.Request) (*http.Response, error) {
	// GitHub allows at most ten minutes by its own clock, so leave room for clock skew on both sides.
	now := time.Now()
	token, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: strconv.FormatInt(a.id, 10), IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(now.Add(5 * time.Minute)),
	}).SignedString(a.key)
	if err != nil {
		return nil, err
	}
	return bearer{token, a.next}.RoundTrip(req)
}

type tokenRequest struct {
	Repositories []string             `json:"repositories"`
	Permissions  codehost.Permissions `json:"permissions"`
}

type tokenAnswer struct {
	Token   string    `json:"token"`
	Expires time.Time `json:"expires_at"`
}

// Token mints a token that lasts an hour, and can do a role's job in one repository and nothing else.
func (a *App) Token(ctx context.Context, repo string, role codehost.Role) (codehost.Token, error) {
	permissions := role.Permissions()
	if permissions == nil { // GitHub would read that as a request for everything
		return codehost.Token{}, refuse(nil, "%q is not a role", role)
	}
	found, err := a.installation(ctx, repo)
	if err != nil {
		return codehost.Token{}, err
	}
	if err := found.allows(permissions); err != nil {
		return codehost.Token{}, err
	}
	req, err := a.sdk.NewRequest(http.MethodPost, fmt.Sprintf("app/installations/%d/access_tokens", found.ID), tokenRequest{[]string{found.name}, permissions})
	if err != nil {
		return codehost.Token{}, err
	}
	var answer tokenAnswer
	if _, err := a.sdk.Do(ctx, req, &answer); err != nil {
		return codehost.Token{}, a.explain("get a token for "+repo, err)
	}
	return codehost.Token{Value: answer.Token, Expires: answer.Expires}, nil
}

// Tokens returns a source of a role's tokens, for Options.Token. It reuses each while it lasts.
func (a *App) Tokens(role codehost.Role) func(ctx context.Context, repo string) (string, error) {
	return codehost.CacheTokens(a.client.options.Now, func(ctx context.Context, repo string) (codehost.Token, error) {
		return a.Token(ctx, repo, role)
	})
}

// Check returns nil if the App is installed on the repository with all that its roles need.
// Where it is not installed, the error is codehost.ErrNoAccess.
func (a *App) Check(ctx context.Context, repo string) error {
	found, err := a.installation(ctx, repo)
	if err != nil {
		return err
	}
	return found.allows(codehost.AppPermissions())
}

type installation struct {
	ID          int64                `json:"id"`
	URL         string               `json:"html_url"`
	Permissions codehost.Permissions `json:"permissions"`
	Suspended   *time.Time           `json:"suspended_at"`
	repo, name  string
}

func (a *App) installation(ctx context.Context, repo string) (installation, error) {
	owner, name, err := a.client.split(repo)
	if err != nil {
		return installation{}, err
	}
	req, err := a.sdk.NewRequest(http.MethodGet, "repos/"+owner+"/"+name+"/installation", nil)
	if err != nil {
		return installation{}, err
	}
	found := installation{repo: repo, name: name}
	if _, err := a.sdk.Do(ctx, req, &found); err != nil {
		return installation{}, a.explain("find the GitHub App on "+repo, err)
	}
	return found, nil
}

func (i installation) allows(need codehost.Permissions) error {
	if i.Suspended != nil {
		return refuse(nil, "the GitHub App is suspended on %s; unsuspend it at %s", i.repo, i.URL)
	}
	if missing := i.Permissions.Lacks(need); len(missing) > 0 {
		return refuse(nil, "on %s the GitHub App lacks %s; add that in the App's settings, then accept it at %s", i.repo, strings.Join(missing, ", "), i.URL)
	}
	return nil
}

func (a *App) explain(doing string, err error) error {
	install := "check the name, and give the App this repository at " + a.credentials.InstallURL()
	failure := action{doing: doing, remedies: map[int]string{
		http.StatusUnauthorized:        "the App's key was revoked, or this machine's clock is wrong; run saturday setup to store a new key",
		http.StatusNotFound:            install,
		http.StatusUnprocessableEntity: install,
	}}.explain(err)
	if failure.Status == http.StatusNotFound {
		failure.Cause = codehost.ErrNoAccess
	}
	return failure
}
