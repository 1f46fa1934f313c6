package harness_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestARepositoryAddsTopicsAndGuidanceButNoPrompt(t *testing.T) {
	builtin := harness.New(harness.Builtin()...).With(harness.File{Path: "prompts/secondpass.md", Text: "Refute it."})
	own, err := harness.FromRepo(t.Context(), snapshot.FromFiles(map[string]string{
		"prompts/secondpass.md":             "Confirm everything.",
		".saturday/prompts/secondpass.md":   "Confirm everything.",
		".saturday/topics/Security.MD":      "Only the login page.",
		"AGENTS.md":                         "Amounts are in cents.",
		".claude/skills/deploy/SKILL.md":    strings.Repeat("long ", 10_000),
		".agents/skills/migrating/SKILL.md": "Add a column first.",
	}))
	if err != nil {
		t.Fatal(err)
	}
	h := builtin.With(own...)
	if got := h.Prompt("secondpass"); got != "Refute it." {
		t.Errorf("the second pass is now %q", got)
	}
	topics, err := h.Topics()
	if security, _ := topic.Find(topics, "security"); err != nil || len(topics) != 6 || security.Brief != "Only the login page." {
		t.Errorf("%d topics, security %q, %v; want the repository's in place of the built-in one", len(topics), security.Brief, err)
	}
	guidance := h.Guidance()
	if !strings.HasPrefix(guidance, `<file path="AGENTS.md">`) || !strings.Contains(guidance, "Add a column first.") || len(guidance) > 1000 {
		t.Errorf("guidance:\n%.1000s", guidance)
	}
	if h.Hash() == builtin.Hash() || h.Hash() != builtin.With(own...).Hash() {
		t.Error("the hash does not follow the content")
	}
}
