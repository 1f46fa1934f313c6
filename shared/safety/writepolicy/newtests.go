package writepolicy

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// testStart matches the first line of a test in Go, Python, JavaScript, Rust or Ruby, up to the end of its name.
	testStart = regexp.MustCompile(`^(func (Test|Example|Fuzz|Benchmark)\w*|(async )?def test\w*|class Test\w*|(async )?fn \w+|` +
		"(it|test|describe)[( ]\\s*(\"[^\"]*\"|'[^']*'|`[^`]*`))")
	// testPrefix matches the comments and the harmless attributes that may stand above a test.
	testPrefix = regexp.MustCompile(`^(//|# |#\[(\w+::)?test\]|#\[should_panic|@pytest\.mark\.\w+(\(.*\))?$)`)
	testEnd    = regexp.MustCompile(`^([)}\];, ]+|end)$`)
	// importLine captures the names that an import binds. Go's compiler refuses a second import of a name by itself.
	importLine = regexp.MustCompile(`^(?:import ([\w.]+)|from [\w.]+ import ([\w, ]+)|import ([\w{}, ]+) from ['"][^'"]+['"];?|` +
		`use (?:\w+::)+([\w{}, ]+);|(?:import )?"[\w./-]+")$`)
	word = regexp.MustCompile(`\w+`)
	// affectsOthers matches what lets a new test replace the runner, or hide the tests around it.
	affectsOthers = regexp.MustCompile(`\bTestMain\b|\.only\b|\bonly\s*:|/\*|\b(os\.Exit|os\._exit|(sys|pytest|process)\.exit|process::exit)\b`)
	testSource    = regexp.MustCompile(`\.(go|py|[cm]?[jt]sx?|rs|rb)$`)
)

// onlyAddsTests reports whether after is before with whole new tests, and their imports, added to it. A line added
// inside a test or above one, such as a skip, is a change to that test. So is anything that is not recognised.
func onlyAddsTests(name, before, after string) bool {
	old, lines := nonBlank(before), nonBlank(after)
	known := map[string]bool{}
	for _, line := range old {
		known[testName(line)] = true
	}
	added := false
	for len(lines) > 0 {
		switch n := newTest(lines, known); {
		case n > 0:
			lines, added = lines[n:], true
		case len(old) > 0 && lines[0] == old[0]:
			lines, old = lines[1:], old[1:]
		case newImport(lines[0], before):
			lines = lines[1:]
		default:
			return false
		}
	}
	return added && len(old) == 0 && testSource.MatchString(name)
}

// newImport reports whether a line imports only names that the old text does not use, so that it replaces none.
func newImport(line, before string) bool {
	match := importLine.FindStringSubmatch(strings.TrimSpace(line))
	if match == nil {
		return false
	}
	used := word.FindAllString(before, -1)
	return !slices.ContainsFunc(word.FindAllString(strings.Join(match[1:], " "), -1), func(name string) bool { return slices.Contains(used, name) })
}

// newTest counts the lines of the test that begins lines. It returns 0 if none does, or if the test's name is known.
func newTest(lines []string, known map[string]bool) int {
	start := slices.IndexFunc(lines, func(line string) bool { return !testPrefix.MatchString(strings.TrimSpace(line)) })
	if start < 0 || !startsTest(lines[start]) || known[testName(lines[start])] {
		return 0
	}
	if strings.Contains(testName(lines[start]), "fn ") && !strings.Contains(strings.Join(lines[:start], ""), "test]") {
		return 0 // a Rust function that is not a test could replace an imported one
	}
	depth, end := indent(lines[start]), start+1
	for end < len(lines) && indent(lines[end]) > depth {
		end++
	}
	if end < len(lines) && indent(lines[end]) == depth && testEnd.MatchString(strings.TrimSpace(lines[end])) {
		end++
	}
	if text := strings.Join(lines[:end], "\n"); affectsOthers.MatchString(text) || leavesOpen(text) {
		return 0
	}
	return end
}

// leavesOpen reports whether text opens a string or a block that could swallow the tests after it.
func leavesOpen(text string) bool {
	count := func(s string) int { return strings.Count(text, s) }
	return count("`")%2+count(`"""`)%2+count("'''")%2 > 0 || count("{") != count("}")
}

func testName(line string) string {
	return strings.TrimPrefix(testStart.FindString(strings.TrimSpace(line)), "async ")
}

func startsTest(line string) bool { return testName(line) != "" }

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func nonBlank(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\r\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
