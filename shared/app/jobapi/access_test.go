package jobapi_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/testenv"
)

func TestAJobGetsTheKeysOfItsStagesAndNoOthers(t *testing.T) {
	stored := map[string]string{"SATURDAY_MODEL_KEY": "general", "SATURDAY_MODEL_KEY_OPENAI": "openai", "SATURDAY_MODEL_KEY_COMPATIBLE": "server"}
	secrets := local.New(t.TempDir(), func(name string) string { return stored[name] })
	for names, want := range map[[2]string]string{
		{"anthropic/a", "anthropic/a"}:  "general,,,w",
		{"anthropic/a", "compatible/c"}: "general,,server,w",
		{"anthropic/a", "openai/o"}:     ",openai,,w",
	} {
		owner := settings.Settings{Model: names[0], Workspace: "w", Stages: map[settings.Stage]settings.StageModel{settings.Audit: {Model: names[1]}}}
		granted, err := jobapi.Grant(t.Context(), owner, secrets)
		testenv.Want(t, err, nil)
		sent, _ := json.Marshal(granted)
		var a jobapi.Access
		testenv.Want(t, json.Unmarshal(sent, &a), nil)
		got := fmt.Sprintf("%s,%s,%s,%s", a.Secret(vault.ModelKey), a.Secret(vault.ModelKeyOf("openai")), a.Secret(vault.ModelKeyOf("compatible")), a.Settings().Workspace)
		if got != want {
			t.Errorf("%v: got %s, want %s", names, got, want)
		}
	}
}
