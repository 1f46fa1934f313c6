package signing_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/safety/signing"
)

// Links and stamps that are already out must open in every later release. Never change these.
const (
	pinnedRing  = "AAECAwQFBgcICQoLDA0O" + "DxAREhMUFRYXGBkaGxwdHh8" // the bytes 0 to 31
	pinnedLink  = "AenNhDHgnaibDQN5ZXMEazdkMhFleGFtcGxlLnRlc3Qvc2hvcJXJbEp09lC7whgv75Jrlro"
	pinnedStamp = "6c2EMdAhEH66hXhxyXmdTSy03lXcSycG-5pSCXfV9dXWoJl1"
)

func pinned(t testing.TB) (keys signing.Keys, link signing.Link, now time.Time) {
	t.Helper()
	keys, err := signing.ParseKeys(pinnedRing)
	if err != nil {
		t.Fatal(err)
	}
	now = time.Date(2026, 3, 14, 6, 0, 0, 0, time.UTC)
	return keys, signing.Link{Repo: "example.test/shop", Subject: "k7d2", Action: signing.Yes, Expires: now.Add(time.Hour)}, now
}

func refused(link signing.Link, err error) bool {
	return link == signing.Link{} && (errors.Is(err, signing.ErrTampered) || errors.Is(err, signing.ErrUnknownKey))
}

func TestPinnedVectors(t *testing.T) {
	keys, link, now := pinned(t)
	if got, err := keys.Open(pinnedLink, now); err != nil || got != link {
		t.Errorf("Open = %+v, %v", got, err)
	}
	if err := keys.Verify(pinnedStamp, "build", "a", "b"); err != nil {
		t.Error(err)
	}
	linker := signing.Linker{Base: "https://pages.test/", Keys: keys, Life: time.Hour}
	if got := linker.URL(now, link.Repo, link.Subject, link.Action); got != "https://pages.test/l/"+pinnedLink {
		t.Errorf("URL = %s", got)
	}
}

// changes lists every token that is one insertion, substitution, deletion or cut away.
func changes(token string) []string {
	var out []string
	for i := range len(token) + 1 {
		rest := token[min(i+1, len(token)):]
		out = append(out, token[:i], token[i:], token[:i]+rest)
		for _, c := range strings.Split("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_+/=. \r\n", "") {
			out = append(out, token[:i]+c+token[i:], token[:i]+c+rest)
		}
	}
	return out
}

func TestNoChangeToALinkVerifies(t *testing.T) {
	keys, link, now := pinned(t)
	for _, link.Subject = range []string{"", "a", "ab"} { // each count of spare bits in the last character
		token := keys.Sign(link)
		for _, changed := range changes(token) {
			if changed != token && !refused(keys.Open(changed, now)) {
				t.Fatalf("%q opens, and the token was %q", changed, token)
			}
		}
	}
}

func TestRandomLinksOpenAndDoNotSplice(t *testing.T) {
	keys, _, now := pinned(t)
	random := rand.New(rand.NewPCG(3, 4))
	text := func() string {
		data := make([]byte, random.IntN(200))
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		return string(data)
	}
	previous := pinnedLink
	for range 2000 {
		link := signing.Link{Repo: text(), Subject: text(), Action: signing.Action(text()), Expires: now.Add(time.Duration(1+random.IntN(1e9)) * time.Second)}
		token := keys.Sign(link)
		if got, err := keys.Open(token, now); err != nil || got != link {
			t.Fatalf("%+v opened as %+v, %v", link, got, err)
		}
		spliced := token[:random.IntN(len(token))] + previous[random.IntN(len(previous)):]
		if spliced != token && spliced != previous && !refused(keys.Open(spliced, now)) {
			t.Fatalf("the splice %q opens", spliced)
		}
		previous = token
	}
}

func FuzzOpen(f *testing.F) {
	keys, _, now := pinned(f)
	for _, seed := range []string{pinnedLink, pinnedLink + "\n", pinnedStamp, "", "AQ"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, token string) {
		if refused(keys.Open(token, now)) == (token == pinnedLink) {
			t.Errorf("wrong answer for %q", token)
		}
	})
}

func TestAnExpiredLinkSaysWhatItWas(t *testing.T) {
	keys, link, _ := pinned(t)
	if _, err := keys.Open(pinnedLink, link.Expires.Add(-time.Nanosecond)); err != nil {
		t.Errorf("just before expiry: %v", err)
	}
	if got, err := keys.Open(pinnedLink, link.Expires); !errors.Is(err, signing.ErrExpired) || got != link {
		t.Errorf("at expiry: %+v, %v", got, err)
	}
}

func TestRotationKeepsOldLinks(t *testing.T) {
	old, link, now := pinned(t)
	rotated, err := signing.ParseKeys("\ufeff" + old.Rotate().Rotate().Encode() + "\r\n")
	if err != nil {
		t.Fatal(err)
	}
	_, oldErr := rotated.Open(pinnedLink, now)
	_, newErr := rotated.Open(rotated.Sign(link), now)
	if err := errors.Join(oldErr, newErr, rotated.Verify(pinnedStamp, "build", "a", "b")); err != nil {
		t.Error(err)
	}
	if _, err := old.Open(rotated.Sign(link), now); !errors.Is(err, signing.ErrUnknownKey) {
		t.Errorf("the old key still signs: %v", err)
	}
}

func TestBadKeysSealNothing(t *testing.T) {
	keys, link, now := pinned(t)
	for _, text := range []string{"", "hunter2", pinnedRing[:40], pinnedRing + ","} {
		if _, err := signing.ParseKeys(text); err == nil || strings.Contains(err.Error(), pinnedRing[:8]) {
			t.Errorf("ParseKeys(%q): %v", text, err)
		}
	}
	var none signing.Keys
	if !refused(none.Open(none.Sign(link), now)) || none.Verify(none.Stamp("build"), "build") == nil {
		t.Error("an empty ring verifies")
	}
	if got := fmt.Sprintf("%v %#v", keys, keys); got != "seal.Keys(1) seal.Keys(1)" {
		t.Errorf("keys print as %s", got)
	}
}

func TestAStampFitsOnlyItsOwnFields(t *testing.T) {
	keys, _, _ := pinned(t)
	for _, f := range [][]string{{"merge", "a", "b"}, {"build", "ab"}, {"build", "ab", ""}, {"build", "b", "a"}, {"build", "a", "b", ""}, {"builda", "b"}} {
		if err := keys.Verify(pinnedStamp, f[0], f[1:]...); !errors.Is(err, signing.ErrTampered) {
			t.Errorf("%q: %v", f, err)
		}
	}
	for _, changed := range changes(pinnedStamp) {
		if changed != pinnedStamp && keys.Verify(changed, "build", "a", "b") == nil {
			t.Fatalf("%q verifies", changed)
		}
	}
}
