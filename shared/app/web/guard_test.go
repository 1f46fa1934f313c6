package web_test

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/signing"
)

func TestOnlyThisComputerNeedsNoPassphrase(t *testing.T) {
	header := func(name string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, "192.0.2.7") }
	}
	for name, c := range map[string]struct {
		base  string
		alter func(*http.Request)
		local bool
	}{
		"address":          {laptop, func(*http.Request) {}, true},
		"localhost":        {"http://localhost:7878", func(r *http.Request) { r.RemoteAddr = "[::1]:50000" }, true},
		"public base":      {cloud, func(r *http.Request) { r.Host = "127.0.0.1:7878" }, false},
		"other host":       {laptop, func(r *http.Request) { r.Host = "localhost.example.test:7878" }, false},
		"other peer":       {laptop, func(r *http.Request) { r.RemoteAddr = "192.0.2.7:50000" }, false},
		"no peer":          {laptop, func(r *http.Request) { r.RemoteAddr = "" }, false},
		"forwarded":        {laptop, header("Forwarded"), false},
		"x-forwarded-for":  {laptop, header("X-Forwarded-For"), false},
		"cf-connecting-ip": {laptop, header("Cf-Connecting-Ip"), false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.base)
			d := r.device()
			d.alter = func(request *http.Request) *http.Request { c.alter(request); return request }
			f := r.add(title)
			s := d.send(http.MethodPost, r.link(f.ID, signing.Yes), map[string][]string{"round": {"1"}, "route": {"build"}, "most": {"$25.00"}, "passphrase": {"anything"}})
			if c.local {
				s.want(http.StatusOK, "Your Yes is recorded")
				return
			}
			s.want(http.StatusForbidden, "saturday passphrase")
			r.wantState(f, finding.Waiting)
		})
	}
}

func TestThePassphraseIsAskedOncePerDevice(t *testing.T) {
	r := newRig(t, cloud)
	r.setPassphrase(passphrase)
	phone := r.device()
	yes := func(d *device, title string) screen { return d.get(r.link(r.add(title).ID, signing.Yes)) }

	yes(phone, "first").want(http.StatusOK, "Passphrase").
		press("Confirm").want(http.StatusForbidden, "Enter your passphrase").
		press("Confirm", "passphrase", "a wrong guess").want(http.StatusForbidden, "not the passphrase").
		press("Confirm", "passphrase", passphrase).want(http.StatusOK, "Your Yes is recorded")
	if c := phone.cookies[0]; !c.HttpOnly || !c.Secure || c.SameSite != http.SameSiteLaxMode {
		t.Errorf("the cookie is %v", c)
	}
	yes(phone, "second").lacks("Passphrase").press("Confirm").want(http.StatusOK)

	forwarded := r.device()
	forwarded.cookies = []*http.Cookie{{Name: phone.cookies[0].Name, Value: r.link("", signing.Dashboard)[len(cloud+"/l/"):]}}
	yes(forwarded, "third").press("Confirm").want(http.StatusForbidden)

	r.setPassphrase("other words altogether")
	yes(phone, "fourth").press("Confirm").want(http.StatusForbidden)

	must(t, r.vault.Put(t.Context(), vault.Passphrase, "stored without hashing"))
	yes(phone, "fifth").press("Confirm", "passphrase", "stored without hashing").want(http.StatusInternalServerError, "Set it again")
}

func TestGuessesAreThrottledWithoutLockingOutATrustedDevice(t *testing.T) {
	r := newRig(t, cloud)
	r.setPassphrase(passphrase)
	phone := r.device()
	phone.get(r.link(r.add("first").ID, signing.Yes)).press("Confirm", "passphrase", passphrase).want(http.StatusOK)

	form := r.device().get(r.link(r.add("second").ID, signing.Yes))
	var checked atomic.Int64
	var guesses sync.WaitGroup
	for range 20 {
		guesses.Go(func() {
			if form.press("Confirm", "passphrase", "a wrong guess").Code != http.StatusTooManyRequests {
				checked.Add(1)
			}
		})
	}
	guesses.Wait()
	if checked.Load() != 5 {
		t.Fatalf("%d of 20 guesses at once were checked, want 5", checked.Load())
	}
	form.press("Confirm", "passphrase", passphrase).want(http.StatusTooManyRequests, "in 1 minute")
	phone.get(r.link(r.add("third").ID, signing.Yes)).press("Confirm").want(http.StatusOK)

	r.now = r.now.Add(time.Minute)
	form.press("Confirm", "passphrase", "a wrong guess").want(http.StatusForbidden)
	form.press("Confirm", "passphrase", passphrase).want(http.StatusTooManyRequests, "in 2 minutes")
	r.setPassphrase("other words altogether")
	form.press("Confirm", "passphrase", "other words altogether").want(http.StatusOK)
}

func TestALinkPausesAndThePassphraseResumes(t *testing.T) {
	r := newRig(t, cloud)
	r.setPassphrase(passphrase)
	paused := r.device().get(r.link("", signing.Pause)).lacks("Passphrase").press("Pause").want(http.StatusOK, "Saturday is paused")
	paused.press("Resume", "passphrase", "a wrong guess").want(http.StatusForbidden)
	if switches.Allow(t.Context(), r.desk.Switches, switches.Research) == nil {
		t.Fatal("research may still run")
	}
	paused.press("Resume", "passphrase", passphrase).want(http.StatusOK, "running again")
	must(t, switches.Allow(t.Context(), r.desk.Switches, switches.Research))
}
