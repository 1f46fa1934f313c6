package brief

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// maxSummaryRunes is about twice what the prompt asks for, in runes.
const maxSummaryRunes = 1200

// check refuses a summary that holds a figure, path, name in backticks or URL that the findings do not.
// It cannot tell whether a figure from the findings is used correctly.
func check(summary string, m facts) error {
	if summary == "" || utf8.RuneCountInString(summary) > maxSummaryRunes {
		return errors.New("the summary is empty, or more than a paragraph")
	}
	held := m.text()
	for _, name := range names(summary) {
		if !holds(held, name) {
			return fmt.Errorf("no finding holds %q", name)
		}
	}
	allowed := append(figures(held), m.counts()...)
	for _, figure := range figures(summary) {
		if !slices.Contains(allowed, figure) {
			return fmt.Errorf("no finding holds the figure %s", figure)
		}
	}
	return nil
}

// text is all that the findings say and cite.
func (m facts) text() string {
	var parts []string
	for _, f := range slices.Concat(m.Calls, m.Shipped) {
		parts = append(parts, briefing.Headline(f), briefing.FullView(f).Text())
	}
	return escape.Line(strings.Join(parts, " ; "))
}

// counts are the ways to count the findings: all, each kind, each severity, and those after the first.
func (m facts) counts() []string {
	counts := []int{1, len(m.Calls), len(m.Calls) - 1, len(m.Shipped), len(m.Calls) + len(m.Shipped)}
	for _, severity := range []finding.Severity{finding.Urgent, finding.High, finding.Medium, finding.Low} {
		counts = append(counts, countOf(m.Calls, severity))
	}
	var out []string
	for _, n := range counts {
		if n > 0 {
			out = append(out, strconv.Itoa(n))
		}
	}
	return out
}

// pathLike matches a word with a slash or an extension, or a dotfile. That takes in URLs and hosts.
var pathLike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[/\\]|[\pL\pN_]\.\pL|^\.\pL`)
})

// names lists the code, paths and URLs in a summary.
func names(summary string) []string {
	var out []string
	for _, span := range escape.Spans(summary) {
		if span.Code {
			out = append(out, strings.TrimSuffix(span.Text, "()"))
			continue
		}
		for _, word := range strings.FieldsFunc(span.Text, func(r rune) bool { return unicode.IsSpace(r) || r == '—' }) {
			word = strings.TrimRight(strings.TrimLeft(word, `(["'“‘`), `.,;:!?()]"'”’`)
			word = strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "’s")
			if pathLike().MatchString(word) && !slices.Contains([]string{"e.g", "i.e", "and/or", "/"}, strings.ToLower(word)) {
				out = append(out, word)
			}
		}
	}
	return out
}

// holds reports whether name stands whole in text: "store.go" is in "db/store.go", and not in "restore.go".
func holds(text, name string) bool {
	const edge = `[^\pL\pN_]`
	return regexp.MustCompile(`(?:^|` + edge + `)` + regexp.QuoteMeta(strings.TrimSuffix(name, "/")) + `(?:$|` + edge + `)`).MatchString(text)
}

var figureOrWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\pN+(?:,\d{3})*(?:\.\d+)*(?: ?%| per ?cent\b)?|\pL+(?:-\pL+)?`)
})

// figures lists the amounts in text, spelt one way: "1,000" is 1000, and "twenty-one" is 21.
func figures(text string) []string {
	var out []string
	for _, token := range figureOrWord().FindAllString(strings.ToLower(text), -1) {
		if first, _ := utf8.DecodeRuneInString(token); unicode.IsNumber(first) {
			out = append(out, strings.NewReplacer(",", "", " ", "", "per cent", "%", "percent", "%").Replace(token))
			continue
		}
		head, tail, _ := strings.Cut(token, "-")
		if tens, units := numberWords()[head], numberWords()[tail]; len(tens) == 2 && tens[1] == '0' && len(units) == 1 {
			out = append(out, tens[:1]+units)
			continue
		}
		for _, word := range []string{head, tail} {
			if figure, ok := numberWords()[word]; ok {
				out = append(out, figure)
			}
		}
	}
	return out
}

// numberWords gives the figure for a word. A vague amount stands for itself.
var numberWords = sync.OnceValue(func() map[string]string {
	words := map[string]string{"hundred": "100", "thousand": "1000", "million": "1000000", "dozen": "12", "twice": "2"}
	for n, word := range strings.Fields(`zero one two three four five six seven eight nine ten
		eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen`) {
		words[word] = strconv.Itoa(n)
	}
	for n, word := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		words[word] = strconv.Itoa(20 + 10*n)
	}
	for _, word := range strings.Fields("half dozens hundreds thousands millions billion billions trillion tenfold percent") {
		words[word] = word
	}
	return words
})
