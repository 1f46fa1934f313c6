package voice

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/config"

	"github.com/saturday/saturday/shared/check/words"
)

// RulesFile is the name of the scoring rules, here and in a candidate for them.
const RulesFile = "rules.md"

//go:embed rules.md
var rulesText string

// RulesText returns the built-in rules as they are written.
func RulesText() string { return strings.ReplaceAll(rulesText, "\r\n", "\n") }

var builtin = sync.OnceValue(func() *Rules {
	rules, err := ParseRules(RulesText())
	if err != nil {
		panic(err) // the file is embedded, and every test parses it
	}
	return rules
})

// Builtin returns the rules that Saturday ships.
func Builtin() *Rules { return builtin() }

// Rules turn prose into a score.
type Rules struct {
	// Bias is the log-odds of a text that shows no rule.
	Bias    float64
	rules   []rule
	phrases words.Phrases[int] // labelled with the index of their rule
}

// rule counts phrases or takes a measure. One that gives no reason moves the score and makes no hit.
type rule struct {
	name, why  string
	line       int
	hasPhrases bool
	weight     float64
	measure    measure
	from, to   float64
}

// ParseRules reads a rules file, whose head describes the format. A mistake is a *config.Error.
func ParseRules(text string) (*Rules, error) {
	r := &Rules{}
	for i, line := range strings.Split(text, "\n") {
		if name, ok := strings.CutPrefix(line, "## "); ok {
			r.rules = append(r.rules, rule{name: strings.TrimSpace(name), line: i + 1})
		} else if setting, ok := strings.CutPrefix(line, "- "); ok {
			key, value, _ := strings.Cut(setting, ":")
			if err := r.set(key, strings.TrimSpace(value)); err != nil {
				return nil, &config.Error{File: RulesFile, Line: i + 1, Message: key + ": " + err.Error()}
			}
		}
	}
	for _, rule := range r.rules {
		if (rule.measure != nil) == rule.hasPhrases || rule.measure != nil && rule.from == rule.to {
			return nil, &config.Error{File: RulesFile, Line: rule.line, Message: "give this rule either phrases to match, or a measure with a from and a to that differ"}
		}
	}
	return r, nil
}

func (r *Rules) set(key, value string) (err error) {
	if key == "bias" {
		r.Bias, err = parseNumber(value)
		return err
	}
	if len(r.rules) == 0 {
		return errors.New("only bias may stand before the first rule's ## heading")
	}
	rule := &r.rules[len(r.rules)-1]
	switch key {
	case "why":
		rule.why = value
	case "weight":
		rule.weight, err = parseNumber(value)
	case "from":
		rule.from, err = parseNumber(value)
	case "to":
		rule.to, err = parseNumber(value)
	case "measure":
		if rule.measure = measures()[value]; rule.measure == nil {
			return fmt.Errorf("unknown measure %q; %s", value, config.Suggest(value, slices.Sorted(maps.Keys(measures()))))
		}
	case "match":
		rule.hasPhrases = true
		err = r.phrases.Add(len(r.rules)-1, strings.ReplaceAll(words.Fold(normal(value)), "`", Code))
	default:
		return errors.New("unknown key; " + config.Suggest(key, []string{"why", "weight", "match", "measure", "from", "to"}))
	}
	return err
}

func parseNumber(value string) (float64, error) {
	n, err := strconv.ParseFloat(value, 64)
	if err != nil || math.IsNaN(n) || math.Abs(n) > 1000 {
		return 0, fmt.Errorf("%q is not a number between -1000 and 1000", value)
	}
	return n, nil
}
