package docdrift

import (
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

const caseNote = "The name differs only in letter case, which works on macOS and Windows but not on Linux or GitHub."

// Many unrelated files bear these names, so finding one elsewhere proves nothing.
var commonName = pattern(`(?i)^(readme|index|main|mod|lib|license|licence|makefile|dockerfile|package|config|types?|utils?|__init__|settings|skill|overview)(\.|$)`)

// successor finds where a missing file is now. fromRoot is the path as written, read from the repository's top.
func (t *tree) successor(missing, fromRoot string) (now string, certain bool) {
	name := path.Base(missing)
	namesakes := t.named(name)
	if same := keep(namesakes, func(p string) bool { return strings.EqualFold(p, missing) }); len(same) > 0 {
		return same[0], len(same) == 1
	}
	if inside := clamp(missing); outside(missing) && t.isFile(inside) {
		return inside, true
	}
	if slices.Contains(namesakes, fromRoot) {
		return fromRoot, t.isFile(fromRoot) || strings.Contains(fromRoot, "/")
	}
	sibling := t.respelled(missing)
	if isMarkdown(sibling) && (path.Ext(missing) == "" || isMarkdown(missing)) {
		return sibling, true
	}
	namesakes = keep(namesakes, func(p string) bool {
		return !t.code.Vendored(p) && !skippedFolder().MatchString(p) && inToolFolder(p) == inToolFolder(missing)
	})
	withFolder := "/" + path.Join(path.Base(path.Dir(missing)), name)
	if same := keep(namesakes, func(p string) bool { return strings.HasSuffix("/"+p, withFolder) }); len(same) == 1 && !t.isDir(path.Dir(missing)) {
		// The whole folder moved, or another has its name.
		return same[0], t.sameLineage(missing, same[0]) || isMarkdown(name) && !commonName().MatchString(name)
	}
	if len(namesakes) != 1 || commonName().MatchString(name) {
		return sibling, false
	}
	now = namesakes[0]
	if sibling != "" && sampleFolder().MatchString(now) {
		return sibling, false // src/rules.js became src/rules.ts, and not test/rules.js
	}
	// Unrelated packages and manuals name their files alike, so the place must fit as well as the name.
	fits := t.sameLineage(missing, now) || isMarkdown(name) && near(path.Dir(missing), path.Dir(now))
	return now, t.isFile(now) && path.Base(now) == name && fits
}

// sameLineage reports whether one path is the other with folders put in, or with its source folder renamed.
// If that changes the folder that holds the file, it may be by one step only.
func (t *tree) sameLineage(missing, now string) bool {
	if sampleFolder().MatchString(missing) != sampleFolder().MatchString(now) {
		return false
	}
	short, long := strings.Split(missing, "/"), strings.Split(now, "/")
	if sourceFolder().MatchString(missing) && sourceFolder().MatchString(now) && !t.isDir(short[0]) {
		short[0] = long[0]
	}
	if len(short) > len(long) {
		short, long = long, short
	}
	sameFolder := len(short) > 1 && short[len(short)-2] == long[len(long)-2]
	if !sameFolder && (len(short) == 1 || len(long)-len(short) > 1) {
		return false
	}
	for _, step := range long {
		if len(short) > 0 && bare(step) == bare(short[0]) {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// near reports whether one folder holds the other or both have one parent. The top holds everything, so counts for less.
func near(a, b string) bool {
	if a == "." || b == "." {
		return strings.Count(a+b, "/") <= 1
	}
	return path.Dir(a) == path.Dir(b) || strings.HasPrefix(a, b+"/") || strings.HasPrefix(b, a+"/")
}

// respelled finds the one file in the same folder whose name differs only in punctuation or extension.
func (t *tree) respelled(missing string) string {
	stem := func(p string) string { return bare(strings.TrimSuffix(path.Base(p), path.Ext(p))) }
	want := stem(missing)
	same := keep(t.filesIn(path.Dir(missing)), func(p string) bool { return stem(p) == want })
	if len(same) != 1 || want == "" {
		return ""
	}
	return same[0]
}

// filesIn lists the files directly inside a folder.
func (t *tree) filesIn(folder string) []string {
	prefix := strings.TrimPrefix(folder+"/", "./")
	entries := t.code.Entries()
	first, _ := slices.BinarySearchFunc(entries, prefix, func(e snapshot.Entry, p string) int { return strings.Compare(e.Path, p) })
	var files []string
	for _, e := range entries[first:] {
		name, inside := strings.CutPrefix(e.Path, prefix)
		if !inside {
			break
		}
		if !strings.Contains(name, "/") {
			files = append(files, e.Path)
		}
	}
	return files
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

// nearestName suggests the target or script that was meant. The repair is certain if only case or punctuation differs.
func nearestName(missing string, names []string) (hint, repair string) {
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if same := keep(names, func(name string) bool { return bare(name) == bare(missing) }); len(same) == 1 && plainWord().MatchString(same[0]) {
		return same[0], same[0]
	}
	near := keep(names, func(name string) bool {
		return len(missing) > 3 && (levenshtein.ComputeDistance(name, missing) <= 1+len(missing)/8 || strings.Contains(name, missing))
	})
	if len(near) == 1 {
		return near[0], ""
	}
	return "", ""
}
