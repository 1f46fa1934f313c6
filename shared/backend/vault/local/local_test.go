package local

import (
	"testing"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/vaulttest"
	"github.com/saturday/saturday/shared/testenv"
)

func TestConforms(t *testing.T) {
	vaulttest.Conform(t, New(t.TempDir(), func(string) string { return "" }))
}

func TestAVariableComesFirst(t *testing.T) {
	env := map[string]string{}
	v := New(t.TempDir(), func(name string) string { return env[name] })
	testenv.Want(t, v.Put(t.Context(), vault.ModelKey, "file"), nil)
	env["SATURDAY_MODEL_KEY"] = "variable"
	if got, err := v.Get(t.Context(), vault.ModelKey); got != "variable" {
		t.Errorf("got %q, %v", got, err)
	}
	if v.Put(t.Context(), vault.ModelKey, "hidden") == nil {
		t.Error("stored a value that the variable hides")
	}
}
