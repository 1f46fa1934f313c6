package setup

import (
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
)

func TestAStacksKeysStayWithTheirProviders(t *testing.T) {
	secrets := local.New(t.TempDir(), func(string) string { return "" })
	claude, gpt := settings.Settings{Model: "anthropic/a"}, settings.Settings{Model: "openai/b"}
	both := settings.Settings{Model: "anthropic/a", Stages: map[settings.Stage]settings.StageModel{settings.Build: {Model: "openai/b"}}}
	gateway := settings.Settings{Model: "openai/b", ModelURL: "http://127.0.0.1:1"}
	var before settings.Settings
	for _, step := range []struct {
		owner settings.Settings
		env   map[string]string
		want  string // the general key, Anthropic's and OpenAI's, or else the refusal
	}{
		{claude, map[string]string{"ANTHROPIC_API_KEY": "A", "OPENAI_API_KEY": "O"}, "[A  ]"},
		{gpt, map[string]string{"OPENAI_API_KEY": "O"}, "--replace model-key,"},
		{both, map[string]string{"OPENAI_API_KEY": "O", "SATURDAY_MODEL_KEY": "unclear"}, "[A A O]"},
		{gpt, nil, "[A A O]"},
		{gateway, nil, "--replace model-key-openai,"},
	} {
		w := wizard{Setup: Setup{Vault: secrets, Getenv: func(name string) string { return step.env[name] }, Say: func(string) {}}, stored: before.Model, before: before, owner: step.owner}
		err := w.modelKeys(t.Context())
		var keys []string
		for _, name := range []vault.Name{vault.ModelKey, vault.ModelKeyOf("anthropic"), vault.ModelKeyOf("openai")} {
			key, _ := vault.Optional(t.Context(), secrets, name)
			keys = append(keys, key)
		}
		if got := fmt.Sprint(keys, err); !strings.Contains(got, step.want) || (err == nil) != strings.HasPrefix(step.want, "[") {
			t.Fatalf("%+v gave %s", step, got)
		}
		if err == nil {
			before = step.owner
		}
	}
}
