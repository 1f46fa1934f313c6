package evolve_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/web"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/notify"
	"github.com/saturday/saturday/shared/safety/signing"
)

func TestALinkApprovesASearchOnceAndOnlyByPost(t *testing.T) {
	r := newRig(t)
	r.after(time.Hour)
	p := r.latest(forPattern, record.ProposalOffered)
	linker := signing.Linker{Base: "http://127.0.0.1:7878", Keys: signing.NewKeys(), Life: day}
	site := web.New(web.Options{
		Env: r.Env, Caps: r.settings.Caps, Vault: local.New(t.TempDir(), func(string) string { return "" }),
		Mailer: notify.Mailer{Linker: func(context.Context) (signing.Linker, error) { return linker, nil }},
	})
	visit := func(method string, status int) string {
		t.Helper()
		form := url.Values{"do": {"approve"}, "most": {p.Quote.Most.String()}}
		request := httptest.NewRequestWithContext(t.Context(), method, linker.URL(r.now, p.Repo, p.ID, signing.Evolve), strings.NewReader(form.Encode()))
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		request.RemoteAddr = "127.0.0.1:1234"
		page := httptest.NewRecorder()
		if site.ServeHTTP(page, request); page.Code != status {
			t.Fatalf("%s gives %d:\n%s", method, page.Code, page.Body)
		}
		return page.Body.String()
	}
	contains(t, visit(http.MethodGet, http.StatusOK), "about "+p.Quote.Estimate.String(), `name="most" value="`+p.Quote.Most.String())
	r.latest(forPattern, record.ProposalOffered)
	visit(http.MethodPost, http.StatusSeeOther)
	visit(http.MethodPost, http.StatusConflict)
	if r.latest(forPattern, record.ProposalApproved); r.ledger().Held[p.ID] != p.Quote.Most {
		t.Errorf("the ledger is %+v", r.ledger())
	}
}
