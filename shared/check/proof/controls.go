package proof

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
)

// The extensions of program source, by how the language writes a comment.
const (
	slashStar   = ".go .js .jsx .mjs .cjs .ts .tsx .mts .cts .rs .java .kt .scala .groovy .swift .dart .cs .c .h .cc .cpp .hpp"
	tripleQuote = ".py"
	hashSign    = ".rb .sh .bash .ex .exs .jl .r"
)

func hasExtension(file, extensions string) bool {
	return slices.Contains(strings.Fields(extensions), strings.ToLower(path.Ext(file)))
}

// comment returns text as a comment that can be added to the end of a file, or "" if the language is not known.
func comment(file, text string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	switch {
	case hasExtension(file, slashStar):
		return "\n/*\n" + strings.ReplaceAll(strings.ReplaceAll(text, "*/", "* /"), "/*", "/ *") + "\n*/\n"
	case hasExtension(file, tripleQuote):
		return "\nr'''\n" + strings.ReplaceAll(text, "'''", "' ' ' ") + "\n'''\n"
	case hasExtension(file, hashSign):
		return "\n# " + strings.ReplaceAll(text, "\n", "\n# ") + "\n"
	}
	return ""
}

// unloadable returns the files as edited, with a syntax error at the top of each that is program source.
// If none is, as when the defect is in a template, every source file of the repository gets the error.
func (c Checker) unloadable(t Trial, files []version) []snapshot.Change {
	const syntaxError = ")]} this line is a syntax error {[(\n"
	isSource := func(file string) bool {
		return hasExtension(file, slashStar+" "+tripleQuote+" "+hashSign+" "+path.Ext(t.Path)) && !testrun.IsTest(file)
	}
	changes := rewrite(files, func(v version) string {
		if isSource(v.path) {
			return syntaxError + v.after
		}
		return v.after
	})
	if slices.ContainsFunc(files, func(v version) bool { return isSource(v.path) }) {
		return changes
	}
	for _, e := range c.Code.Entries() {
		if isSource(e.Path) && !testrun.IsConfig(e.Path) && e.Mode != snapshot.Symlink {
			changes = append(changes, snapshot.Change{Path: e.Path, Data: []byte(syntaxError)})
		}
	}
	return changes
}

// missingName matches what interpreted languages say where a compiler would have refused the test.
var missingName = regexp.MustCompile(`(?:has no attribute|cannot import name|unexpected keyword argument|undefined method) ['` + "`" + `](\w+)|(\w+)\)? is not a (?:function|constructor)`)

// inventedName returns a name that the test failed for want of, and that only the trial edit supplies.
func inventedName(t Trial, r Runs) string {
	for _, match := range missingName.FindAllStringSubmatch(r.Untouched.Output, -1) {
		name := cmp.Or(match[1], match[2])
		word := regexp.MustCompile(`\b` + name + `\b`)
		adds := func(v version) bool { return word.MatchString(v.after) && !word.MatchString(v.before) }
		if word.MatchString(t.Test) && slices.ContainsFunc(r.files, adds) {
			return name
		}
	}
	return ""
}
