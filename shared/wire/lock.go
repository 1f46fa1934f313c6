package wire

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Lock takes a named lock across this machine's processes, and calls busy if it has to wait.
// The system drops the lock when a process dies, so a killed run can be resumed at once.
func (h *LocalHome) Lock(ctx context.Context, name string, busy func()) (unlock func(), err error) {
	lock, got, err := h.tryLock(name)
	if err == nil && !got {
		busy()
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, err
}

// lockBuild takes a job's lock without waiting.
func (h *LocalHome) lockBuild(id string) (unlock func(), got bool, err error) {
	lock, got, err := h.tryLock("build-" + id)
	return func() { _ = lock.Unlock() }, got, err
}

func (h *LocalHome) tryLock(name string) (lock *flock.Flock, got bool, err error) {
	locks := filepath.Join(h.Dir, "locks")
	lock = flock.New(filepath.Join(locks, name))
	if err = os.MkdirAll(locks, 0o700); err == nil {
		got, err = lock.TryLock()
	}
	return lock, got, err
}
