package wire

import (
	"crypto/rand"
	"os"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// worker shows other processes that this one is alive, by holding a lock that the system drops when it dies.
type worker struct {
	home *LocalHome
	once sync.Once
	name string
	lock *flock.Flock
}

const workerPrefix = "worker-"

// Self takes the lock on first use, so that a command which performs no effect leaves no file.
func (w *worker) Self() string {
	w.once.Do(func() {
		name := workerPrefix + strings.ToLower(rand.Text())
		if lock, got, _ := w.home.tryLock(name); got {
			w.name, w.lock = name, lock
		}
	})
	return w.name
}

// Dead reports whether a worker's lock is free.
func (w *worker) Dead(name string) bool {
	if !strings.HasPrefix(name, workerPrefix) {
		return false
	}
	lock, got, _ := w.home.tryLock(name)
	if got {
		discard(lock)
	}
	return got
}

func (w *worker) close() {
	w.once.Do(func() {})
	if w.lock != nil {
		discard(w.lock)
	}
}

func discard(lock *flock.Flock) {
	_ = lock.Unlock()
	_ = os.Remove(lock.Path()) // one left behind only takes space
}
