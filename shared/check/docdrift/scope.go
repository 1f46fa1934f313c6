package docdrift

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// pattern compiles a regular expression on first use.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	// Fixtures and templates are broken on purpose or complete only elsewhere; records were true when written.
	skippedFolder = pattern(`(?i)(^|/)[_.]*(` +
		`test[-_]?(data|files|cases|fixtures?|resources|repos?|projects?)|([\w-]+[-_])?fixtures?|snapshots?|goldens?|mocks?|corpus|` +
		`([\w-]+[-_.])?templates?|template[-_][\w.-]+|scaffolds?|skeletons?|boilerplates?|deps|externals?|` +
		`change(log|set)s?(\.d)?|changes|news|releases?[-_]?notes?|releases|history|archived?s?|deprecated|legacy|old|backups?|` +
		`blog|posts|drafts|adrs?|decisions|rfcs?|proposals?|plans?|planning|post-?mortems?|meetings?|agendas?|minutes|reports?|revdep|analysis|([\w-]+-)?results|` +
		`versioned_docs|v?\d+(\.(\d+|x))+` +
		`)_*/|\{\{|(^|/)specs/\d|^\.github/actions/spell`)
	skippedName = pattern(`(?i)^(change[-_]?log|changes|history|news|release[-_ ]?notes?|releases|whats?[-_]?new|v?\d+\.\d+|adr-?\d|rfc-?\d)([-_.]|\d)|` +
		`(^|[-_.])(changelog|template|tmpl|tpl|plan|proposal|report|old|backup|archived?)\.\w+$|\.(example|sample)\.|[-_](summary|status|strategy|analysis|complete)\.\w+$|\d{4}-\d\d-\d\d`)
	testFolder  = pattern(`(?i)(^|/)_*(tests?|e2e|spec)_*/`)
	closedState = pattern(`(?im)^[-*> ]*status\W+(proposed|draft|accepted|implemented|implementable|superseded|rejected|deprecated|archived|completed?|done)\b`)
	// Notices of generators that the snapshot does not know: a comment at the start, or a credit at the end.
	openingNotice = pattern(`(?i)<!--[^>]*(do not|don.t) (edit|modify|change) (this (file|page|document)|directly|manually|by hand)`)
	closingCredit = pattern(`(?im)^[\W_]*(auto-? ?|automatically )?generated (by|with|using|from) .*\s*\z`)
	planName      = pattern(`(?i)(\b|_)(todo|roadmap|phase|prd|specs?|designs?|plan|proposal|spike|migrat\w+|upgrad\w+|refactor\w*|implementation|review|audit|notes|research|tasks|memory|ideas)(\b|_|\d)`)
	planSign      = pattern(`(?m)^\s*[-*] \[[ x]\] |^#+ .*\bPhase \d`)

	promptPath   = pattern(`(?i)(^|/)(\w+[-_])?(prompts?|agents|skills?|instructions|personas?)[/.]|[-_.](prompt|instructions|agent|chatmode)\.md$`)
	promptMatter = pattern(`(?m)^(name|allowed-tools|tools|model|globs|applyTo):`)

	contributorName   = pattern(`(?i)contribut|develop|hacking|architecture|maintain|releas|^(building|testing|internals|project-layout)\.`)
	contributorFolder = pattern(`(?i)(^|/)(contribut[\w-]*|dev|devel|develop(ment|ing|ers?)|dev-?docs|internals?)/`)
)

func isMarkdown(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return true
	}
	return false
}

// documents picks the entries whose references are checked.
func (t *tree) documents() []snapshot.Entry {
	var picked []snapshot.Entry
	skipped, tests := map[string]bool{}, map[string]bool{}
	for _, e := range t.code.Entries() {
		if !isMarkdown(e.Path) {
			continue
		}
		folder, _ := path.Split(e.Path)
		if _, seen := skipped[folder]; !seen {
			skipped[folder] = skippedFolder().MatchString(folder) || t.code.Vendored(e.Path) || t.builtSite(e.Path)
			tests[folder] = testFolder().MatchString(folder)
		}
		if skipped[folder] || tests[folder] && !isTestGuide(e.Path) || t.ignored(e.Path) {
			continue
		}
		picked = append(picked, e)
	}
	return picked
}

// isTestGuide tells a guide to a folder of tests from the Markdown that they take as input.
func isTestGuide(name string) bool {
	below := name[testFolder().FindStringIndex(name)[1]:]
	return roleOf(name) >= readme && strings.Count(below, "/") <= 1
}

// mayRefer is a quick look that spares most pages of a large collection the parser.
func mayRefer(name, text string) bool {
	for _, sign := range [...]string{"](", "]:", "][", "href", "src=", "HREF", "SRC=", "srcset"} {
		if strings.Contains(text, sign) {
			return true
		}
	}
	return roleOf(name) != plain
}

// historical reports whether the document is a record, a plan or a template rather than a description of today.
func (d *document) historical() bool {
	return skippedName().MatchString(path.Base(d.path)) || closedState().MatchString(d.text[:min(len(d.text), 600)])
}

// generated reports whether a tool wrote the document, so that a repair belongs in its source.
func (d *document) generated() bool {
	return snapshot.Generated(d.path, d.text) || openingNotice().MatchString(d.text[:min(len(d.text), 400)]) ||
		closingCredit().MatchString(d.text[max(len(d.text)-300, 0):])
}

// role says who reads a document, and so how far it can be taken to speak of this repository.
type role int

const (
	plain       role = iota // any other Markdown: only its links are checked
	manual                  // documentation for users, who have projects of their own
	readme                  // for users and contributors alike
	contributor             // for people who work in this repository
	agent                   // for coding agents, which follow it to the letter
)

func roleOf(name string) role {
	folder, file := path.Split(name)
	stem, _, _ := strings.Cut(file, ".")
	switch lower := strings.ToLower(stem); {
	case inToolFolder(name) && name != ".claude/CLAUDE.md":
		return plain
	case slices.Contains([]string{"AGENTS", "AGENT", "CLAUDE", "GEMINI", "copilot-instructions"}, stem):
		return agent
	case strings.HasPrefix(lower, "readme"):
		return readme
	case lower == "contributing" || stem == "DEVELOPMENT" || stem == "ARCHITECTURE":
		return contributor
	case folder != "" && !inManual(folder):
		return plain
	case contributorName().MatchString(file) || contributorFolder().MatchString(folder):
		return contributor
	}
	return manual
}

// inToolFolder reports whether a hidden folder other than .github holds the file. What tools keep there is
// mostly written for any project, or for work not yet done.
func inToolFolder(name string) bool {
	return name[0] == '.' && !strings.HasPrefix(name, ".github/")
}

func inManual(folder string) bool {
	for name := range strings.SplitSeq(strings.ToLower(folder), "/") {
		switch name {
		case "doc", "docs", "documentation", "dev-docs", "devdocs", "contributing", "contributing-guides", ".github":
			return true
		}
	}
	return false
}

// isPrompt reports whether the document instructs a model. Its links are often text for the model to write.
func (d *document) isPrompt() bool {
	return roleOf(d.path) != readme && (inToolFolder(d.path) || promptPath().MatchString(d.path) || promptMatter().MatchString(d.frontMatter))
}

// isGuide reports whether the document's paths and commands describe this repository as it is.
// A plan or a review names files as they were on its day.
func (c *checker) isGuide() bool {
	switch {
	case c.role == manual:
		return !c.site && !planName().MatchString(c.doc.path+" "+c.doc.title()) && !planSign().MatchString(c.doc.text)
	case c.role == contributor && !topLevel(c.doc.path) && !contributorName().MatchString(path.Base(c.doc.path)):
		return !planName().MatchString(c.doc.path) // a folder for contributors holds their plans as well as their guides
	}
	return c.role > manual
}

// topLevel reports whether a document speaks for the whole repository.
func topLevel(name string) bool { return !strings.Contains(name, "/") || name[0] == '.' }
