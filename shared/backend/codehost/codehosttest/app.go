package codehosttest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/saturday/saturday/shared/backend/codehost"
)

const (
	appID   = 4242
	appSlug = "saturday-test"
)

// grant is what an installation's token may do.
type grant struct {
	repos       []*Repo
	permissions codehost.Permissions
	expires     time.Time
}

func (s *Server) newKey() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		s.t.Errorf("codehosttest: make the App's key: %v", err)
	}
	return key
}

// AppSecret returns the App's id and key, as JSON in the form that the vault holds.
func (s *Server) AppSecret() string {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(s.key())})
	return string(found(struct {
		ID   int64  `json:"id"`
		Slug string `json:"slug"`
		URL  string `json:"html_url"`
		PEM  string `json:"pem"`
	}{appID, appSlug, "https://github.com/apps/" + appSlug, string(key)}).body)
}

// Grant returns the repositories' ids and the permissions that a token was minted with; none for any other.
func (s *Server) Grant(token string) (repos []string, permissions codehost.Permissions) {
	defer s.lock()()
	for _, r := range s.grants[token].repos {
		repos = append(repos, r.ID)
	}
	return repos, maps.Clone(s.grants[token].permissions)
}

// ManifestCode returns a one-time code like the one that ends the manifest flow.
func (s *Server) ManifestCode() string {
	defer s.lock()()
	return s.newCode()
}

func (s *Server) newCode() string {
	code := rand.Text()
	s.codes[code] = true
	return code
}

// registerApp is the web page to which a manifest is posted, with an owner who agrees at once.
func (s *Server) registerApp(c call) reply {
	var manifest struct {
		Redirect    string               `json:"redirect_url"`
		Permissions codehost.Permissions `json:"default_permissions"`
	}
	if json.Unmarshal([]byte(c.FormValue("manifest")), &manifest) != nil || manifest.Redirect == "" {
		return invalid("The configuration does not appear to be a valid GitHub App manifest.")
	}
	s.config.Granted = manifest.Permissions
	c.header.Set("Location", manifest.Redirect+"?"+url.Values{"code": {s.newCode()}, "state": {c.FormValue("state")}}.Encode())
	return reply{status: http.StatusFound}
}

func (s *Server) convertManifest(c call) reply {
	if !s.codes[c.PathValue("code")] {
		return notFound()
	}
	delete(s.codes, c.PathValue("code"))
	return reply{http.StatusCreated, []byte(s.AppSecret())}
}

// asApp accepts only a short-lived JWT signed with the App's key. Its times are checked against the real clock.
func (s *Server) asApp(serve func(call) reply) func(call) reply {
	return func(c call) reply {
		var claims jwt.RegisteredClaims
		_, err := jwt.ParseWithClaims(bearer(c.Request), &claims, func(*jwt.Token) (any, error) { return s.key().Public(), nil },
			jwt.WithValidMethods([]string{"RS256"}))
		if err != nil || claims.Issuer != strconv.Itoa(appID) || claims.ExpiresAt == nil || time.Until(claims.ExpiresAt.Time) > 10*time.Minute {
			return problem(http.StatusUnauthorized, "A JSON web token could not be decoded")
		}
		return serve(c)
	}
}

// getInstallation answers with the owner's id: there is one installation for each owner.
func (s *Server) getInstallation(c call) reply {
	r := s.named(c)
	if r == nil || r.settings.NotInstalled {
		return notFound()
	}
	var suspended *time.Time
	if s.config.Suspended {
		suspended = new(s.now())
	}
	return found(struct {
		ID          int64                `json:"id"`
		URL         string               `json:"html_url"`
		Permissions codehost.Permissions `json:"permissions"`
		Suspended   *time.Time           `json:"suspended_at"`
	}{r.OwnerID, "https://github.com/settings/installations/" + strconv.FormatInt(r.OwnerID, 10), s.config.Granted, suspended})
}

// mintToken gives everything that the installation has, unless it is asked for less.
func (s *Server) mintToken(c call) reply {
	ask, _ := decode[struct {
		Repositories []string
		Permissions  codehost.Permissions
	}](c)
	g := grant{permissions: ask.Permissions, expires: s.now().Add(time.Hour)}
	if len(g.permissions) == 0 {
		g.permissions = maps.Clone(s.config.Granted)
	}
	for _, r := range s.repos {
		_, name, _ := strings.Cut(r.Name, "/")
		asked := len(ask.Repositories) == 0 || slices.ContainsFunc(ask.Repositories, func(n string) bool { return strings.EqualFold(n, name) })
		if asked && r.OwnerID == c.number("id") && !r.settings.NotInstalled {
			g.repos = append(g.repos, r)
		}
	}
	switch {
	case s.config.Suspended:
		return problem(http.StatusForbidden, "This installation has been suspended")
	case len(g.repos) < max(len(ask.Repositories), 1):
		return invalid("There is at least one repository that does not exist or is not accessible to the parent installation.")
	case len(s.config.Granted.Lacks(g.permissions)) > 0:
		return invalid("The permissions requested are not granted to this installation.")
	}
	token := "installation-" + strings.Repeat(rand.Text(), 20) // real ones are long
	s.grants[token] = g
	return created(struct {
		Token   string    `json:"token"`
		Expires time.Time `json:"expires_at"`
	}{token, g.expires})
}
