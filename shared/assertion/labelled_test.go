package assertion

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"testing"
)

type labelled struct {
	Text  string `json:"text"`
	Label string `json:"label"`
	Group string `json:"group"`
}

// BenchmarkLabelled scores Judge on the JSON lines that SATURDAY_NONFINDINGS names. With -v it lists the mistakes.
func BenchmarkLabelled(b *testing.B) {
	texts := readLabelled(b)
	for b.Loop() {
		for _, l := range texts {
			Judge(l.Text)
		}
	}
	score(b, texts, func(labelled) *lexicon { return english() })
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(texts)), "µs/text")
}

// BenchmarkUnseen estimates the score on texts that the lists were not written for.
// It judges each text without the entries that no other group of texts uses.
func BenchmarkUnseen(b *testing.B) {
	texts := readLabelled(b)
	for b.Loop() {
		users := groupsByEntry(texts)
		score(b, texts, func(l labelled) *lexicon {
			return without(func(p phrase) bool { groups := users[&p.slots[0]]; return len(groups) == 1 && groups[l.Group] })
		})
	}
}

// groupsByEntry finds the groups in which each entry of the lists matches. An entry is known by its first slot.
func groupsByEntry(texts []labelled) map[*slot]wordSet {
	users := map[*slot]wordSet{}
	for _, l := range texts {
		for _, s := range parse(l.Text) {
			for _, c := range s.clauses {
				for at := range c {
					if p, end := english().longest(c, at); end > at {
						if users[&p.slots[0]] == nil {
							users[&p.slots[0]] = wordSet{}
						}
						users[&p.slots[0]][l.Group] = true
					}
				}
			}
		}
	}
	return users
}

func without(unwanted func(phrase) bool) *lexicon {
	l := *english()
	l.phrases = maps.Clone(l.phrases)
	for word, phrases := range l.phrases {
		if slices.ContainsFunc(phrases, unwanted) {
			l.phrases[word] = slices.DeleteFunc(slices.Clone(phrases), unwanted)
		}
	}
	return &l
}

func score(b *testing.B, texts []labelled, lexiconFor func(labelled) *lexicon) {
	b.Helper()
	total, right := map[bool]float64{}, map[bool]float64{}
	for _, l := range texts {
		isFinding := l.Label == "finding"
		total[isFinding]++
		if kept, why := lexiconFor(l).judge(l.Text); kept == isFinding {
			right[isFinding]++
		} else if testing.Verbose() {
			b.Logf("%s judged as %q: %s", l.Label, why, l.Text)
		}
	}
	b.Logf("kept %.0f of %.0f findings, dropped %.0f of %.0f non-findings", right[true], total[true], right[false], total[false])
	b.ReportMetric(100*right[true]/total[true], "%findings-kept")
	b.ReportMetric(100*right[false]/total[false], "%non-findings-dropped")
}

func readLabelled(b *testing.B) []labelled {
	b.Helper()
	path := os.Getenv("SATURDAY_NONFINDINGS")
	if path == "" {
		b.Skip(`set SATURDAY_NONFINDINGS to a file of lines {"text": "…", "label": "finding" or "non-finding"}`)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		b.Fatal(err)
	}
	var texts []labelled
	for lines := json.NewDecoder(bytes.NewReader(data)); lines.More(); {
		var l labelled
		if err := lines.Decode(&l); err != nil {
			b.Fatalf("%s, text %d: %v", path, len(texts)+1, err)
		}
		if l.Label != "finding" && l.Label != "non-finding" {
			b.Fatalf("%s, text %d: unknown label %q", path, len(texts)+1, l.Label)
		}
		texts = append(texts, l)
	}
	return texts
}
