// Package citedfacts finds the quotations, figures and versions that a claim states as facts, and looks for them in
// what it cites.
//
// A claim about code also reasons: it tries an input, works out a result, names a status. None of that need be in
// the code, so such wording is allowed. Less is allowed when a claim cites outside documents.
package citedfacts

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"

	"github.com/saturday/saturday/shared/check/words"
)

// Cited is the text of all that a claim cites.
type Cited struct{ Code, Documents []string }

// Fact is something stated.
type Fact struct {
	Kind string // "quotation", "version", "advisory" or "figure"
	Text string
}

func (f Fact) String() string {
	if f.Kind == "quotation" {
		return fmt.Sprintf("quotation “%s”", escape.Cut(f.Text, 80))
	}
	return f.Kind + " " + escape.Cut(f.Text, 40)
}

type patterns struct {
	sentence, span, quotation, advisory, version, number *regexp.Regexp
	example, supposing, result, attributed, outcome      *regexp.Regexp
	place, label, input, setting, unit, things, day      *regexp.Regexp
}

var grammar = sync.OnceValue(func() patterns {
	re := regexp.MustCompile
	return patterns{
		sentence:  re(`[.!?]\s+[A-Z]|\n`),
		span:      re("(?s)```.*?```|`[^`\n]*`"),
		quotation: re(`"([^"\n]*)"|“([^”\n]*)”|(?:^|\s)['‘]([^'’\n]+)['’](?:$|[\s.,;:])`),
		advisory:  re(`\b(?:CVE-\d{4}-\d+|GHSA(?:-\w{4}){3}|(?:GO|RUSTSEC|PYSEC)-\d{4}-\d+)\b`),
		version:   re(`\bv\d+(?:\.\d+)+|\b\d+(?:\.\d+){2,}`),
		number:    re(`\d+(?:[,_]\d{3})*(?:\.\d+)?`),

		example:    re(`(?i)\b(?:e\.g\b|for (?:example|instance)\b|such as\b|suppose\b|imagine\b)|[,(] ?say\b`),
		supposing:  re(`(?i)\b(?:if|when|whenever|once|given|would|could|instead of|rather than|should)\b`),
		result:     re(`(?i)\b(?:so|then|thus|hence|means|making|giving|leaving|becomes?|gives?|yields?|like|that is|in total|adds up to)\b`),
		attributed: re(`(?i)\b(?:says?|said|saying|states?|stated|claims?|promises?|warns?|notes?|comment|documents|documented as|according to)\b[^"“]{0,30}$`),
		outcome:    re(`(?i)\b(?:fails?|panics?|crash\w*|errors?|throws?|raises?|returns?|gets?|sees?|shows?|prints?|logs?|sends?|told|tells?|displays?|(?:enter|submit|search)\w*|types?|typing|passes|passing|input|named|value|with|as|consider)\b`),

		place:   re(`(?i)(?:\blines? (?:\d+\s*(?:,|-|–|&|to|and|or|, and)\s*)*|:(?:\d+[-–:])?|#|\b(?:port|code|status|exit|index|column|page|step|phase|task|commit) )$`),
		label:   re(`(?:\pL-?|_|\b(?:RFC|ISO|IEEE|PEP|ES|TLS|HTTP|OAuth|ERC|HTML)[ /])$`),
		input:   re(`(?i)(?:\b(?:an?|with|for|of|at|after|over|than|beyond|past|about|around|roughly|up to|passing|sending)\s+|[=~<>*×/+^-]\s*)[$€£]?$`),
		setting: re(`(?i)\b(?:timeout|times out|expires?|limit|cap|capped|default|maximum|minimum|interval|version)\s+(?:of|at|after)\s+[$€£]?$`),
		things:  re(`(?i)^(?:[a-f]+\d|(?: [\w-]+)? (?:files|callers|call sites|places|functions|methods|handlers|routes|tests|fields|lines|cases)\b)`),
		day:     re(`^-\d\d-\d\d`),
		unit:    re(`(?i)^\s?(?:%|x\b|(?:percent|ms|s|[kmgt]i?b|bytes|(?:milli)?seconds|minutes|hours|days|times|users|customers|rows|items)\b)`),
	}
})

// Unsupported returns the first fact in a claim that is in nothing it cites.
func Unsupported(claim string, cited Cited) (Fact, bool) {
	g := grammar()
	r := reading{
		patterns: g, cited: strings.Join(slices.Concat(cited.Code, cited.Documents), "\n"),
		code: len(cited.Code) > 0, outside: len(cited.Documents) > 0,
	}
	// A span of code is a name or an example, unless all it holds is a version.
	r.claim = g.span.ReplaceAllStringFunc(claim, func(span string) string {
		if inner := strings.Trim(span, "`"); inner == g.version.FindString(inner) || inner == g.advisory.FindString(inner) {
			return " " + inner + " "
		}
		return blank(span)
	})
	// Each kind blanks what it has read, so that the digits of a version are not read again as figures.
	r.rest = r.claim
	for _, kind := range []struct {
		name    string
		pattern *regexp.Regexp
		passes  func(mention) bool
	}{{"quotation", g.quotation, r.allowsQuotation}, {"advisory", g.advisory, r.allowsAdvisory}, {"version", g.version, r.allowsVersion}, {"figure", g.number, r.allowsFigure}} {
		for _, at := range kind.pattern.FindAllStringIndex(r.rest, -1) {
			if m := r.mention(at[0], at[1]); !kind.passes(m) {
				return Fact{kind.name, m.text}, true
			}
		}
		r.rest = kind.pattern.ReplaceAllStringFunc(r.rest, blank)
	}
	return Fact{}, false
}

func blank(s string) string { return strings.Repeat(" ", len(s)) }

// reading is one claim with the text that it cites.
type reading struct {
	patterns
	claim, cited string
	// rest is the claim with the facts that were already checked blanked out.
	rest string
	// code and outside say which kinds of evidence the claim has.
	code, outside bool
}

// mention is a fact within its sentence.
type mention struct{ before, text, after string }

func (r reading) mention(start, end int) mention {
	from, to := 0, len(r.claim)
	for _, stop := range r.sentence.FindAllStringIndex(r.claim, -1) {
		if stop[0] >= end {
			to = stop[0]
			break
		}
		if stop[0] < start && !strings.HasSuffix(r.claim[:stop[0]], "e.g") {
			from = stop[0] + 1
		}
	}
	return mention{r.claim[from:start], strings.Trim(r.claim[start:end], " \n\"'“”‘’.,;:"), r.claim[end:to]}
}

// isHypothetical reports whether a mention is an example, or part of a case that the claim works through.
func (r reading) isHypothetical(m mention) bool {
	return r.code && (r.example.MatchString(m.before) || r.supposing.MatchString(m.before+m.after) || r.result.MatchString(m.before))
}

func (r reading) allowsQuotation(m mention) bool {
	length := len(strings.Fields(m.text))
	switch {
	case length < 2:
		return true
	case !r.code, r.attributed.MatchString(m.before) && !r.example.MatchString(m.before) && !strings.Contains(m.before, "should say"):
	case length < 4, r.isHypothetical(m), r.outcome.MatchString(m.before):
		return true
	}
	// Letters and digits alone are compared: a comment wraps, and its comment markers fall in the middle of a sentence.
	cited := lettersAndDigits(r.cited)
	parts := strings.Split(strings.NewReplacer("...", "…", redact.Mask, "…").Replace(m.text), "…")
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(cited, lettersAndDigits(part)) })
}

func lettersAndDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if words.InWord(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func (r reading) allowsAdvisory(m mention) bool {
	return slices.Contains(r.advisory.FindAllString(r.cited, -1), m.text)
}

// allowsVersion reports whether a version is cited. v1.22 matches 1.22.3, and 1.22.0 matches 1.22.
// Four parts are taken for an address, used as an example.
func (r reading) allowsVersion(m mention) bool {
	if r.code && (strings.Count(m.text, ".") == 3 || r.example.MatchString(m.before) || (!r.outside && r.isHypothetical(m))) {
		return true
	}
	version := strings.TrimPrefix(m.text, "v")
	whole := regexp.QuoteMeta(version) + `(?:\D|$)`
	if short, ok := strings.CutSuffix(version, ".0"); ok && strings.Contains(short, ".") {
		whole += `|` + regexp.QuoteMeta(short) + `(?:[^\d.]|\.\D|\.?$)`
	}
	return regexp.MustCompile(`(?:^|[^\d.]|\D\.)(?:` + whole + `)`).MatchString(r.cited)
}
