package docdrift

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// Without "run", a word may as well be the tool's own command or a dependency's program. These are neither.
var scriptName = pattern(`^(build|test|start|dev|lint|format|typecheck|clean|watch|docs|coverage|e2e)$|^[\w-]+:[\w:-]+$`)

// manifest is what matters here of a package.json.
type manifest struct {
	Name            string            `json:"name"`
	Scripts         map[string]string `json:"scripts"`
	Dependencies    map[string]string `json:"dependencies"`
	DevDependencies map[string]string `json:"devDependencies"`
}

// manifest is nil for a file that cannot be read as one.
func (t *tree) manifest(file string) *manifest {
	return t.manifests.get(file, func() *manifest {
		text, _ := t.text(file)
		return parseManifest(text)
	})
}

func parseManifest(text string) *manifest {
	var m manifest
	if json.Unmarshal([]byte(text), &m) != nil {
		return nil
	}
	return &m
}

// scriptCall is a package manager's command line, understood.
type scriptCall struct {
	script    place
	at        workdir
	workspace string
	// explicit is set by "run".
	explicit bool
}

// parseScriptCall gives up at any option that it does not know, since that may change where the script is sought.
func (c *checker) parseScriptCall(cmd command, at workdir) (call scriptCall, ok bool) {
	call.at = at
	tool := cmd.word(0)
	for i := 1; i < len(cmd) && cmd.word(i) != "--" && (call.script.text == "" || tool == "npm"); i++ {
		switch word, _, _ := strings.Cut(cmd.word(i), "="); {
		case word == "--prefix" || word == "--cwd" || word == "--dir" || word == "-C":
			var dir string
			dir, i = cmd.option(i)
			call.at = c.changeDir(at, dir)
		case word == "--filter" || word == "-F" || word == "workspace" || tool == "npm" && (word == "-w" || word == "--workspace"):
			call.workspace, i = cmd.option(i)
		case word == "-s" || word == "--silent":
		case strings.HasPrefix(word, "-"):
			return call, false
		case !call.explicit && (word == "run" || word == "run-script"):
			call.explicit = true
		case call.script.text == "":
			call.script = cmd[i]
		}
	}
	return call, !call.at.lost && call.namesScript(tool)
}

func (call scriptCall) namesScript(tool string) bool {
	name := call.script.text
	switch {
	case strings.ContainsAny(name, "./") || name == "env" || name == "script":
		return false
	case call.explicit && (tool == "npm" || tool == "pnpm"):
		return true
	case !call.explicit && tool == "npm":
		return name == "test" || name == "start"
	case !call.explicit && tool == "bun" && (name == "test" || name == "build"), !call.explicit && tool == "pnpm" && name == "docs":
		return false
	}
	return scriptName().MatchString(name)
}

// checkScript judges one call to npm, pnpm, yarn or bun.
func (c *checker) checkScript(cmd command, at workdir) {
	call, ok := c.parseScriptCall(cmd, at)
	if !ok || !plainWord().MatchString(call.script.text) {
		return
	}
	file, name := c.manifestFor(call), call.script.text
	if file == "" || c.manifest(file) == nil {
		return
	}
	if c.runs(file, name) || c.runsElsewhere(call, cmd.word(0)) {
		return
	}
	c.failName(call.script, defect{kind: missingScript, key: "script:" + file + "#" + name, holder: file}, slices.Sorted(maps.Keys(c.manifest(file).Scripts)))
}

// manifestFor finds the package.json that the call reads, or "" if that is unsure.
func (c *checker) manifestFor(call scriptCall) string {
	if call.workspace != "" {
		files := keep(c.named("package.json"), func(file string) bool {
			m := c.manifest(file)
			return m != nil && m.Name == call.workspace || path.Dir(file) == path.Clean(call.workspace)
		})
		if len(files) != 1 {
			return ""
		}
		return files[0]
	}
	for _, dir := range above(path.Join(c.starts(call.at)[0], "package.json")) {
		if file := path.Join(dir, "package.json"); c.isFile(file) {
			return file
		}
	}
	return ""
}

func (c *checker) runs(file, name string) bool {
	m := c.manifest(file)
	if m == nil {
		return false
	}
	_, defined := m.Scripts[name]
	return defined || m.Dependencies[name] != "" || m.DevDependencies[name] != "" || name == "start" && c.isFile(path.Join(file, "../server.js"))
}

func (c *checker) runsElsewhere(call scriptCall, tool string) bool {
	global := tool == "yarn" && strings.Contains(call.script.text, ":") // Yarn finds such a script in any workspace
	return call.workspace == "" && slices.ContainsFunc(c.named("package.json"), func(file string) bool {
		return (global || c.mayRunIn(call.at, path.Dir(file))) && c.runs(file, call.script.text)
	})
}
