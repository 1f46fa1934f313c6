package voice

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// OverlayFiles lists the names that a repository's overlay may have. The first that exists is read.
func OverlayFiles() []string { return []string{".saturday/voice.yaml", ".saturday/voice.yml"} }

// Overlay lists what an owner bans from their prose. The zero value bans nothing.
type Overlay struct {
	// Words and Phrases match whole words in any letter case, also across a line break.
	Words   []string `yaml:"words" json:"words,omitempty"`
	Phrases []string `yaml:"phrases" json:"phrases,omitempty"`
	// Patterns are regular expressions, each tried on a paragraph as one line.
	Patterns []string `yaml:"patterns" json:"patterns,omitempty"`
	Max      *int     `yaml:"max" json:"max,omitempty"`
}

// Limit returns the highest score that passes: the overlay's, if it sets one.
func (o Overlay) Limit(otherwise float64) float64 {
	if o.Max != nil {
		return float64(*o.Max)
	}
	return otherwise
}

// Bans counts its words, phrases and patterns.
func (o Overlay) Bans() int { return len(o.Words) + len(o.Phrases) + len(o.Patterns) }

// ParseOverlay reads an overlay. A mistake is a *config.Error.
func ParseOverlay(file string, data []byte) (o Overlay, err error) {
	source, err := strictyaml.Read(file, data, &o, func(key string) string {
		if strings.HasPrefix(key, "ban") {
			return "is not a key; list what is banned under words, phrases or patterns, at the top level"
		}
		return ""
	})
	if err != nil {
		return Overlay{}, err
	}
	if limit := o.Limit(0); limit < 0 || limit > 100 {
		return Overlay{}, source.Errorf("max", "max: a score runs from 0 to 100")
	}
	for _, list := range o.literals() {
		if i := slices.IndexFunc(list.entries, func(entry string) bool { return len(keys(entry)) == 0 }); i >= 0 {
			return Overlay{}, source.Errorf(strictyaml.Item(list.key, i), "%s: this entry has no word in it; remove it, or write it as a pattern", list.key)
		}
	}
	for i, pattern := range o.Patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return Overlay{}, source.Errorf(strictyaml.Item("patterns", i), "patterns: %v; the syntax is RE2, best written in single quotes", err)
		}
		if re.MatchString("") {
			return Overlay{}, source.Errorf(strictyaml.Item("patterns", i), "patterns: %q matches the empty text; make it match at least one character", pattern)
		}
	}
	return o, nil
}

// LoadOverlay reads the overlay of a commit, which need not have one.
func LoadOverlay(ctx context.Context, code *snapshot.Snapshot) (Overlay, error) {
	for _, file := range OverlayFiles() {
		entry, ok := code.Stat(file)
		if !ok {
			continue
		}
		if entry.Mode == snapshot.Symlink || entry.Mode == snapshot.Submodule {
			return Overlay{}, &config.Error{File: file, Message: "this is a link, which Saturday does not follow; commit the file itself here"}
		}
		if err := strictyaml.CheckSize(file, entry.Size); err != nil {
			return Overlay{}, err
		}
		data, err := code.Bytes(ctx, file)
		if err != nil {
			return Overlay{}, fmt.Errorf("read %s: %w", file, err)
		}
		return ParseOverlay(file, data)
	}
	return Overlay{}, nil
}

type banList struct {
	key, rule string
	entries   []string
}

func (o Overlay) literals() []banList {
	return []banList{{"words", "Banned word", o.Words}, {"phrases", "Banned phrase", o.Phrases}}
}

func keys(entry string) []token { return tokenise(Block{Text: normal(entry)}) }

func (o Overlay) hits(prose Prose) []Hit {
	hits := []Hit{}
	tokens := make([][]token, len(prose))
	for i, b := range prose {
		tokens[i] = tokenise(b)
	}
	for _, list := range o.literals() {
		for _, entry := range list.entries {
			want := keys(entry)
			for i, b := range prose {
				for _, found := range occurrences(tokens[i], want) {
					hits = append(hits, Hit{found[0].line, list.rule, sentence{block: b.Text}.quote(found), fmt.Sprintf("voice.yaml bans %q", entry), true})
				}
			}
		}
	}
	for _, pattern := range o.Patterns {
		hits = append(hits, patternHits(prose, pattern)...)
	}
	return hits
}

func occurrences(tokens, want []token) (found [][]token) {
	same := func(have, want token) bool {
		return have.Key == want.Key || strings.TrimSuffix(have.Key, "'s") == want.Key
	}
	for i := 0; len(want) > 0 && i+len(want) <= len(tokens); i++ {
		if here := tokens[i : i+len(want)]; slices.EqualFunc(here, want, same) {
			found = append(found, here)
		}
	}
	return found
}

func patternHits(prose Prose, pattern string) (hits []Hit) {
	re, err := regexp.Compile(pattern)
	if err != nil { // only in an overlay that was not parsed; a ban that cannot be checked is not passed
		return []Hit{{Line: 1, Rule: "Banned pattern", Reason: err.Error(), Ban: true}}
	}
	for _, b := range prose {
		line, at := b.Line, 0
		for _, span := range re.FindAllStringIndex(strings.ReplaceAll(b.Text, "\n", " "), -1) {
			line += strings.Count(b.Text[at:span[0]], "\n")
			at = span[0]
			hits = append(hits, Hit{line, "Banned pattern", oneLine(b.Text[at:span[1]]), "voice.yaml bans the pattern " + pattern, true})
		}
	}
	return hits
}
