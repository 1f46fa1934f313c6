package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Root stands, in a Step's arguments and variables, for the folder that holds code, home, tmp and downloads.
const Root = "{root}"

// Downloads is a folder that set-up fills and that later runs can only read. It is never copied, so it suits large caches.
const Downloads = Root + "/" + downloads

// Report is a file that a Step may write. Its contents come back in Exit.Report.
const Report = Root + "/tmp/" + report

const (
	downloads = "downloads"
	report    = "saturday-report"
)

// Step is one program to run at the root of the code.
type Step struct {
	Args []string // no shell reads them
	Env  []string // NAME=value, added to the few variables that every command gets
	Path []string // folders searched for programs before the owner's PATH
	// Network lets the step use this machine's network. Only Box.Prepare honours it.
	Network bool
	// Readable lists more files and folders of this machine that the step may read.
	Readable []string
	Limits   Limits
}

// Exit is how a Step ended. Its contents are raw: pass them through Show before anyone sees them.
type Exit struct {
	Code    int
	Stopped Limit // the limit that ended it, if any
	Output  []byte
	Report  []byte
	// CodeDir is the path at which the step saw the code.
	CodeDir string
}

// OK reports whether the step ended by itself, with success.
func (e Exit) OK() bool { return e.Code == 0 && e.Stopped == "" }

// NotStarted reports whether the sandbox could not start the program. The program may also have printed this itself.
func (e Exit) NotStarted() bool { return e.Code != 0 && bytes.HasPrefix(e.Output, []byte("bwrap: ")) }

// A backend is the program that confines commands on one operating system.
type backend interface {
	// seenAt is the path at which commands see the folder v.root.
	seenAt(v view) string
	wrap(v view, argv []string) []string
}

// view is what one command can see.
type view struct {
	root     string // writable
	base     string // a prepared folder, if any. It is never writable.
	overlay  bool   // root holds only what differs from base
	network  bool
	readable []string
}

// Box is a sandbox that has passed its self-check on this machine. It is safe for concurrent use.
type Box struct {
	backend backend
	host    host
	// overlays says that the backend can put a disposable layer over a folder. Otherwise the folder is copied.
	overlays bool
}

// Open finds this machine's sandbox and checks that it confines. The error says why there is none.
func (r Runner) Open(ctx context.Context) (*Box, error) {
	b := &Box{host: r.host().without(r.Checkout)}
	var err error
	switch runtime.GOOS {
	case "linux":
		b.backend, err = newBubblewrap(b.host, r.Checkout)
	case "darwin":
		b.backend = seatbelt{b.host, r.Checkout}
	default:
		err = fmt.Errorf("none is supported on %s", runtime.GOOS)
	}
	if err != nil {
		return nil, err
	}
	if err := selfCheck(ctx, b.host, b.backend); err != nil {
		return nil, err
	}
	b.overlays = runtime.GOOS == "linux" && b.canOverlay(ctx)
	return b, ctx.Err()
}

// canOverlay tries an overlay, which needs bubblewrap 0.11 and Linux 5.11.
func (b *Box) canOverlay(ctx context.Context) bool {
	base, baseErr := newScratch()
	defer base.remove()
	top, topErr := newScratch()
	defer top.remove()
	if errors.Join(baseErr, topErr) != nil || whiteout(filepath.Join(top.code, "deleted")) != nil {
		return false
	}
	exit, err := b.start(ctx, view{root: top.root, base: base.root, overlay: true}, Step{Args: []string{"/bin/sh", "-c", ": > written"}})
	return err == nil && exit.OK()
}

// Has reports whether a program is installed where commands will find it.
func (b *Box) Has(program string) bool {
	_, found := b.host.find(program, "", "")
	return found
}

// Run runs a step, with no network, on a disposable copy of base in which the repository's files are those of code.
// The copy appears at the path where set-up ran, so editable installs and build caches refer to the copy.
func (b *Box) Run(ctx context.Context, base *Base, code *snapshot.Snapshot, step Step) (Exit, error) {
	dir, release, err := b.workFolder(ctx, base.dir)
	if err != nil {
		return Exit{}, err
	}
	defer release()
	if !b.overlays {
		if err := base.copyTo(ctx, dir); err != nil {
			return Exit{}, err
		}
	}
	if err := dir.update(ctx, base.files, code, b.overlays); err != nil {
		return Exit{}, fmt.Errorf("copy the code into the sandbox: %w", err)
	}
	return b.start(ctx, view{root: dir.root, base: base.Root(), overlay: b.overlays, readable: step.Readable}, step)
}

func (b *Box) start(ctx context.Context, v view, step Step) (Exit, error) {
	seen := scratchAt(b.backend.seenAt(v))
	exit, err := execute(ctx, b.backend.wrap(v, seen.expand(step.Args)), scratchAt(v.root).code, b.environment(seen, step), step.Limits)
	exit.CodeDir, exit.Report = seen.code, readReport(v.root)
	return exit, err
}

// environment is a step's variables. Of two with one name, the later wins.
func (b *Box) environment(seen scratch, step Step) []string {
	path := strings.Join(append(seen.expand(step.Path), b.host.path()...), string(os.PathListSeparator))
	return append(append(b.host.environment(seen), "PATH="+path), seen.expand(step.Env)...)
}

// expand puts the scratch's path in the place of Root.
func (s scratch) expand(words []string) (all []string) {
	for _, word := range words {
		all = append(all, strings.ReplaceAll(word, Root, s.root))
	}
	return all
}

// readReport reads only a regular file inside root, because the command may have put a link or a pipe in its place.
func readReport(root string) []byte {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil
	}
	defer dir.Close()
	if info, err := dir.Lstat("tmp/" + report); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := dir.Open("tmp/" + report)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, defaultOutput)) // a partial report fails to parse, like a missing one
	return data
}

// Identify returns a text that changes when the installed program is replaced.
func (b *Box) Identify(program string) string {
	found, _ := b.host.find(program, "", "")
	resolved, _ := filepath.EvalSymlinks(found)
	info, err := os.Stat(resolved)
	if err != nil {
		return ""
	}
	return fmt.Sprint(resolved, " ", info.Size())
}
