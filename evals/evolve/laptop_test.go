package evolve_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/app/web"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire"
)

func TestOnALaptop(t *testing.T) {
	t.Parallel()
	const repo = "github.com/acme/shop"
	b, now, checkout := &brain{ideas: append(useless(), bullet(cure))}, time.Now(), gittest.New(t, shop())
	checkout.Git("remote", "add", "origin", "https://"+repo)
	first := strings.TrimSpace(checkout.Git("rev-parse", "HEAD"))
	env := map[string]string{"SATURDAY_HOME": t.TempDir(), "SATURDAY_MODEL_URL": modeltest.Serve(t, b.script).URL}
	world := wire.System{Getenv: func(name string) string { return env[name] }, Now: func() time.Time { return now }, HTTP: &http.Client{}}
	saturday := func(exit int, args ...string) string {
		t.Helper()
		var out bytes.Buffer
		if got := cli.Run(t.Context(), args, cli.Process{System: world, Out: &out, Err: &out}); got != exit {
			t.Fatalf("saturday %v exits with %d:\n%s", args, got, &out)
		}
		t.Logf("saturday %v\n%s", args, &out)
		return out.String()
	}
	home, err := wire.Local(t.Context(), world)
	check(t, err)
	defer home.Close()
	post := func(peer, subject string, action signing.Action, query string, form url.Values, status int) string {
		t.Helper()
		linker, err := home.Linker(t.Context())
		check(t, err)
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, linker.URL(now, repo, subject, action)+query, strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.RemoteAddr = peer + ":1234"
		page := httptest.NewRecorder()
		web.New(web.Options{Env: home.Env, Mailer: home.Mailer(), Vault: home.Vault, Caps: home.Settings.Caps}).ServeHTTP(page, request)
		if page.Code != status {
			t.Fatalf("%v gives %d:\n%s", form, page.Code, page.Body)
		}
		return page.Body.String()
	}
	saturday(0, "scout", checkout.Dir)

	// With three Nos and no model there is a pattern, and a line to adopt.
	answer(t, home.Env, repo, first, finding.No, 0, 3)
	contains(t, saturday(0, "evolve", "--repo", checkout.Dir, "--yes"), "nothing is spent", "more answers", "not measured")
	found, err := home.Patterns().ForRepo(t.Context(), repo)
	check(t, err)
	id := found.Patterns[0].ID
	contains(t, post("127.0.0.1", "", signing.Dashboard, "?page=patterns", url.Values{"id": {id}, "do": {"dismissed"}}, http.StatusUnprocessableEntity), "needs a reason", "Adopt the line")
	post("127.0.0.1", "", signing.Dashboard, "?page=patterns", url.Values{"id": {id}, "do": {"acknowledged"}}, http.StatusSeeOther)
	contains(t, post("192.0.2.1", id, signing.Evolve, "", url.Values{"do": {"adopt"}}, http.StatusForbidden), "not measured", "passphrase")
	contains(t, saturday(0, "patterns", "adopt", id), "not measured", "+- In `jobs/`: Do not raise")
	adopted, err := home.Env.DB.Proposals(t.Context(), repo)
	check(t, err)
	saturday(0, "evolve", "reject", adopted[0].ID, "--reason", "I would rather have it measured")
	contains(t, saturday(1, "patterns", "adopt", id), "no one-line edit")

	// With more answers and a model, the same pattern can be searched.
	now = now.Add(day)
	answer(t, home.Env, repo, first, finding.No, 3, 22)
	env["SATURDAY_MODEL"] = "compatible/scripted"
	contains(t, saturday(1, "evolve", id, "--repo", checkout.Dir, "--yes"), "saturday resume evolve")
	saturday(0, "resume", "evolve")
	now = now.Add(2 * time.Hour)
	contains(t, saturday(0, "evolve", "--repo", checkout.Dir), "waits for your Yes")
	offered, err := home.Env.DB.Proposals(t.Context(), repo)
	check(t, err)
	contains(t, post("192.0.2.1", offered[0].ID, signing.Evolve, "", url.Values{"do": {"approve"}, "most": {"0"}}, http.StatusForbidden), "passphrase")
	if mails, _ := filepath.Glob(filepath.Join(home.Dir, "outbox", "*"+offered[0].ID+"*")); len(mails) != 1 || b.scouts > 0 {
		t.Fatalf("before the Yes: emails %v, %d runs", mails, b.scouts)
	}

	// A search that is stopped among the held-out cases goes on, with the same edits and the same query.
	stopped, stop := context.WithCancel(t.Context())
	stopAt := offered[0].Quote.Runs - offered[0].Quote.Heldout*offered[0].Quote.Repeats/2
	b.scouting = func() {
		if b.scouts == stopAt {
			stop()
		}
	}
	if cli.Run(stopped, []string{"evolve", "--repo", checkout.Dir, "--yes"}, cli.Process{System: world, Out: io.Discard, Err: io.Discard}) == 0 {
		t.Fatalf("the search was not stopped, in %d runs", b.scouts)
	}
	before := b.scouts
	if saturday(0, "evolve", "--repo", checkout.Dir, "--plan"); b.scouts != before {
		t.Errorf("--plan made %d runs", b.scouts-before)
	}
	contains(t, saturday(0, "evolve", "--repo", checkout.Dir), "goes on", "passed the gate", "+- "+cure)
	ended, err := home.Env.DB.Proposals(t.Context(), repo)
	check(t, err)
	if again := b.scouts - ended[0].Quote.Runs; again > 4*ended[0].Quote.Repeats || len(b.briefs) != 1 || ended[0].Queries != 1 {
		t.Errorf("%d runs over its quote, %d rounds of edits, %d queries", again, len(b.briefs), ended[0].Queries)
	}
	if status := checkout.Git("status", "--porcelain"); status != "" {
		t.Errorf("the working tree was touched: %s", status)
	}
	branch := "saturday/evolve-" + offered[0].ID
	contains(t, checkout.Git("log", "-1", branch), "Held out: better", "How to undo it")
	for _, how := range []string{"--no-guess", "--detach", "--create=trial"} { // a look at the branch is no merge
		checkout.Git("switch", how, branch)
		if said := saturday(0, "evolve", "--repo", checkout.Dir); strings.Contains(said, "being observed") {
			t.Fatalf("git switch %s was taken for a merge", how)
		}
		checkout.Git("switch", "-")
	}
	// A merge counts from any branch, and deleting the merged one is no rejection.
	checkout.Git("merge", branch)
	checkout.Git("branch", "--delete", branch)
	checkout.Git("switch", "--create=older", first)
	contains(t, saturday(0, "evolve", "--repo", checkout.Dir), "being observed")
	now = now.Add(31 * day)
	contains(t, saturday(0, "evolve", "--repo", checkout.Dir), "0 after", "not proof")
}
