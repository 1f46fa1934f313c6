package similarity

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
)

type comment struct {
	Text string `json:"text"`
}

type labelledPair struct {
	A      comment `json:"a"`
	B      comment `json:"b"`
	Same   bool    `json:"same"`
	Subset string  `json:"subset"`
}

// BenchmarkRewordings reports how many rewordings are recognised and how many different findings are hidden, on
// text alone. SATURDAY_REWORDINGS names a file of JSON lines, each a labelledPair.
func BenchmarkRewordings(b *testing.B) {
	pairs := readPairs(b)
	var shipped tally
	for b.Loop() {
		shipped = tally{}
		for _, p := range pairs {
			x := NewIndex([]finding.Finding{{ID: "a", Body: p.A.Text}})
			switch result := x.Match(finding.Finding{Body: p.B.Text}); {
			case result.Same != nil:
				shipped.count(p, same)
			case len(result.Near) > 0:
				shipped.count(p, near)
			default:
				shipped.count(p, different)
			}
		}
	}
	all := shipped["all"]
	b.ReportMetric(percent(all.rewordings, same), "%recognised")
	b.ReportMetric(percent(all.others, same), "%hidden")
	b.Log(shipped)
}

func readPairs(b *testing.B) []labelledPair {
	name := os.Getenv("SATURDAY_REWORDINGS")
	if name == "" {
		b.Skip("set SATURDAY_REWORDINGS to a file of labelled pairs")
	}
	file, err := os.Open(name)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	var pairs []labelledPair
	for lines := json.NewDecoder(file); lines.More(); {
		var p labelledPair
		if err := lines.Decode(&p); err != nil {
			b.Fatal(err)
		}
		pairs = append(pairs, p)
	}
	return pairs
}

type rulings [same + 1]int

func (r rulings) total() int { return r[different] + r[near] + r[same] }

func percent(r rulings, l likeness) float64 { return 100 * float64(r[l]) / float64(max(1, r.total())) }

// tally counts rulings by subset.
type tally map[string]struct{ rewordings, others rulings }

func (t tally) count(p labelledPair, l likeness) {
	for _, subset := range []string{"all", cmp.Or(p.Subset, "unnamed")} {
		row := t[subset]
		if p.Same {
			row.rewordings[l]++
		} else {
			row.others[l]++
		}
		t[subset] = row
	}
}

func (t tally) String() string {
	var text string
	for _, subset := range slices.Sorted(maps.Keys(t)) {
		r, o := t[subset].rewordings, t[subset].others
		text += fmt.Sprintf("\n%-13s recognised %d of %d (%.1f%%), %d near; hid %d of %d (%.1f%%), %d near",
			subset, r[same], r.total(), percent(r, same), r[near], o[same], o.total(), percent(o, same), o[near])
	}
	return text
}
