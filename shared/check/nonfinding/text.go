package nonfinding

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/check/words"
)

// maxHeading is the most words in a clause that is taken for a heading.
const maxHeading = 4

// Placeholders for code and numbers. The word lists use them too.
const (
	codeWord   = "CODE"
	numberWord = "NUM"
	zeroWord   = "ZERO"
)

// A clause is a run of lower-case words and commas. Negation never reaches beyond one.
type clause []string

type sentence struct {
	clauses  []clause
	asides   []clause // in brackets
	question bool
}

func (s sentence) isStatement() bool { return len(s.clauses[0]) > maxHeading }

func (s sentence) words() []string {
	return slices.Concat(slices.Concat(s.clauses, s.asides)...)
}

// codeOrQuote matches fenced and inline code, quotations and the arguments of a call.
// No alternative reads past its own next opener, which keeps a search linear.
var codeOrQuote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`" + `|"[^"\n]*"|“[^“”\n]*”|‘[^‘'\n]*'|\B'[^'\n]*'\B|\b\([^()\n]*\)`)
})

// parse cuts text into sentences. A line that starts in lower case was only wrapped, and continues the sentence.
func parse(text string) []sentence {
	text = strings.NewReplacer("\ufeff", "", "’", "'", "—", " - ", "–", " - ", "**", "").Replace(text)
	var p parser
	for line := range strings.Lines(codeOrQuote().ReplaceAllString(text, words.Code)) {
		if first, _ := utf8.DecodeRuneInString(strings.TrimSpace(line)); !unicode.IsLower(first) {
			p.endSentence()
		}
		for field := range strings.FieldsSeq(line) {
			p.field(field)
		}
	}
	p.endSentence()
	return p.done
}

// A parser sets words in brackets aside, so that they do not interrupt the clause around them.
type parser struct {
	done        []sentence
	sentence    sentence
	main, aside clause
	inAside     bool
}

// field takes the characters between two spaces. Its words stay together, as in "off-by-one" or a path.
func (p *parser) field(field string) {
	switch strings.ToLower(strings.Trim(field, "(,")) {
	case "e.g.", "i.e.", "etc.", "vs.", "cf.", "??", "?:":
		return
	case "-", "--", "|":
		p.endClause()
		return
	case "&":
		field = "and"
	}
	if found := slices.DeleteFunc(words.Split(field), func(t words.Token) bool { return !t.Word }); len(found) > 0 {
		from, to := found[0].From, found[len(found)-1].To
		if strings.Contains(field[:from], "(") {
			p.endAside()
			p.inAside = true
		}
		if strings.HasSuffix(field[:from], "-") { // a command-line flag
			p.add(codeWord)
		} else {
			p.add(spell(field[from:to])...)
		}
		field = field[to:]
	}
	for _, mark := range field {
		p.punctuate(mark)
	}
}

func (p *parser) punctuate(mark rune) {
	switch {
	case mark == ',':
		p.add(",")
	case mark == ')':
		p.endAside()
	case mark == ':', mark == ';' && p.inAside:
		p.endClause()
	case strings.ContainsRune(";.!?", mark):
		p.sentence.question = mark == '?' && len(p.main)+len(p.aside) > 1
		p.endSentence()
	}
}

func (p *parser) add(keys ...string) {
	if p.inAside {
		p.aside = append(p.aside, keys...)
	} else {
		p.main = append(p.main, keys...)
	}
}

func (p *parser) endAside() {
	if len(p.aside) > 0 {
		p.sentence.asides = append(p.sentence.asides, p.aside)
	}
	p.aside, p.inAside = nil, false
}

func (p *parser) endClause() {
	if p.inAside {
		p.endAside()
		p.inAside = true
		return
	}
	if len(p.main) > 0 {
		p.sentence.clauses = append(p.sentence.clauses, p.main)
	}
	p.main = nil
}

func (p *parser) endSentence() {
	p.endAside()
	p.endClause()
	if len(p.sentence.clauses) == 0 {
		p.sentence.clauses, p.sentence.asides = p.sentence.asides, nil
	}
	if len(p.sentence.clauses) > 0 {
		p.done = append(p.done, p.sentence)
	}
	p.sentence = sentence{}
}

// spell writes a word the way the lists do: contractions in full, and placeholders for identifiers and numbers.
func spell(field string) []string {
	lower := strings.ToLower(field)
	switch {
	case field == "0":
		return []string{zeroWord}
	case strings.Trim(field, "0123456789.,/%") == "":
		if part, whole, _ := strings.Cut(field, "/"); part == whole {
			return []string{"all", numberWord}
		}
		return []string{numberWord}
	case strings.Contains(field, words.Code) || isCode(field):
		return []string{codeWord}
	case lower == "can't" || lower == "cannot":
		return []string{"can", "not"}
	case lower == "won't":
		return []string{"will", "not"}
	case strings.HasSuffix(lower, "n't"):
		return []string{strings.TrimSuffix(lower, "n't"), "not"}
	case strings.HasPrefix(lower, "well-"):
		return []string{"well", strings.TrimPrefix(lower, "well-")}
	}
	if stem, ending, ok := strings.Cut(lower, "'"); ok {
		return []string{stem, "'" + ending}
	}
	return strings.Split(lower, "/")
}

// isCode reports whether a field is an identifier, a path or an expression.
func isCode(field string) bool {
	var last rune
	for _, r := range field {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			return true
		}
		if r <= unicode.MaxASCII && !unicode.IsLetter(r) && !strings.ContainsRune("-'/", r) {
			return true
		}
		last = r
	}
	return strings.Count(field, "/") > 1
}
