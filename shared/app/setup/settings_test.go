package setup

import (
	"strings"
	"testing"
)

func TestAStackRefusesClaudeCode(t *testing.T) {
	const name = "claude-code/claude-opus-5-6"
	for _, text := range []string{"model: " + name, "stages: {build: " + name + "}"} {
		w := &wizard{}
		if err := w.setDraft(text); err == nil || !strings.Contains(err.Error(), "a stack cannot use Claude Code") || w.text != "" {
			t.Errorf("%s gave %v, and the draft %q", text, err, w.text)
		}
	}
}
