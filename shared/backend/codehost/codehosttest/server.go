// Package codehosttest is a stand-in for GitHub's REST API, backed by real git repositories (git 2.38 or later).
//
// It is as awkward as the real one: pages are short, tokens reach only what they were minted for, a hidden
// repository is a 404, archives leave files out, and mergeable starts as null. It shares no code with the client.
//
//	hub := codehosttest.Serve(t)
//	repo := hub.Add("acme/shop", map[string]string{"README.md": "# Shop\n"})
//	client := github.New(github.Options{APIURL: hub.URL, Token: hub.Tokens})
//	head, err := client.Head(ctx, repo.ID)
package codehosttest

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// Config holds what a test may change about the whole stand-in.
type Config struct {
	Now         func() time.Time
	PageSize    int                  // the most items on a page
	TreeLimit   int                  // entries after which a recursive tree is truncated
	FileLimit   int                  // the most files listed for a pull request
	Undecided   int                  // reads for which mergeable is null, after each push
	NoRunID     bool                 // dispatch answers 204, as an older GitHub does
	DownloadURL string               // where archive links point; "" is the address that was asked
	Granted     codehost.Permissions // to the App's installation
	Suspended   bool                 // the App's installation
}

// Server is the stand-in, and an http.Handler. It is safe for concurrent use.
type Server struct {
	URL   string // of the API; set by Serve
	Token string // a personal token that may do anything

	t      testing.TB
	routes *http.ServeMux
	key    func() *rsa.PrivateKey
	jobs   sync.WaitGroup

	mu       sync.Mutex // guards what follows, and every repository
	config   Config
	lastID   int64
	repos    map[string]*Repo // by lower-case owner/name
	grants   map[string]grant // by token
	codes    map[string]bool  // unused manifest codes
	links    map[string]link  // by the secret in the address
	faults   []*Fault
	requests []Request
}

// Request is a call that the stand-in got.
type Request struct {
	Method, Path string
	Token        string // "" if it came with none
	Status       int    // 0 if the connection was dropped
}

// New returns a stand-in that listens nowhere.
func New(t testing.TB) *Server {
	s := &Server{
		Token: "personal-" + rand.Text(), t: t, routes: http.NewServeMux(), lastID: 1000,
		config: Config{Now: time.Now, PageSize: 3, TreeLimit: 100_000, FileLimit: 3000, Undecided: 1, Granted: codehost.AppPermissions()},
		repos:  map[string]*Repo{}, grants: map[string]grant{}, codes: map[string]bool{}, links: map[string]link{},
	}
	s.key = sync.OnceValue(s.newKey)
	s.route()
	return s
}

// Serve starts a stand-in on loopback until the test ends.
func Serve(t testing.TB) *Server {
	s := New(t)
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.URL = listener.URL
	return s
}

// Tokens gives the personal token for any repository, in the form that a client takes.
func (s *Server) Tokens(context.Context, string) (string, error) { return s.Token, nil }

// Configure changes the stand-in's behaviour from now on.
func (s *Server) Configure(change func(*Config)) {
	defer s.lock()()
	change(&s.config)
}

// Requests returns the calls so far, in order.
func (s *Server) Requests() []Request {
	defer s.lock()()
	return slices.Clone(s.requests)
}

func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) now() time.Time { return s.config.Now().UTC().Truncate(time.Second) }
