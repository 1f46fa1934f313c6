// Package jobidentitytest is a loopback stand-in for the OIDC issuer of GitHub Actions.
package jobidentitytest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/saturday/saturday/shared/safety/jobidentity"
)

const tokenLife = 5 * time.Minute

// Issuer publishes one key, and gives tokens to the jobs that it knows.
type Issuer struct {
	URL string
	// Fetches counts the requests for its keys, and Issued the tokens that jobs asked for.
	Fetches, Issued atomic.Int64
	// Down makes the request for its keys fail.
	Down atomic.Bool

	t    testing.TB
	key  atomic.Pointer[jose.JSONWebKey]
	jobs sync.Map // by bearer
}

// Serve starts an issuer, which stops with the test.
func Serve(t testing.TB) *Issuer {
	i := &Issuer{t: t}
	i.Rotate()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/jwks", i.serveKeys)
	mux.HandleFunc("GET /token", i.serveToken)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	i.URL = server.URL
	return i
}

// Dispatched describes the first attempt of a run that was dispatched on main.
func Dispatched(repo string, id int64, workflow string, run int64) jobidentity.Job {
	const ref = "refs/heads/main"
	file := repo + "/.github/workflows/" + workflow + "@" + ref
	return jobidentity.Job{Repository: repo, RepositoryID: id, Workflow: file, JobWorkflow: file, Ref: ref, Event: "workflow_dispatch", Run: run, Attempt: 1}
}

// Rotate replaces the key.
func (i *Issuer) Rotate() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	i.check(err)
	i.key.Store(&jose.JSONWebKey{Key: key, KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"})
}

// Env returns the variables with which a job asks for its tokens.
func (i *Issuer) Env(job jobidentity.Job) map[string]string {
	bearer := rand.Text()
	i.jobs.Store(bearer, job)
	return map[string]string{jobidentity.URLVariable: i.URL + "/token?api-version=2.0", jobidentity.BearerVariable: bearer}
}

// Token is a token before it is signed. A test may corrupt any part.
type Token struct {
	jobidentity.Job
	jwt.Claims
	Algorithm jose.SignatureAlgorithm `json:"-"`
}

// Draft returns a valid token.
func (i *Issuer) Draft(job jobidentity.Job, audience string) Token {
	now := time.Now()
	return Token{job, jwt.Claims{
		Issuer: i.URL, Subject: "repo:" + job.Repository + ":ref:" + job.Ref, Audience: jwt.Audience{audience}, ID: rand.Text(),
		IssuedAt: jwt.NewNumericDate(now), NotBefore: jwt.NewNumericDate(now), Expiry: jwt.NewNumericDate(now.Add(tokenLife)),
	}, jose.RS256}
}

// Sign signs a token with this issuer's key.
func (i *Issuer) Sign(token Token) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: token.Algorithm, Key: i.key.Load()}, nil)
	i.check(err)
	text, err := jwt.Signed(signer).Claims(token).Serialize()
	i.check(err)
	return text
}

func (i *Issuer) serveKeys(w http.ResponseWriter, _ *http.Request) {
	if i.Fetches.Add(1); i.Down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	i.check(json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}}))
}

func (i *Issuer) serveToken(w http.ResponseWriter, r *http.Request) {
	stored, _ := i.jobs.Load(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	job, known := stored.(jobidentity.Job)
	if !known || !r.URL.Query().Has("api-version") {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	i.Issued.Add(1)
	i.check(json.NewEncoder(w).Encode(map[string]string{"value": i.Sign(i.Draft(job, r.URL.Query().Get("audience")))}))
}

func (i *Issuer) check(err error) {
	if err != nil {
		i.t.Error(err)
	}
}
