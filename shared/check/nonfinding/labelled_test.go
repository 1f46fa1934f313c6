package nonfinding

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"
)

type labelled struct {
	Text  string `json:"text"`
	Label string `json:"label"`
}

// BenchmarkLabelled scores Judge on the JSON lines that SATURDAY_NONFINDINGS names. With -v it lists the mistakes.
func BenchmarkLabelled(b *testing.B) {
	texts := readLabelled(b)
	for b.Loop() {
		for _, l := range texts {
			Judge(l.Text)
		}
	}
	score(b, texts)
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(texts)), "µs/text")
}

func score(b *testing.B, texts []labelled) {
	b.Helper()
	total, right := map[bool]float64{}, map[bool]float64{}
	doubtful := map[bool]int{}
	for _, l := range texts {
		isFinding := l.Label == "finding"
		if class, _ := Judge(l.Text); class == Doubtful {
			doubtful[isFinding]++
		}
		total[isFinding]++
		if class, why := Judge(l.Text); (class != Plain) == isFinding {
			right[isFinding]++
		} else if testing.Verbose() {
			b.Logf("%s judged as %q: %s", l.Label, why, l.Text)
		}
	}
	b.Logf("kept %.0f of %.0f findings, dropped %.0f of %.0f non-findings", right[true], total[true], right[false], total[false])
	b.Logf("doubtful: %d findings and %d non-findings", doubtful[true], doubtful[false])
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
