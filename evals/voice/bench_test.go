// Package voice_test measures the voice score, and runs its suite as a user would.
package voice_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/evals/voice/pairs"
	"github.com/saturday/saturday/shared/check/voice"
)

// sides holds one figure for each text of some pairs.
type sides struct{ plain, machine []float64 }

func (s *sides) add(plain, machine float64) {
	s.plain, s.machine = append(s.plain, plain), append(s.machine, machine)
}

func (s *sides) auc() float64 { return pairs.AUC(s.plain, s.machine) }

func percentOver(limit float64, scores []float64) float64 {
	over := slices.DeleteFunc(slices.Clone(scores), func(score float64) bool { return score <= limit })
	return 100 * float64(len(over)) / float64(len(scores))
}

// BenchmarkPairs reports the AUC on each file of pairs in $VOICE_PAIRS, and on all together.
func BenchmarkPairs(b *testing.B) {
	dir := os.Getenv("VOICE_PAIRS")
	if dir == "" {
		b.Skip("set VOICE_PAIRS to a folder of .jsonl files; see docs/voice.md")
	}
	sets, err := pairs.Read(dir)
	if err != nil {
		b.Fatal(err)
	}
	all := pairs.Set{Name: "all"}
	for _, set := range sets {
		all.Pairs = append(all.Pairs, set.Pairs...)
	}
	for _, set := range append(sets, all) {
		b.Run(set.Name, func(b *testing.B) {
			for b.Loop() {
				measure(b, set)
			}
		})
	}
}

func measure(b *testing.B, set pairs.Set) {
	var score, length, uncut sides
	for _, p := range set.Pairs {
		if plain, machine, ok := p.Matched(); ok {
			low, high := voice.Builtin().Check(plain, voice.Overlay{}), voice.Builtin().Check(machine, voice.Overlay{})
			score.add(low.Score, high.Score)
			length.add(float64(low.Words), float64(high.Words))
			uncut.add(float64(len(strings.Fields(p.Plain))), float64(len(strings.Fields(p.Machine))))
		}
	}
	if len(score.plain) == 0 {
		b.Skipf("no pair has %d words a side", pairs.Fewest)
	}
	b.ReportMetric(float64(len(score.plain)), "pairs")
	b.ReportMetric(score.auc(), "AUC")
	b.ReportMetric(length.auc(), "length-AUC")
	b.ReportMetric(uncut.auc(), "uncut-length-AUC")
	b.ReportMetric(percentOver(50, score.plain), "%plain>50")
	b.ReportMetric(percentOver(50, score.machine), "%machine>50")
}
