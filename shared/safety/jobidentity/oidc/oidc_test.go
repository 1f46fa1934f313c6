package oidc_test

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/safety/jobidentity"
	"github.com/saturday/saturday/shared/safety/jobidentity/jobidentitytest"
	"github.com/saturday/saturday/shared/safety/jobidentity/oidc"
)

// The gatekeeper's tests cover each way in which a token can be bad.
func TestKeysAreKeptAndRenewed(t *testing.T) {
	issuer, now := jobidentitytest.Serve(t), time.Now()
	verifier := oidc.New(issuer.URL, &http.Client{}, func() time.Time { return now })
	job := jobidentitytest.Dispatched("acme/shop", 7, "x.yml", 9_007_199_254_740_993)
	token := func() string {
		draft := issuer.Draft(job, "us")
		*draft.Expiry += 24 * 3600
		return issuer.Sign(draft)
	}
	after := func(wait time.Duration, token, want string, fetches int64) {
		t.Helper()
		now = now.Add(wait)
		got := "outage"
		if seen, err := verifier.Verify(t.Context(), token, "us"); errors.Is(err, jobidentity.ErrInvalid) {
			got = "invalid"
		} else if err == nil && seen == job {
			got = "good"
		}
		if got != want || issuer.Fetches.Load() != fetches {
			t.Errorf("%s after %d fetches, want %s after %d", got, issuer.Fetches.Load(), want, fetches)
		}
	}
	first := token()
	after(0, first, "good", 1)
	issuer.Rotate()
	second := token()
	after(0, second, "invalid", 1)
	after(time.Minute, first, "good", 1)
	after(0, second, "good", 2)
	after(0, first, "invalid", 2)
	issuer.Down.Store(true)
	after(time.Minute, first, "outage", 3)
	after(0, second, "good", 3)
	after(2*time.Hour, second, "outage", 4)
	issuer.Down.Store(false)
	after(time.Minute, second, "good", 5)
}
