package writepolicy_test

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

// FuzzJudge holds that every refusal has a reason, and that applying what is allowed writes nothing forbidden.
func FuzzJudge(f *testing.F) {
	for _, name := range []string{"a.go", "docs/é.md", ".github/x", "./.GitHub/x", "a/../.git/config", "../x", "Billing/a.go", "migrations/001.sql"} {
		for _, diff := range []string{create(name, "b"), change(name, "a", "b"), remove(name), move("rename", "a.go", name), move("rename", name, "b.go")} {
			f.Add(diff)
		}
	}
	base := snapshot.FromFiles(map[string]string{"a.go": "a\n", ".github/x": "a\n", "migrations/001.sql": "a\n"})
	rules := writepolicy.Rules{Mask: gitleaks.New(), Protected: []string{"billing"}}
	f.Fuzz(func(t *testing.T, diff string) {
		verdict := rules.Judge(base, []byte(diff))
		if verdict.Allowed != (len(verdict.Reasons) == 0) {
			t.Fatalf("%+v", verdict)
		}
		if !verdict.Allowed {
			return
		}
		p, err := patch.Parse([]byte(diff))
		if err != nil {
			t.Fatalf("allowed, but unreadable: %v", err)
		}
		changes, _ := p.Apply(t.Context(), base)
		for _, c := range changes {
			parts := strings.Split(strings.ToLower(path.Clean(c.Path)), "/")
			guarded := slices.ContainsFunc([]string{".git", ".github", ".saturday", "migrations"}, func(name string) bool { return slices.Contains(parts, name) })
			if guarded || parts[0] == "billing" || !filepath.IsLocal(c.Path) {
				t.Fatalf("allowed a write to %q", c.Path)
			}
		}
	})
}
