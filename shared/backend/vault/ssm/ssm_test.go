package ssm

import (
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/vaulttest"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
)

func TestConformsAndCaches(t *testing.T) {
	_, cfg := moto.Start(t)
	now := time.Now()
	v := New(cfg, "/saturday/secrets", func() time.Time { return now })
	vaulttest.Conform(t, v)
	testenv.Want(t, New(cfg, "/saturday/secrets/", time.Now).Put(t.Context(), vault.LinkKeys, "rotated"), nil)
	for _, fresh := range []bool{false, true} {
		if got, err := v.Get(t.Context(), vault.LinkKeys); err != nil || (got == "rotated") != fresh {
			t.Errorf("fresh %v: got %q, %v", fresh, got, err)
		}
		now = now.Add(cacheLife)
	}
}
