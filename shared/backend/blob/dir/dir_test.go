package dir

import (
	"os"
	"testing"

	"github.com/saturday/saturday/shared/backend/blob/blobtest"
	"github.com/saturday/saturday/shared/testenv"
)

func TestConforms(t *testing.T) { blobtest.Conform(t, New(t.TempDir()+"/new")) }

func TestALinkCannotLeadOut(t *testing.T) {
	s := New(t.TempDir())
	if err := os.Symlink(t.TempDir(), s.Path("link")); err != nil {
		testenv.LeaveOut(t, "needs symbolic links: "+err.Error())
	}
	if s.Put(t.Context(), "link/a", nil) == nil {
		t.Error("wrote outside the root")
	}
}
