package lint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/inert"
)

const probeLimit = 20 * time.Second

// sandbox is bubblewrap with its options. It starts from an empty file system, and shows only what is listed.
type sandbox []string

func (s sandbox) wrap(argv []string) []string { return slices.Concat(s, []string{"--"}, argv) }

// openSandbox returns a sandbox that has been seen to work: many systems have bubblewrap but forbid its namespaces.
func openSandbox(ctx context.Context, h host, dir scratch, checkout string) (sandbox, error) {
	bwrap, err := h.find("bwrap", "", "")
	if err != nil {
		return nil, errors.New("bwrap is not on PATH")
	}
	s := slices.Concat(sandbox{
		bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
	}, mounts(h, dir, checkout), sandbox{"--remount-ro", "/", "--chdir", dir.code})

	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	argv := s.wrap([]string{"/bin/sh", "-c", ":"})
	probe := exec.CommandContext(ctx, argv[0], argv[1:]...)
	probe.Env = h.environment(dir)
	if said, err := probe.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("bwrap does not work here: %w: %s", err, inert.Cut(inert.Line(string(said)), 200))
	}
	return s, nil
}

func mounts(h host, dir scratch, checkout string) (options sandbox) {
	var shown []string
	show := func(names ...string) {
		for _, name := range names {
			if !slices.ContainsFunc(shown, func(above string) bool { rel, err := filepath.Rel(above, name); return err == nil && filepath.IsLocal(rel) }) {
				options, shown = append(options, "--ro-bind-try", name, name), append(shown, name)
			}
		}
	}
	show("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/opt/hostedtoolcache")
	// The rest of /etc may hold registries' passwords.
	show("/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group", "/etc/localtime")
	for _, private := range []string{h.home(), h.getenv("SATURDAY_HOME")} {
		if slices.ContainsFunc(shown, func(system string) bool { return holds(system, private) }) {
			options = append(options, "--tmpfs", private) // as with a home in /usr/home
		}
	}
	show(h.toolchains()...)
	options = append(options, "--bind", dir.root, dir.root)
	for _, name := range dependencies() {
		installed := filepath.Join(checkout, name)
		// Not a link, which a repository could point at the owner's files.
		if info, err := os.Lstat(installed); checkout != "" && err == nil && info.IsDir() {
			show(installed) // its scripts name it by this path
			options = append(options, "--ro-bind", installed, filepath.Join(dir.code, name))
		}
	}
	return options
}
