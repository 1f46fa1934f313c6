package sandbox

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mountPoint is where commands see their folder. It is the same in every run, so paths recorded by set-up stay valid.
const mountPoint = "/saturday"

// bubblewrap confines commands on Linux. It starts from an empty file system, and mounts only what is listed.
type bubblewrap struct {
	program string
	system  []string // the options that mount the system and the toolchains
	private []string // folders that must stay hidden
	extra   []string // options that come last
}

func newBubblewrap(h host, checkout string) (bubblewrap, error) {
	program, found := h.find("bwrap", "", "")
	if !found {
		return bubblewrap{}, errors.New("bwrap is not on PATH")
	}
	b := bubblewrap{program: program, private: []string{h.home(), h.getenv("SATURDAY_HOME"), checkout, os.TempDir()}}
	// The rest of /etc is left out, because it may hold passwords for package registries.
	system := strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /nix/store /opt/hostedtoolcache
		/etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group /etc/localtime /etc/hosts /etc/nsswitch.conf
		/etc/services /etc/protocols /etc/mime.types /etc/os-release /etc/ssl/certs /etc/ssl/openssl.cnf`)
	for _, name := range system {
		b.system = append(b.system, "--ro-bind-try", name, name)
	}
	for _, name := range b.private {
		if slices.ContainsFunc(system, func(above string) bool { return contains(above, name) }) {
			b.system = append(b.system, "--tmpfs", name) // such as /usr/home, or /usr/src/app in a container
		}
	}
	for _, tools := range h.toolchains() {
		if visible := below(tools, system) && !below(tools, b.private); !visible && !exposes(tools, b.private) {
			b.system = append(b.system, "--ro-bind-try", tools, tools)
		}
	}
	return b, nil
}

func (bubblewrap) seenAt(view) string { return mountPoint }

func (b bubblewrap) wrap(v view, argv []string) []string {
	temp, seen := scratchAt(v.root).temp, scratchAt(mountPoint)
	options := slices.Concat([]string{
		b.program, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL",
		"--proc", "/proc", "--dev", "/dev", "--bind", temp, "/dev/shm", "--remount-ro", "/dev", "--bind", temp, "/tmp",
	}, b.system)
	readable := v.readable
	if v.network {
		options = append(options, "--share-net")
		readable = append(strings.Fields("/etc/resolv.conf /etc/ssl/cert.pem /etc/pki/tls/certs /etc/pki/ca-trust /etc/ca-certificates"), readable...)
	}
	for _, name := range readable {
		if !exposes(name, b.private) && !below(name, []string{"/etc/ssl/certs"}) {
			options = append(options, "--ro-bind-try", name, name)
		}
	}
	if v.overlay {
		options = append(options, "--overlay-src", v.base, "--overlay-src", v.root, "--tmp-overlay", mountPoint, "--bind", temp, seen.temp)
	} else {
		options = append(options, "--bind", v.root, mountPoint)
	}
	if v.base != "" {
		options = append(options, "--ro-bind", filepath.Join(v.base, downloads), filepath.Join(mountPoint, downloads))
	}
	return slices.Concat(options, b.extra, []string{"--remount-ro", "/", "--chdir", seen.code, "--"}, argv)
}

// withInstalled also shows the packages that the owner has installed, for a command that has no set-up of its own.
func (b bubblewrap) withInstalled(h host, checkout string) bubblewrap {
	seen := scratchAt(mountPoint)
	// Mount only Cargo's downloaded crates, because the rest of its folder holds its credentials.
	if crates := filepath.Join(cmp.Or(h.getenv("CARGO_HOME"), filepath.Join(h.home(), ".cargo")), "registry"); isDir(crates) {
		b.extra = append(b.extra, "--ro-bind", crates, filepath.Join(seen.home, ".cargo", "registry"))
	}
	for _, name := range dependencies() {
		installed := filepath.Join(checkout, name)
		// Skip symbolic links, which a repository could point at the owner's files.
		if info, err := os.Lstat(installed); filepath.IsAbs(checkout) && err == nil && info.IsDir() {
			// Mount it at its original path too, because its scripts refer to that path.
			b.extra = append(b.extra, "--ro-bind", installed, installed, "--ro-bind", installed, filepath.Join(seen.code, name))
		}
	}
	return b
}

// exposes reports whether showing dir would show one of the private folders.
func exposes(dir string, private []string) bool {
	return slices.ContainsFunc(private, func(name string) bool { return contains(dir, name) })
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
