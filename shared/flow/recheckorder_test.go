package flow_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
)

func TestUrgentFindingsAreReadAgainFirstAndThenThoseLongestInDoubt(t *testing.T) {
	code := map[string]string{}
	claims := []claim{
		{Title: "Passwords are logged", Severity: finding.High, Evidence: []finding.Evidence{quote("latest.py", "log(password)")}},
		{Title: "A lock leaks on an early return", Severity: finding.Medium, Evidence: []finding.Evidence{quote("later.py", "lock.acquire()")}},
		{Title: "Only the first page is read", Severity: finding.Low, Evidence: []finding.Evidence{quote("oldest.py", "fetch(page=1)")}},
		{Title: "Anyone can run a command", Severity: finding.Urgent, Evidence: []finding.Evidence{quote("urgent.py", "system(query)")}},
	}
	for i, c := range claims {
		claims[i].Body, code[c.Evidence[0].Path] = c.Title+".", "import os\n"+c.Evidence[0].Quote+"\n"
	}
	r := newRig(t, code)
	r.researcher = reports("urgent.py", claims...)
	r.scout("security")

	// With no model, a change leaves a finding in doubt.
	r.researcher = nil
	for _, file := range []string{"oldest.py", "later.py"} {
		r.git.Commit(map[string]string{file: code[file] + "pass\n"})
		r.scout("")
	}
	r.git.Commit(map[string]string{"latest.py": code["latest.py"] + "pass\n", "urgent.py": code["urgent.py"] + "pass\n"})
	r.researcher = idle()
	r.scout("")

	var order []string
	for _, opening := range r.rechecks() {
		order = append(order, claims[slices.IndexFunc(claims, func(c claim) bool { return strings.Contains(opening, c.Title) })].Evidence[0].Path)
	}
	if want := []string{"urgent.py", "oldest.py", "later.py", "latest.py"}; !slices.Equal(order, want) {
		t.Errorf("they were read in the order %v, want %v", order, want)
	}
}
