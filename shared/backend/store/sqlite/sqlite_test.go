package sqlite

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/store/storetest"
	"github.com/saturday/saturday/shared/testenv"
)

func mustOpen(t *testing.T, path string) *Store {
	t.Helper()
	s, err := Open(t.Context(), path)
	testenv.Want(t, err, nil)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func TestConforms(t *testing.T) { storetest.Conform(t, mustOpen(t, filepath.Join(t.TempDir(), "db"))) }

func TestFilesArePrivateAtAnOddPath(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither these modes nor these names")
	}
	path := filepath.Join(t.TempDir(), "my é ?x=1#%41", "a?.db")
	mustOpen(t, path)
	for _, name := range []string{filepath.Dir(path), path, path + "-wal", path + "-shm"} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestMigrationsAreAtomicAndANewerSchemaIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	s := mustOpen(t, path)
	next := append(migrations(), "CREATE TABLE later (x)")
	if s.migrate(t.Context(), append(next, "nonsense")) == nil {
		t.Fatal("a broken migration passed")
	}
	mustOpen(t, path)
	testenv.Want(t, s.migrate(t.Context(), next), nil)
	_, err := Open(t.Context(), path)
	testenv.Want(t, err, ErrNewer)
}

// The test runs itself as each racing process.
func TestProcessesRaceToOpenAndWrite(t *testing.T) {
	if path := os.Getenv("RACE_DB"); path != "" {
		testenv.Want(t, mustOpen(t, path).Commit(t.Context(), []store.Write{{Partition: "p", Key: os.Getenv("RACE_KEY")}}), nil)
		return
	}
	path := filepath.Join(t.TempDir(), "new", "db")
	testenv.Race(t, 12, nil, func(i int) error {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{"RACE_DB=" + path, fmt.Sprint("RACE_KEY=", i)}
		if out, err := child.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		return nil
	})
	if items, err := store.All(t.Context(), mustOpen(t, path), "p", ""); len(items) != 12 {
		t.Errorf("%d of 12 writes are there: %v", len(items), err)
	}
}
