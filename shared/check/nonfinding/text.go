package nonfinding

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Stand-ins for what is mentioned rather than said. The word lists use them too.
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

// mentions matches fenced and inline code, quotations and the arguments of a call.
// No alternative reads past its own next opener, which keeps a search linear.
var mentions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`" + `|"[^"\n]*"|“[^“”\n]*”|‘[^‘'\n]*'|\B'[^'\n]*'\B|\b\([^()\n]*\)`)
})

// parse cuts text into sentences. Lines that were only wrapped are joined again.
func parse(text string) []sentence {
	text = strings.NewReplacer("\ufeff", "", "’", "'", "—", " - ", "–", " - ", "**", "").Replace(text)
	text = mentions().ReplaceAllString(text, "\x00")
	var p parser
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if len(fields) == 0 || !unicode.IsLower([]rune(fields[0])[0]) {
			p.endSentence()
		}
		for _, field := range fields {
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

// field takes one run of characters between spaces: a word with the punctuation around it.
func (p *parser) field(field string) {
	switch strings.ToLower(strings.Trim(field, "(,")) {
	case "e.g.", "i.e.", "etc.", "vs.", "cf.":
		return
	case "-", "--", "|":
		p.endClause()
		return
	case "&":
		p.add("and")
		return
	}
	isMark := func(r rune) bool { return r != 0 && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	rest := strings.TrimLeftFunc(field, isMark)
	core := strings.TrimRightFunc(rest, isMark)
	before, after := field[:len(field)-len(rest)], rest[len(core):]
	if core == "" {
		before, after = "", field
	}
	if strings.Contains(before, "(") {
		p.endAside()
		p.inAside = true
	}
	if core != "" && strings.HasSuffix(before, "-") {
		core = "\x00" // a command-line flag
	}
	p.add(words(core)...)
	if strings.Contains(after, "??") && core == "" || strings.Contains(after, "?:") {
		return // an operator
	}
	p.punctuate(after)
}

func (p *parser) punctuate(marks string) {
	for _, mark := range marks {
		switch mark {
		case ',':
			p.add(",")
		case ':':
			p.endClause()
		case ';':
			if p.inAside {
				p.endClause()
			} else {
				p.endSentence()
			}
		case ')':
			p.endAside()
		case '.', '!', '?':
			p.sentence.question = mark == '?' && len(p.main)+len(p.aside) > 1
			p.endSentence()
		}
	}
}

func (p *parser) add(words ...string) {
	if p.inAside {
		p.aside = append(p.aside, words...)
	} else {
		p.main = append(p.main, words...)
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

// words spells a field the way the lists do: contractions opened, identifiers and numbers masked.
func words(field string) []string {
	lower := strings.ToLower(field)
	switch {
	case field == "":
		return nil
	case field == "0":
		return []string{zeroWord}
	case strings.Trim(field, "0123456789.,/%") == "":
		if part, whole, _ := strings.Cut(field, "/"); part == whole {
			return []string{"all", numberWord}
		}
		return []string{numberWord}
	case isCode(field):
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
