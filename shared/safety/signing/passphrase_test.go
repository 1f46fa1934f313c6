package signing_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/safety/signing"
)

// pinnedHash is of "café au lait". Stored hashes must check in every later release.
const pinnedHash = "$argon2id$v=19$m=19456,t=2,p=1$nJcWDw6mJKI7sBs83kyR9Q$k/+Q3Ql1RkCYUN7HduPxCYjnRwJxBg8ySLofjAmg4Ig"

func TestPassphrase(t *testing.T) {
	fresh, err := signing.HashPassphrase("café au lait")
	if err != nil || fresh == pinnedHash {
		t.Fatalf("HashPassphrase = %q, %v; want a new salt", fresh, err)
	}
	for _, hash := range []string{fresh, pinnedHash + "\n"} {
		if err := signing.CheckPassphrase(hash, "cafe\u0301 au lait "); err != nil {
			t.Errorf("as a phone types it: %v", err)
		}
		if err := signing.CheckPassphrase(hash, "cafe au lait"); !errors.Is(err, signing.ErrWrongPassphrase) {
			t.Errorf("a wrong guess: %v", err)
		}
	}
	if _, err := signing.HashPassphrase(" short    "); err == nil {
		t.Error("a short passphrase was taken")
	}
}

func TestADamagedHashIsNotAWrongGuess(t *testing.T) {
	for _, hash := range []string{
		"", "café au lait", pinnedHash[:len(pinnedHash)-4],
		strings.Replace(pinnedHash, "t=2", "t=0", 1), strings.Replace(pinnedHash, "19456", "4000000000", 1),
	} {
		if err := signing.CheckPassphrase(hash, "café au lait"); err == nil || errors.Is(err, signing.ErrWrongPassphrase) {
			t.Errorf("%q: %v", hash, err)
		}
	}
}
