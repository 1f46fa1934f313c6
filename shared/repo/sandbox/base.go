package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

const manifestFile = "files.json"

// Base is a commit after set-up: its code, with whatever set-up installed and built. Runs start from it and cannot change it.
type Base struct {
	dir   string
	files manifest
}

// manifest gives the version of each repository file in a Base. It is empty for a file that set-up changed.
type manifest map[string]string

func version(e snapshot.Entry) string { return fmt.Sprint(e.ID, " ", e.Mode) }

// Root is the folder that holds the base's code, home and downloads.
func (b *Base) Root() string { return filepath.Join(b.dir, "root") }

// tracks reports whether the repository had files in a folder when set-up ran.
func (b *Base) tracks(folder string) bool {
	for name := range b.files {
		if strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}

// Prepare returns the Base kept in dir. If there is none yet, it copies code there and calls setUp, which runs its steps
// with the function that it is given. Nothing is kept if setUp fails.
func (b *Box) Prepare(ctx context.Context, dir string, code *snapshot.Snapshot, setUp func(run func(Step) (Exit, error)) error) (*Base, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	unlock, err := lock(ctx, filepath.Join(dir, "prepare.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	base := &Base{dir: dir}
	if data, err := os.ReadFile(filepath.Join(dir, manifestFile)); err == nil && json.Unmarshal(data, &base.files) == nil && isDir(base.Root()) {
		return base, nil
	}

	work, err := emptyScratch(filepath.Join(dir, "work"))
	if err != nil {
		return nil, err
	}
	defer work.remove()
	if err := work.fill(ctx, code); err != nil {
		return nil, fmt.Errorf("copy the code into the sandbox: %w", err)
	}
	// Cargo and Python tell a changed file by its time, so every later edit must be clearly newer than these files.
	written := time.Now().Add(-time.Hour).Truncate(time.Minute)
	work.setTimes(code, written)
	err = setUp(func(step Step) (Exit, error) {
		return b.start(ctx, view{root: work.root, network: step.Network, readable: step.Readable}, step)
	})
	if err != nil {
		return nil, err
	}
	base.files = work.unchangedSince(code, written)
	Remove(work.temp)
	Remove(base.Root())
	data, err := json.Marshal(base.files)
	if err := errors.Join(err, os.Rename(work.root, base.Root())); err != nil {
		return nil, err
	}
	return base, privatefile.Replace(dir, manifestFile, data)
}

// workFolder makes the folder for one run. macOS cannot show a folder at another path, so there the runs take turns in
// the folder where set-up ran.
func (b *Box) workFolder(ctx context.Context, baseDir string) (scratch, func(), error) {
	if _, inPlace := b.backend.(seatbelt); !inPlace {
		dir, err := newScratch()
		return dir, dir.remove, err
	}
	unlock, err := lock(ctx, filepath.Join(baseDir, "work.lock"))
	if err != nil {
		return scratch{}, nil, err
	}
	dir, err := emptyScratch(filepath.Join(baseDir, "work"))
	if err != nil {
		unlock()
		return scratch{}, nil, err
	}
	return dir, func() { dir.remove(); unlock() }, nil
}

// copyTo uses cp, which keeps times and links, and shares blocks where the file system can.
func (b *Base) copyTo(ctx context.Context, dir scratch) error {
	from, args := scratchAt(b.Root()), []string{"-a"}
	if runtime.GOOS == "darwin" {
		args = []string{"-ac"}
		shared := filepath.Join(dir.root, downloads)
		if err := errors.Join(os.Remove(shared), os.Symlink(filepath.Join(from.root, downloads), shared)); err != nil {
			return err
		}
	}
	if said, err := exec.CommandContext(ctx, "/bin/cp", append(args, from.code, from.home, dir.root)...).CombinedOutput(); err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("copy the installed dependencies: %w: %s", err, said))
	}
	return nil
}

func lock(ctx context.Context, file string) (unlock func(), err error) {
	l := flock.New(file)
	if _, err := l.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = l.Close() }, nil
}
