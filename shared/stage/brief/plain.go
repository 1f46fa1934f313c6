package brief

import (
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
)

// Plain is the summary that needs no model: the counts, the gravest finding, and whether the run was complete.
func Plain(b briefing.Briefing) string {
	sentences := []string{lead(b)}
	if n := len(b.Shipped); n > 0 {
		sentences = append(sentences, "Saturday fixed and merged "+briefing.Count(n, "finding", "findings")+" by itself.")
	}
	return strings.TrimSpace(strings.Join(append(sentences, caveat(b)), " "))
}

func lead(b briefing.Briefing) string {
	calls := b.Calls()
	name := escape.Line(b.Name)
	if name == "" {
		name = "this repository"
	}
	switch {
	case len(calls) == 0 && b.News() != "":
		return b.News()
	case len(calls) == 0 && caveat(b) != "":
		return fmt.Sprintf("Saturday has nothing new to ask about %s so far.", name)
	case len(calls) == 0:
		return fmt.Sprintf("Nothing new needs your call in %s.", name)
	case len(calls) == 1:
		return fmt.Sprintf("There is one thing to decide in %s%s: %s", name, bySeverity(calls), sentence(calls[0]))
	case calls[0].Severity == calls[1].Severity:
		return fmt.Sprintf("There are %d things to decide in %s%s. First up: %s", len(calls), name, bySeverity(calls), sentence(calls[0]))
	default:
		return fmt.Sprintf("There are %d things to decide in %s%s. The most serious: %s", len(calls), name, bySeverity(calls), sentence(calls[0]))
	}
}

// bySeverity counts the calls by severity, as in " (1 urgent, 2 low)".
func bySeverity(calls []finding.Finding) string {
	var parts []string
	for _, severity := range []finding.Severity{finding.Urgent, finding.High, finding.Medium, finding.Low} {
		label := string(severity) + " severity"
		if severity == finding.Urgent {
			label = string(severity)
		}
		switch n := countOf(calls, severity); {
		case n == len(calls) && n == 1:
			return " (" + label + ")"
		case n == len(calls) && n == 2:
			return " (both " + label + ")"
		case n == len(calls):
			return " (all " + label + ")"
		case n > 0:
			parts = append(parts, fmt.Sprintf("%d %s", n, severity))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func countOf(findings []finding.Finding, severity finding.Severity) (n int) {
	for _, f := range findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

func sentence(f finding.Finding) string {
	title := escape.Cut(briefing.Headline(f), 200)
	if strings.TrimRight(title, ".?!…") != title {
		return title
	}
	return title + "."
}

// caveat says that a run was partial, so that it is not taken for a clean one. It is empty for a complete run.
func caveat(b briefing.Briefing) string {
	switch {
	case b.Status == briefing.Paused:
		return "The run is paused, so this is partial."
	case b.Capped():
		return "This audit is partial; a later run goes on with what is unread."
	case len(b.IncompleteReasons) > 0 || b.Status == briefing.Incomplete:
		return "The run did not finish, so this is partial and there may be more."
	default:
		return ""
	}
}
