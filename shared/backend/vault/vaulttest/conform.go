// Package vaulttest has the suite that every vault.Vault passes.
package vaulttest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/testenv"
)

// Conform checks an empty vault against the contract of vault.Vault.
func Conform(t *testing.T, v vault.Vault) {
	ctx := t.Context()
	holds := func(want string) {
		t.Helper()
		if got, err := v.Get(ctx, vault.LinkKeys); got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	_, err := v.Get(ctx, vault.LinkKeys)
	testenv.Want(t, err, vault.ErrNotSet)
	winners := testenv.Race(t, 50, vault.ErrExists, func(i int) error { return v.Create(ctx, vault.LinkKeys, fmt.Sprint(i)) })
	if len(winners) != 1 {
		t.Fatalf("winners: %v", winners)
	}
	holds(fmt.Sprint(winners[0]))
	for _, text := range []string{"a{{b}}c", "saturday-base64:YQ=="} {
		testenv.Want(t, v.Put(ctx, vault.LinkKeys, text), nil)
		holds(text)
	}
	testenv.Want(t, v.Put(ctx, vault.LinkKeys, "\ufeffclé\nnext\r\n"), nil)
	for _, bad := range []string{" ", "\xff", strings.Repeat("x", vault.MaxValue+1)} {
		if v.Put(ctx, vault.LinkKeys, bad) == nil {
			t.Errorf("stored %.10q", bad)
		}
	}
	holds("clé\nnext")
	if v.Put(ctx, "unknown", "x") == nil {
		t.Error("stored an unknown secret")
	}
}
