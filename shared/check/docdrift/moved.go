package docdrift

import (
	"path"
	"slices"
	"strings"
)

const caseNote = "The name differs only in letter case, which works on macOS and Windows but not on Linux or GitHub."

// Many unrelated files bear these names, so finding one elsewhere proves nothing.
var commonName = pattern(`(?i)^(readme|index|main|mod|lib|license|licence|makefile|dockerfile|package|config|types?|utils?|__init__|settings|skill|overview)(\.|$)`)

// A file among the tests or examples is not the same file as its namesake outside them.
var sampleFolder = pattern(`(^|/)(tests?|spec|examples?|samples?|templates?|demo|fixtures|testdata)/`)

// successor finds, without history, the file that a link meant. fromRoot is the link's path, read from the repository's top.
func (t *tree) successor(missing, fromRoot string) (now string, sure bool) {
	if now := t.otherCase(missing); now != "" {
		return now, true
	}
	if inside := clamp(missing); outside(missing) && t.isFile(inside) {
		return inside, true
	}
	if t.isFile(fromRoot) || t.isDir(fromRoot) && strings.Contains(fromRoot, "/") {
		return fromRoot, true
	}
	siblings := t.byStem()[stem(missing)]
	if len(siblings) == 1 && isMarkdown(siblings[0]) && (path.Ext(missing) == "" || isMarkdown(missing)) {
		return siblings[0], true
	}
	name := path.Base(missing)
	if namesakes := t.named(name); len(namesakes) == 1 && !commonName().MatchString(name) && !t.code.Vendored(namesakes[0]) {
		now = namesakes[0]
		return now, t.isFile(now) && path.Base(now) == name && (addsFolders(missing, now) || addsFolders(now, missing))
	}
	return "", false
}

// otherCase finds the one path that differs only in letter case.
func (t *tree) otherCase(missing string) string {
	if same := keep(t.named(path.Base(missing)), func(p string) bool { return strings.EqualFold(p, missing) }); len(same) == 1 {
		return same[0]
	}
	return ""
}

// addsFolders reports whether long is short with folders put in. The top holds everything, so only a page may have left it.
func addsFolders(short, long string) bool {
	if sampleFolder().MatchString(short) != sampleFolder().MatchString(long) {
		return false
	}
	steps := strings.Split(short, "/")
	if len(steps) == 1 {
		return isMarkdown(short) && strings.Count(long, "/") == 1
	}
	for step := range strings.SplitSeq(long, "/") {
		if len(steps) > 0 && step == steps[0] {
			steps = steps[1:]
		}
	}
	return len(steps) == 0
}

func stem(file string) string {
	return path.Dir(file) + "/" + bare(strings.TrimSuffix(path.Base(file), path.Ext(file)))
}

func (t *tree) indexStems() map[string][]string {
	stems := map[string][]string{}
	for _, e := range t.code.Entries() {
		key := stem(e.Path)
		stems[key] = append(stems[key], e.Path)
	}
	return stems
}

// goneFolder gives the highest folder above a file that is missing too, or "".
func (t *tree) goneFolder(file string) (gone string) {
	for folder := path.Dir(file); !t.isDir(folder) && !outside(folder); folder = path.Dir(folder) {
		gone = folder
	}
	return gone
}

// relative gives the way from a folder to a file.
func relative(folder, file string) string {
	up := ""
	for ; folder != "."; folder = path.Dir(folder) {
		if rest, ok := strings.CutPrefix(file+"/", folder+"/"); ok {
			return path.Join(".", up, rest)
		}
		up += "../"
	}
	return up + file
}

func keep(items []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(items), func(s string) bool { return !wanted(s) })
}

// failName records a make target or a script that is not among the names. The repair is certain if only case or punctuation differs.
func (c *checker) failName(at place, d defect, names []string) {
	d.subject, d.confidence = at.text, c.doubt()
	d.pointAt = func(now string) string {
		if !slices.Contains(names, now) || !plainWord().MatchString(now) {
			return ""
		}
		return now
	}
	same := slices.Compact(keep(names, func(name string) bool { return bare(name) == bare(at.text) }))
	if len(same) == 1 && d.redirect(same[0]) {
		d.confidence = certain
	}
	c.fail(at, d)
}
