package readplan

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/repo/history"
)

// tier is a kind of file. Each is read before the next.
type tier int

const (
	application tier = iota
	supporting       // tests with no subject, configuration, migrations and scripts
	prose            // documents and styles
	incidental       // fixtures, examples and the settings of other tools
)

func tierOf(name string) tier {
	t := tierOfType(name)
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(name)), "/") {
		t = max(t, tierOfFolder(folder))
	}
	if subjectOf(name) != "" {
		t = max(t, supporting)
	}
	return t
}

func tierOfType(name string) tier {
	switch strings.ToLower(path.Ext(name)) {
	case "", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".mod", ".gradle", ".properties", ".mk":
		return supporting
	case ".md", ".mdx", ".rst", ".adoc", ".txt", ".css", ".scss", ".sass", ".less":
		return prose
	case ".csv", ".tsv", ".jsonl", ".snap", ".golden", ".po", ".log", ".txtar":
		return incidental
	}
	if base := path.Base(name); strings.HasPrefix(base, ".") || strings.Contains(base, ".config.") {
		return supporting
	}
	return application
}

func tierOfFolder(folder string) tier {
	switch folder {
	case ".":
		return application
	case "test", "tests", "__tests__", "spec", "e2e", "migrations", "migrate", "scripts", "hack", "benchmarks", ".github", ".circleci":
		return supporting
	case "docs", "doc", "website", "static", "assets", "public":
		return prose
	case "testdata", "fixtures", "__fixtures__", "__snapshots__", "__mocks__", "examples", "samples", "locales":
		return incidental
	}
	if strings.HasPrefix(folder, ".") {
		return incidental
	}
	return application
}

// SourceFirst orders files as the planner would by their names alone: application code, then the rest.
func SourceFirst(files coverage.Scope) coverage.Scope {
	var byTier [incidental + 1]coverage.Scope
	for _, e := range files {
		t := tierOf(e.Path)
		byTier[t] = append(byTier[t], e)
	}
	return slices.Concat(byTier[:]...)
}

// stem is a file's name without its folder and its last extension.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// subjectOf returns the stem of the file that a test file tests, or "" for a file that is no test.
func subjectOf(name string) string {
	base := stem(name)
	for _, suffix := range []string{"_test", ".test", ".spec", "_spec", "Tests", "Test"} {
		if subject, ok := strings.CutSuffix(base, suffix); ok {
			return subject
		}
	}
	if subject, ok := strings.CutPrefix(base, "test_"); ok {
		return subject
	}
	return ""
}

// scanBytes bounds how much of a file is searched for signs of risk, which keeps planning fast on a large repository.
const scanBytes = 8 << 10

// riskOf scores how likely a file is to hold a defect that matters. Only the order of the scores means anything.
func riskOf(name, source string, activity history.FileActivity) float64 {
	risk := math.Log2(1+float64(activity.Commits))/2 + math.Log2(1+float64(activity.Fixes))
	if isEntryPoint(name) {
		risk += 2
	}
	head := source[:min(len(source), scanBytes)]
	for _, signs := range [][]string{
		{"INSERT ", "UPDATE ", "DELETE ", ".save(", ".Save(", ".commit(", ".Commit(", ".delete(", ".Delete("},
		{"WriteFile", "writeFile", ".write(", "Remove(", "RemoveAll(", "rmtree", "unlink", "Rename("},
		{"exec.Command", "subprocess", "child_process", "system(", "eval("},
	} {
		if slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(head, sign) }) {
			risk++
		}
	}
	return risk
}

func isEntryPoint(name string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch strings.TrimSuffix(word, "s") {
		case "main", "server", "cli", "cmd", "command", "route", "router", "url", "view", "handler", "controller", "api", "endpoint", "webhook", "auth":
			return true
		}
	}
	return false
}
