package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/safety/escape"
)

const probeLimit = 20 * time.Second

// bubblewrap is the bwrap program with its options. It starts from an empty file system, and mounts only what is listed.
type bubblewrap []string

func (s bubblewrap) wrap(argv []string) []string { return slices.Concat(s, []string{"--"}, argv) }

// openBubblewrap tries the sandbox before returning it, because many systems have bubblewrap but forbid its namespaces.
func openBubblewrap(ctx context.Context, h host, dir scratch, checkout string) (bubblewrap, error) {
	bwrap, found := h.find("bwrap", "", "")
	if !found {
		return nil, errors.New("bwrap is not on PATH")
	}
	s := slices.Concat(bubblewrap{
		bwrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
	}, mounts(h, dir, checkout), bubblewrap{"--remount-ro", "/", "--chdir", dir.code})

	ctx, cancel := context.WithTimeout(ctx, probeLimit)
	defer cancel()
	argv := s.wrap([]string{"/bin/sh", "-c", ":"})
	probe := exec.CommandContext(ctx, argv[0], argv[1:]...)
	probe.Env = h.environment(dir)
	if said, err := probe.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("bwrap does not work here: %w: %s", err, escape.Cut(escape.Line(string(said)), 200))
	}
	return s, nil
}

func mounts(h host, dir scratch, checkout string) (options bubblewrap) {
	// The rest of /etc is left out, because it may hold passwords for package registries.
	system := strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /nix/store /opt/hostedtoolcache
		/etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group /etc/localtime`)
	for _, name := range system {
		options = append(options, "--ro-bind-try", name, name)
	}
	private := []string{h.home(), h.getenv("SATURDAY_HOME"), checkout, os.TempDir()}
	for _, name := range private {
		if slices.ContainsFunc(system, func(above string) bool { return contains(above, name) }) {
			options = append(options, "--tmpfs", name) // such as /usr/home, or /usr/src/app in a container
		}
	}
	for _, tools := range h.toolchains() {
		exposes := slices.ContainsFunc(private, func(name string) bool { return contains(tools, name) })
		visible := below(tools, system) && !below(tools, private)
		if !exposes && !visible {
			options = append(options, "--ro-bind-try", tools, tools)
		}
	}
	options = append(options, "--bind", dir.root, dir.root)
	// Mount only Cargo's downloaded crates, because the rest of its folder holds its credentials.
	if crates := filepath.Join(cmp.Or(h.getenv("CARGO_HOME"), filepath.Join(h.home(), ".cargo")), "registry"); isDir(crates) {
		options = append(options, "--ro-bind", crates, filepath.Join(dir.home, ".cargo", "registry"))
	}
	for _, name := range dependencies() {
		installed := filepath.Join(checkout, name)
		// Skip symbolic links, which a repository could point at the owner's files.
		if info, err := os.Lstat(installed); filepath.IsAbs(checkout) && err == nil && info.IsDir() {
			// Mount it at its original path too, because its scripts refer to that path.
			options = append(options, "--ro-bind", installed, installed, "--ro-bind", installed, filepath.Join(dir.code, name))
		}
	}
	return options
}

// below reports whether name is, as written, one of dirs or inside one.
func below(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool {
		rel, err := filepath.Rel(dir, name)
		return err == nil && filepath.IsLocal(rel)
	})
}

// contains reports whether inner is dir or lies below it, once links are followed.
func contains(dir, inner string) bool {
	dir, dirErr := filepath.EvalSymlinks(dir)
	inner, innerErr := filepath.EvalSymlinks(inner)
	return dirErr == nil && innerErr == nil && below(inner, []string{dir})
}
