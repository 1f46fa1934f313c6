package docdrift

import (
	"path"
	"slices"
	"strings"
)

var (
	makeSwitch = pattern(`^(-j\S*|-[Bknsw]+|--(jobs=.*|silent|keep-going|always-make|no-print-directory)|\d+|[\w.-]+[:+?]?=.*)$`)
	// A line of prose in a code block may start with the same verb.
	englishWord = pattern(`^(sure|a|an|the|it|this|that|some|any|your|changes|use|targets?)$`)
)

// checkMake judges the targets of one call to make.
func (c *checker) checkMake(cmd command, at workdir) {
	var targets []place
	for i := 1; i < len(cmd); i++ {
		switch word := cmd.word(i); {
		case word == "-C" || strings.HasPrefix(word, "--directory"):
			var dir string
			dir, i = cmd.option(i)
			at = c.changeDir(at, dir)
		case makeSwitch().MatchString(word):
		case strings.HasPrefix(word, "-") || englishWord().MatchString(word):
			return
		case !plainWord().MatchString(word):
			i = len(cmd) // a redirection, a placeholder or a remark
		default:
			targets = append(targets, place{cmd[i].offset, strings.TrimRight(cmd[i].text, ".")}) // a sentence may end inside the span
		}
	}
	file := c.nearestMakefile(at)
	if at.lost || file == "" {
		return
	}
	for _, target := range targets {
		if !c.makes(file, target.text) && !c.madeElsewhere(at, target.text) {
			c.failName(target, defect{kind: missingTarget, key: "make:" + file + "#" + target.text, holder: file}, c.makefile(file).targets)
			return // further words may be a remark
		}
	}
}

func (c *checker) nearestMakefile(at workdir) string {
	for _, dir := range c.starts(at) {
		for _, name := range [...]string{"GNUmakefile", "makefile", "Makefile"} {
			if file := path.Join(dir, name); c.isFile(file) {
				return file
			}
		}
	}
	return ""
}

// makes also allows for make's built-in rules, which need only a file to work from.
func (c *checker) makes(file, target string) bool {
	asFile := path.Join(path.Dir(file), target)
	return c.makefile(file).has(target) || c.isFile(asFile) || c.isFile(asFile+".c") || c.isFile(asFile+".cc") || c.isFile(asFile+".cpp")
}

func (c *checker) madeElsewhere(at workdir, target string) bool {
	return slices.ContainsFunc(slices.Concat(c.named("Makefile"), c.named("GNUmakefile")), func(file string) bool {
		return c.mayRunIn(at, path.Dir(file)) && c.makefile(file).has(target)
	})
}
