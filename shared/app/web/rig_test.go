package web_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/saturday/saturday/shared/app/web"
	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/outbox"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/store/sqlite"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/check/docdrift"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/stage/decide"
)

const (
	shop       = "example.test/shop"
	laptop     = "http://127.0.0.1:7878"
	cloud      = "https://saturday.example.test"
	passphrase = "four unrelated words here"
	oneDay     = 24 * time.Hour
)

// rig is the pages over the real flow and SQLite. Requests go straight to the handler.
type rig struct {
	t       testing.TB
	now     time.Time
	store   *counted
	desk    flow.Env
	vault   vault.Vault
	linker  signing.Linker
	code    *checkout
	builds  *builds
	outbox  string
	log     bytes.Buffer
	effects flow.Effects
	options web.Options
	handler http.Handler
	// mailDown, if set, is what sending an email fails with. Otherwise it is written to the outbox.
	mailDown error
	// delivers makes the outbox answer as a mail service does.
	delivers bool
}

func newRig(t testing.TB, base string) *rig {
	t.Helper()
	dir := t.TempDir()
	backend, err := sqlite.Open(t.Context(), filepath.Join(dir, "test.db"))
	must(t, err)
	t.Cleanup(func() { backend.Close() })
	r := &rig{
		t: t, now: time.Date(2026, 3, 14, 7, 0, 0, 0, time.UTC), store: &counted{Backend: backend},
		vault:  local.New(filepath.Join(dir, "secrets"), func(string) string { return "" }),
		linker: signing.Linker{Base: base, Keys: signing.NewKeys(), Life: 14 * oneDay},
		code:   &checkout{}, builds: &builds{most: 25 * money.Dollar}, outbox: filepath.Join(dir, "outbox"),
	}
	r.desk = flow.Env{DB: record.Open(r.store), Blobs: blob.Memory(), Switches: switches.Stored(r.store), Now: func() time.Time { return r.now }}
	post := notify.Mailer{
		Env: r.desk, From: "saturday@example.test", To: []string{"owner@example.test"},
		Linker: func(context.Context) (signing.Linker, error) { return r.linker, nil },
		Sender: func(context.Context) (mail.Sender, error) {
			return service{outbox.New(r.outbox), r.delivers}, r.mailDown
		},
	}
	r.effects = flow.Effects{Env: r.desk, Handlers: map[record.EffectKind]flow.EffectHandler{
		record.SendMail: post.Handler(),
		record.Accept:   decision.Acceptor{Env: r.desk, Code: r.code, Drift: docdrift.Engine{}, Mask: unmasked{}, Builds: r.builds}.Handler(),
	}}
	r.options = web.Options{
		Env: r.desk, Decider: decision.Decider{Env: r.desk, Builds: r.builds, Effects: r.effects}, Mailer: post,
		Vault: r.vault, Caps: repoconfig.DefaultCaps(), Log: slog.New(slog.NewTextHandler(&r.log, nil)), NoModel: true,
	}
	r.handler = web.New(r.options)
	r.put(&record.Repo{ID: shop, Name: "shop"})
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) put(records ...record.Record) {
	r.t.Helper()
	for _, one := range records {
		must(r.t, r.desk.DB.Update(r.t.Context(), func(tx *record.Tx) error { tx.Put(one); return nil }))
	}
}

func waiting(repo, title string) *record.Finding {
	return &record.Finding{State: finding.Waiting, Commit: "head", Finding: finding.Finding{
		ID: record.NewID(repo, title), Repo: repo, Topic: "correctness", Severity: finding.High, Title: title,
		Body: "A full disk goes unnoticed.", Fix: "Return the error.", Evidence: []finding.Evidence{{Path: "store.go", Line: 3, Quote: "defer file.Close()"}},
	}}
}

func (r *rig) add(title string) *record.Finding {
	f := waiting(shop, title)
	r.put(f)
	return f
}

func (r *rig) latest(f *record.Finding) *record.Finding {
	r.t.Helper()
	latest, err := record.Get[record.Finding](r.t.Context(), r.desk.DB, f.ID)
	must(r.t, err)
	return latest
}

func (r *rig) wantState(f *record.Finding, want finding.State) {
	r.t.Helper()
	if got := r.latest(f).State; got != want {
		r.t.Fatalf("%q is %s, want %s", f.Title, got, want)
	}
}

func (r *rig) link(subject string, action signing.Action) string {
	return r.linker.URL(r.now, shop, subject, action)
}

func (r *rig) setPassphrase(words string) {
	hash, err := signing.HashPassphrase(words)
	must(r.t, err)
	must(r.t, r.vault.Put(r.t.Context(), vault.Passphrase, hash))
}

// counted counts the calls that reach the store, and can make its writes fail.
type counted struct {
	store.Backend
	reads, writes atomic.Int64
	failure       error
}

func (c *counted) Get(ctx context.Context, partition, key string) (store.Item, error) {
	c.reads.Add(1)
	return c.Backend.Get(ctx, partition, key)
}

func (c *counted) List(ctx context.Context, partition, prefix, after string) (store.Page, error) {
	c.reads.Add(1)
	return c.Backend.List(ctx, partition, prefix, after)
}

func (c *counted) Commit(ctx context.Context, writes []store.Write) error {
	if c.writes.Add(1); c.failure != nil {
		return c.failure
	}
	return c.Backend.Commit(ctx, writes)
}

// checkout reads a git repository. Without one, the code is as the findings saw it.
type checkout struct {
	repo *git.Repo
	hang bool
}

func (c *checkout) Head(ctx context.Context, _ *record.Repo) (string, error) {
	switch {
	case c.hang:
		<-ctx.Done()
		return "", ctx.Err()
	case c.repo == nil:
		return "head", nil
	}
	return c.repo.Head(ctx)
}

func (c *checkout) OpenHistory(context.Context, *record.Repo, string) history.Source { return nil }

func (c *checkout) Open(ctx context.Context, _ *record.Repo, commit string) (*snapshot.Snapshot, func(), error) {
	code, err := c.repo.Snapshot(ctx, commit)
	return code, func() { code.Close() }, err
}

type service struct {
	mail.Sender
	delivers bool
}

func (s service) Send(ctx context.Context, key string, m mail.Message) (string, error) {
	receipt, err := s.Sender.Send(ctx, key, m)
	if s.delivers {
		receipt = key
	}
	return receipt, err
}

type unmasked struct{}

func (unmasked) Mask(text string) string { return text }

// builds counts what is queued.
type builds struct {
	merges, pull bool
	most         money.Amount
	queued       atomic.Int64
}

func (b *builds) Offer(context.Context, *record.Repo, finding.Finding) (decide.Build, error) {
	return decide.Build{Possible: b.most > 0, Says: "It then builds the fix on a branch.", Most: b.most, Merges: b.merges, Pull: b.pull}, nil
}

func (b *builds) Queue(_ context.Context, _ *record.Tx, f *record.Finding, _ string) error {
	b.queued.Add(1)
	f.Outcome = "A build is queued."
	return nil
}

// device is a browser: it keeps cookies, follows redirects and submits forms.
type device struct {
	*rig
	cookies []*http.Cookie
	alter   func(*http.Request) *http.Request
}

func (r *rig) device() *device { return &device{rig: r} }

type screen struct {
	*httptest.ResponseRecorder
	device *device
	at     *url.URL
	nodes  []*html.Node
}

func (d *device) get(address string) screen { return d.send(http.MethodGet, address, nil) }

func (d *device) send(method, address string, form url.Values) screen {
	address, fragment, _ := strings.Cut(address, "#")
	request := httptest.NewRequest(method, address, strings.NewReader(form.Encode()))
	request.RemoteAddr = "127.0.0.1:50000"
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for _, cookie := range d.cookies {
		request.AddCookie(cookie)
	}
	if d.alter != nil {
		request = d.alter(request)
	}
	s := screen{ResponseRecorder: httptest.NewRecorder(), device: d, at: request.URL}
	d.handler.ServeHTTP(s, request)
	s.at.Fragment = fragment
	response := s.Result()
	defer response.Body.Close()
	if cookies := response.Cookies(); len(cookies) > 0 {
		d.cookies = cookies
	}
	if s.Code == http.StatusSeeOther {
		return d.get(s.resolve(s.Header().Get("Location")))
	}
	root, _ := html.Parse(bytes.NewReader(s.Body.Bytes()))
	for node := range root.Descendants() {
		s.nodes = append(s.nodes, node)
	}
	return s
}

func (s screen) resolve(reference string) string {
	address, err := s.at.Parse(reference)
	must(s.device.t, err)
	return address.String()
}

func (s screen) all(tag string) (found []*html.Node) {
	for _, node := range s.nodes {
		if node.Type == html.ElementNode && node.Data == tag {
			found = append(found, node)
		}
	}
	return found
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for child := range node.Descendants() {
		if child.Type == html.TextNode {
			text.WriteString(child.Data)
		}
	}
	return text.String()
}

func (s screen) text() string { return strings.Join(strings.Fields(textOf(s.all("body")[0])), " ") }

func (s screen) named(tag, label string) *html.Node {
	s.device.t.Helper()
	for _, node := range s.all(tag) {
		if strings.HasPrefix(textOf(node), label) || strings.HasPrefix(attribute(node, "aria-label"), label) {
			return node
		}
	}
	s.device.t.Fatalf("no <%s> says %q in: %s", tag, label, s.text())
	return nil
}

func (s screen) follow(label string) screen {
	s.device.t.Helper()
	return s.device.get(s.resolve(attribute(s.named("a", label), "href")))
}

// fieldsOf is what a button sends before anything is typed.
func fieldsOf(button *html.Node) url.Values {
	values := url.Values{attribute(button, "name"): {attribute(button, "value")}}
	for node := range button.Parent.Descendants() {
		if attribute(node, "type") == "hidden" {
			values.Add(attribute(node, "name"), attribute(node, "value"))
		}
	}
	return values
}

// press submits a button's form, with pairs of a field's name and what is typed in it.
func (s screen) press(label string, typed ...string) screen {
	s.device.t.Helper()
	button := s.named("button", label)
	values := fieldsOf(button)
	for i := 0; i < len(typed); i += 2 {
		values.Set(typed[i], typed[i+1])
	}
	return s.device.send(http.MethodPost, s.resolve(attribute(button.Parent, "action")), values)
}

func (s screen) want(status int, phrases ...string) screen {
	s.device.t.Helper()
	if s.Code != status {
		s.device.t.Fatalf("status %d, want %d: %s", s.Code, status, s.text())
	}
	for _, phrase := range phrases {
		if !strings.Contains(s.text(), phrase) {
			s.device.t.Fatalf("the page lacks %q: %s", phrase, s.text())
		}
	}
	return s
}

func (s screen) lacks(phrases ...string) screen {
	s.device.t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(s.text(), phrase) {
			s.device.t.Fatalf("the page shows %q: %s", phrase, s.text())
		}
	}
	return s
}
