package finding

import (
	"cmp"
	"slices"
	"strings"
)

// Severity says how much harm a finding does.
type Severity string

// The severities, gravest first.
const (
	Urgent Severity = "urgent"
	High   Severity = "high"
	Medium Severity = "medium"
	Low    Severity = "low"
)

// ParseSeverity reads a severity, or a common word for one. It returns "" for anything else.
func ParseSeverity(text string) Severity {
	word, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " ")
	switch strings.Trim(word, ".,:;") {
	case "urgent", "critical", "blocker", "p0":
		return Urgent
	case "high", "major", "severe", "error", "p1":
		return High
	case "medium", "moderate", "normal", "warning", "p2":
		return Medium
	case "low", "minor", "trivial", "info", "informational", "nit", "note", "p3":
		return Low
	}
	return ""
}

// Rank grows with gravity, from 1 for Low. It is 0 for a word that is no severity.
func (s Severity) Rank() int {
	return slices.Index([]Severity{Low, Medium, High, Urgent}, s) + 1
}

// Reach says how many users meet a defect. It may be empty, which ranks as Some.
type Reach string

// The reaches.
const (
	Most Reach = "most"
	Some Reach = "some"
	Few  Reach = "few"
)

// ParseReach reads a reach. It returns "" for anything else.
func ParseReach(text string) Reach {
	word, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " ")
	if reach := Reach(word); reach == Most || reach == Some || reach == Few {
		return reach
	}
	return ""
}

func (r Reach) rank() int { return slices.Index([]Reach{Few, Some, Most}, cmp.Or(r, Some)) }

// certainty ranks the strength of a finding's proof.
func (f Finding) certainty() int {
	switch {
	case f.Proof.State == Reproduced:
		return 2
	case f.Doubt != "":
		return 0
	}
	return 1
}

// GravestFirst orders findings for slices.SortStableFunc: by harm, then by strength of proof, then by reach.
func GravestFirst(a, b Finding) int {
	return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), b.certainty()-a.certainty(), b.Reach.rank()-a.Reach.rank())
}
