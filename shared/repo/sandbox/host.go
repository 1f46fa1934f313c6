package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// host finds the owner's tools on this machine.
type host struct {
	getenv func(string) string
	// toolsOnly leaves out the packages that the owner has installed, for commands that install their own.
	toolsOnly bool
}

// without returns the host with only its toolchains: no installed packages, and nothing from inside the checkout.
func (h host) without(checkout string) host {
	hidden := []string{checkout, h.getenv("VIRTUAL_ENV")}
	path := slices.DeleteFunc(h.path(), func(dir string) bool {
		return slices.ContainsFunc(hidden, func(above string) bool { return above != "" && contains(above, dir) && !contains(above, h.home()) })
	})
	return host{toolsOnly: true, getenv: func(name string) string {
		if name == "PATH" {
			return strings.Join(path, string(os.PathListSeparator))
		}
		return h.getenv(name)
	}}
}

func (h host) home() string { return cmp.Or(h.getenv("HOME"), h.getenv("USERPROFILE")) }

// path leaves out relative folders, where the code under test could put a program.
func (h host) path() []string {
	return slices.DeleteFunc(filepath.SplitList(h.getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// find returns the program to start. A name with a slash is looked for in the copy, or among the checkout's dependencies.
func (h host) find(name, code, checkout string) (string, bool) {
	dirs := h.path()
	if filepath.IsAbs(name) {
		dirs = []string{""}
	} else if strings.ContainsAny(name, `/\`) {
		dirs = []string{code}
		if first, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(name)), "/"); checkout != "" && slices.Contains(dependencies(), first) {
			dirs = append(dirs, checkout)
		}
	}
	for _, dir := range dirs {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program, true
		}
	}
	return "", false
}

// dependencies are the folders into which a checkout's packages are installed.
func dependencies() []string { return []string{"node_modules", ".venv", "venv"} }

// locations are the variables that tell a toolchain where its files are, given that HOME is empty.
func (h host) locations() [][2]string {
	or := func(name string, parts ...string) [2]string {
		return [2]string{name, cmp.Or(h.getenv(name), filepath.Join(parts...))}
	}
	gopath, _, _ := strings.Cut(h.getenv("GOPATH"), string(os.PathListSeparator))
	all := [][2]string{
		or("GOROOT"), or("JAVA_HOME"),
		or("RUSTUP_HOME", h.home(), ".rustup"), or("PYENV_ROOT", h.home(), ".pyenv"), or("RBENV_ROOT", h.home(), ".rbenv"),
	}
	if !h.toolsOnly {
		all = append(all, or("VIRTUAL_ENV"), or("GOMODCACHE", cmp.Or(gopath, filepath.Join(h.home(), "go")), "pkg", "mod"))
	}
	return slices.DeleteFunc(all, func(v [2]string) bool { return !isDir(v[1]) })
}

// environment is the complete environment of a command.
func (h host) environment(dir scratch) []string {
	env := []string{
		"PATH=" + strings.Join(h.path(), string(os.PathListSeparator)), "HOME=" + dir.home, "TMPDIR=" + dir.temp,
		"LANG=C.UTF-8", "NO_COLOR=1", "CI=true", "GOPROXY=off", "CARGO_NET_OFFLINE=true",
	}
	if system := h.getenv("SystemRoot"); system != "" { // Windows
		env = append(env, "SystemRoot="+system, "PATHEXT="+h.getenv("PATHEXT"),
			"USERPROFILE="+dir.home, "LOCALAPPDATA="+dir.home, "TEMP="+dir.temp, "TMP="+dir.temp)
	}
	for _, v := range h.locations() {
		env = append(env, v[0]+"="+v[1])
	}
	return env
}

// toolchains are the folders to mount in addition to the system's. A folder that also holds credentials,
// such as ~/.cargo, is never mounted whole.
func (h host) toolchains() []string {
	dirs := h.path()
	for _, bin := range h.path() {
		// A toolchain's programs need the files beside them.
		parent := filepath.Dir(bin)
		for _, marker := range []string{"pkg/tool", "lib/node_modules", "pyvenv.cfg", "conda-meta"} {
			if _, err := os.Stat(filepath.Join(parent, marker)); err == nil && filepath.Base(parent) != ".local" {
				dirs = append(dirs, parent)
			}
		}
		if filepath.Base(bin) == "shims" && isDir(filepath.Join(parent, "versions")) { // version managers such as pyenv and rbenv
			dirs = append(dirs, parent)
		}
	}
	for _, v := range h.locations() {
		dirs = append(dirs, v[1])
	}
	for _, dir := range []string{".local/share/uv/tools", ".local/share/uv/python", ".local/share/pipx/venvs", ".local/pipx/venvs", ".local/share/mise/installs", ".local/share/pypoetry/venv"} {
		dirs = append(dirs, filepath.Join(h.home(), dir))
	}
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !isDir(dir) })
	for i, dir := range dirs {
		dirs[i] = filepath.Clean(dir)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func isDir(dir string) bool {
	info, err := os.Stat(dir)
	return filepath.IsAbs(dir) && err == nil && info.IsDir()
}
