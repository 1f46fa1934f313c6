package evals_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/config/settings"
)

func TestNoVariableThatWeUseIsTakenForASlip(t *testing.T) {
	variable, seen := regexp.MustCompile(`SATURDAY_[A-Z_]*[A-Z]\b`), 0
	for name, text := range workingTree(t) {
		if strings.Contains(name, "stray") { // those tests mistype on purpose
			continue
		}
		for _, used := range variable.FindAllString(text, -1) {
			seen++
			if used != "SATURDAY_STAGE_MODEL" && settings.Strays([]string{used + "=1"}, func(string) string { return "1" }) != nil {
				t.Errorf("%s uses %s; add it to innerVariables in shared/config/settings/stray.go", name, used)
			}
		}
	}
	if seen == 0 {
		t.Error("no variable was found")
	}
}
