package docdrift

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

var (
	makeInclude  = pattern(`^\s*([-s]?)include\s+(.+)`)
	makeVariable = pattern(`\$[({][^(){}]*[)}]|\$\w`)
	makeOwnDir   = pattern(`^\$[({](CURDIR|PWD)[)}]/`)
	makeWord     = pattern(`[\w%./-]+`)
)

// makefile is what can be told of a Makefile and its includes without running make.
type makefile struct {
	targets  []string
	patterns []string // with * for a stem or a variable
	// computed is set when some targets' names are worked out wholly at run time, from words.
	computed bool
	words    []string
	// open is set when any target may exist: there is a catch-all rule, or an include that cannot be read.
	open bool
}

func (t *tree) makefile(file string) *makefile {
	return t.makefiles.get(file, func() *makefile {
		m := &makefile{}
		t.readMakefile(m, file, path.Dir(file), map[string]bool{})
		return m
	})
}

func (t *tree) readMakefile(m *makefile, file, dir string, seen map[string]bool) {
	if seen[file] {
		return
	}
	seen[file] = true
	text, ok := t.text(file)
	m.open = m.open || !ok
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line, _, _ = strings.Cut(line, "#")
		if strings.HasPrefix(line, "\t") {
			continue
		}
		include := makeInclude().FindStringSubmatch(line)
		if include == nil {
			m.addLine(line)
			continue
		}
		for _, name := range strings.Fields(include[2]) {
			files := t.code.Glob(path.Join(dir, makeOwnDir().ReplaceAllString(name, "")))
			// An optional include is most often a developer's own settings or a compiler's dependency lists.
			m.open = m.open || len(files) == 0 && (include[1] == "" || strings.Contains(name, "$") && strings.Contains(name, "mk"))
			for _, e := range files {
				t.readMakefile(m, e.Path, dir, seen)
			}
		}
	}
}

func (m *makefile) addLine(line string) {
	if !strings.HasPrefix(line, ".PHONY") {
		m.words = append(m.words, makeWord().FindAllString(line, -1)...)
	}
	m.computed = m.computed || strings.Contains(line, "(eval ")
	for makeVariable().MatchString(line) {
		line = makeVariable().ReplaceAllString(line, "*")
	}
	names, rest, isRule := strings.Cut(strings.ReplaceAll(line, `\:`, "\x00"), ":")
	if !isRule || strings.Contains(names, "=") || strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
		return
	}
	for _, name := range strings.Fields(strings.ReplaceAll(names, "\x00", ":")) {
		switch {
		case name == "%" || name == ".DEFAULT":
			m.open = true
		case strings.Trim(name, "*%") == "":
			m.computed = true
		case strings.ContainsAny(name, "*%"):
			m.patterns = append(m.patterns, strings.ReplaceAll(name, "%", "*"))
		default:
			m.targets = append(m.targets, name)
		}
	}
}

func (m *makefile) has(target string) bool {
	matches := func(glob string) bool {
		ok, _ := path.Match(strings.ReplaceAll(glob, "/", " "), strings.ReplaceAll(target, "/", " "))
		return ok
	}
	// A word such as "test-" or "%.out" is one half of a name that a function puts together.
	spells := func(word string) bool {
		return word == target || len(word) > 2 && (matches(strings.ReplaceAll(word, "%", "*")) ||
			strings.ContainsAny(word[len(word)-1:], "-_/.") && strings.HasPrefix(target, word) ||
			strings.ContainsAny(word[:1], "-_/.") && strings.HasSuffix(target, word))
	}
	return m.open || slices.Contains(m.targets, target) || slices.ContainsFunc(m.patterns, matches) || m.computed && slices.ContainsFunc(m.words, spells)
}

// recipes maps the targets that a Makefile spells out to the first line of each one's recipe.
func recipes(text string) map[string]string {
	all := map[string]string{}
	var rule makefile
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		recipe := ""
		if strings.HasPrefix(line, "\t") {
			recipe = strings.TrimSpace(line)
		} else {
			line, _, _ = strings.Cut(line, "#")
			rule = makefile{}
			rule.addLine(line)
		}
		for _, target := range rule.targets {
			all[target] = cmp.Or(all[target], recipe)
		}
	}
	return all
}
