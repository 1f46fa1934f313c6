// Package pairs reads pairs of texts, and makes the two of a pair differ in nothing but their prose.
package pairs

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/check/voice"
)

// Pair is two texts, of which Machine should score higher. In a public set, Plain is the one that a person wrote.
type Pair struct {
	ID      string `json:"id"`
	Plain   string `json:"plain"`
	Machine string `json:"machine"`
}

// Set is the pairs of one file.
type Set struct {
	Name  string
	Pairs []Pair
}

// Read reads each .jsonl file in a folder.
func Read(dir string) (sets []Set, err error) {
	files, _ := filepath.Glob(filepath.Join(dir, "*.jsonl")) // a bad pattern matches nothing
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no .jsonl file of pairs", dir)
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		set := Set{Name: strings.TrimSuffix(filepath.Base(file), ".jsonl")}
		for in := json.NewDecoder(strings.NewReader(strings.TrimPrefix(string(data), "\ufeff"))); in.More(); {
			var p Pair
			if err := in.Decode(&p); err != nil {
				return nil, fmt.Errorf("%s, pair %d: %w", file, len(set.Pairs)+1, err)
			}
			set.Pairs = append(set.Pairs, p)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// The words that a pair is cut to.
const (
	Fewest = 40
	most   = 300
)

// Matched cleans both texts and cuts them to one length. It reports false if that is under Fewest words.
// Even the shorter loses a tenth, or a broken last sentence would give the longer away.
func (p Pair) Matched() (plain, machine voice.Prose, ok bool) {
	a, b := clean(p.Plain), clean(p.Machine)
	n := min(min(len(a), len(b))*9/10, most)
	return voice.Plain(strings.Join(a[:n], " ")), voice.Plain(strings.Join(b[:n], " ")), n >= Fewest
}

var (
	markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?m)^\\s*(?:[-•]|\\d+\\.) |[*#~`]") })
	// A chat model may open with a line such as "Here is the story:". Both PubMed answers repeat their question.
	preamble = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:Here|Sure|Certainly)\b.*:\s*\n|^Question: .* Answer: `)
	})
	// Some sets hold their human texts as a tokeniser left them: "I do n't know ."
	spaced = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` (n't\b|'(?:s|m|d|re|ve|ll)\b|[.,;:!?)])|(\() `) })
)

// clean returns a text's words without what would give its origin away apart from the prose: a chat preamble,
// line breaks, markup, curly quotes and tokenised spacing.
func clean(text string) []string {
	text = preamble().ReplaceAllString(text, "")
	text = strings.NewReplacer(" ’ ", "'", "’", "'", "‘", "'", "“", `"`, "”", `"`, "``", `"`, "''", `"`).Replace(text)
	text = strings.Join(strings.Fields(markup().ReplaceAllString(text, "")), " ")
	return strings.Fields(spaced().ReplaceAllString(text, "$1$2"))
}

// AUC is the chance that a text from high outscores one from low. A tie counts as half.
func AUC(low, high []float64) float64 {
	wins := 0.0
	for _, l := range low {
		for _, h := range high {
			if h > l {
				wins++
			} else if h == l {
				wins += 0.5
			}
		}
	}
	return wins / float64(len(low)*len(high))
}
