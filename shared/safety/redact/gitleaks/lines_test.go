package gitleaks_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

func TestEachLineIsMaskedAsInTheWholeFile(t *testing.T) {
	masker, gap := gitleaks.New(), strings.Repeat("\nplain code", 20)+"\n"
	for _, text := range []string{
		"é = '" + token + "'" + gap + "end",
		`api_key = "` + random + `"` + gap + "send(" + random + ")",
		"password = '" + strong + "'" + gap + "login('" + strong + "')",
		gap + "- name: DB_PASSWORD\n  value: swordfish" + gap,
		gap + "password: |" + strings.Repeat("\n  short", 12) + gap,
		"api_key =\n  \"" + random + `"` + gap,
		gap + begin + strings.Repeat("\n"+random, 30) + "\nshort\n" + end + gap,
		"kind: " + "Secret\nmetadata:\n  name: shop\ndata:\n  login: " + random[:16] + gap,
	} {
		whole := masker.Mask(text)
		if whole == text {
			t.Fatalf("there is no secret in %q", text)
		}
		for i, want := range strings.Split(whole, "\n") {
			if got := redact.MaskLines(masker, text, []int{i + 1})[0]; got != want {
				t.Errorf("line %d is %q, want %q", i+1, got, want)
			}
		}
	}
}
