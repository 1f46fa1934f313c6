package assigned_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestGeneratedPasswordsAreFoundWhole(t *testing.T) {
	const alphabet, rounds = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!@#$%^&*()-_=+?.", 10_000
	random := rand.New(rand.NewPCG(3, 4))
	var missed []string
	for range rounds {
		secret := make([]byte, 12+random.IntN(39))
		for i := range secret {
			secret[i] = alphabet[random.IntN(len(alphabet))]
		}
		if text := strings.ReplaceAll(forms[random.IntN(len(forms))], "§", string(secret)); !slices.Contains(found(text), string(secret)) {
			missed = append(missed, text)
		}
	}
	// An unquoted value can be valid code by chance.
	if t.Logf("%d missed", len(missed)); len(missed) > rounds/500 {
		t.Errorf("%d of %d were missed:\n%s", len(missed), rounds, strings.Join(missed, "\n"))
	}
}
