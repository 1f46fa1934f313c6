package web

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	deviceLife    = 180 * 24 * time.Hour
	devicePurpose = "device"
	noPassphrase  = "This needs your passphrase, because you are not at the computer that runs Saturday, and none is set. " +
		"Set one with `saturday passphrase` (on AWS, `saturday setup`), then try again."
)

// guard asks for the passphrase before anything that spends money or turns something on, so that a forwarded email approves nothing.
// A page shows it with the "passphrase" template, and calls check before it acts.
type guard struct {
	// Ask is set when this device must give the passphrase. Blocked tells the visitor if one is needed and none is set.
	Ask     bool
	Blocked string
	hash    string
}

// guard finds what this visitor must do to be trusted. It changes nothing.
// A passphrase that is set is asked for on loopback too, since a TCP forward such as ssh -L cannot be told from it.
func (v *visit) guard(ctx context.Context) (guard, error) {
	hash, err := v.Vault.Get(ctx, vault.Passphrase)
	if errors.Is(err, vault.ErrNotSet) {
		if loopback(v.linker.Base, v.request) {
			return guard{}, nil
		}
		return guard{Blocked: noPassphrase}, nil
	}
	return guard{Ask: err != nil || !v.trusted(hash), hash: hash}, err
}

// check checks the posted passphrase, if one is needed, and remembers the device. It refuses with an *formError.
func (g *guard) check(ctx context.Context, v *visit) error {
	guess := v.field("passphrase")
	switch {
	case g.Blocked != "":
		return &formError{status: http.StatusForbidden, Text: "Nothing was done."}
	case !g.Ask:
		return nil
	case strings.TrimSpace(guess) == "":
		return &formError{http.StatusForbidden, "Enter your passphrase to confirm.", "passphrase"}
	}
	wait, err := v.Env.DB.CountGuess(ctx, g.hash, v.now)
	if err != nil {
		return err
	}
	if wait > 0 {
		v.header.Set("Retry-After", strconv.Itoa(int(wait/time.Second)+1))
		return &formError{status: http.StatusTooManyRequests, Text: "There have been too many wrong passphrases, so this one was not checked. " +
			"Try again in " + roughly(wait) + ", or use a device on which you have entered it before."}
	}
	if err := signing.CheckPassphrase(g.hash, guess); errors.Is(err, signing.ErrWrongPassphrase) {
		return &formError{http.StatusForbidden, "That is not the passphrase. Nothing was done.", "passphrase"}
	} else if err != nil {
		v.log(ctx, err)
		return &formError{status: http.StatusInternalServerError, Text: "The stored passphrase is damaged. Set it again with `saturday passphrase`."}
	}
	g.Ask = false
	v.trust(g.hash)
	v.log(ctx, v.Env.DB.ForgetGuesses(ctx))
	return nil
}

// deviceCookie is Lax, not Strict, because the visitor arrives from a mail site.
func (v *visit) deviceCookie() *http.Cookie {
	cookie := &http.Cookie{Name: "saturday-device", Path: "/", MaxAge: int(deviceLife / time.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if !strings.HasPrefix(strings.ToLower(v.linker.Base), "http://") {
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	return cookie
}

// trust binds the cookie to the passphrase's hash, so that a new passphrase forgets every device.
func (v *visit) trust(hash string) {
	keys, cookie := v.linker.Keys, v.deviceCookie()
	cookie.Value = keys.Sign(signing.Link{Action: signing.Device, Subject: keys.Stamp(devicePurpose, hash), Expires: v.now.Add(deviceLife)})
	v.header.Add("Set-Cookie", cookie.String())
}

func (v *visit) trusted(hash string) bool {
	return slices.ContainsFunc(v.request.CookiesNamed(v.deviceCookie().Name), func(cookie *http.Cookie) bool {
		link, err := v.linker.Keys.Open(cookie.Value, v.now)
		return err == nil && link.Action == signing.Device && v.linker.Keys.Verify(link.Subject, devicePurpose, hash) == nil
	})
}

// loopback reports whether the visitor is at this computer. The remote address is not enough: a tunnel also
// connects from loopback, and so does a browser under a DNS rebinding attack.
func loopback(base string, r *http.Request) bool {
	for name := range r.Header {
		if forwards(strings.ToLower(name)) {
			return false
		}
	}
	configured, err := url.Parse(base)
	return err == nil && Loopback(configured.Host) && Loopback(r.Host) && Loopback(r.RemoteAddr)
}

func forwards(header string) bool {
	return header == "via" || strings.Contains(header, "forwarded") || strings.HasSuffix(header, "-ip")
}

// Loopback reports whether a host, with or without a port, names this computer alone.
func Loopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	ip, err := netip.ParseAddr(name)
	return strings.EqualFold(name, "localhost") || (err == nil && ip.IsLoopback())
}
