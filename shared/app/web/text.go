package web

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/safety/escape"
)

// functions is what templates may call. Untrusted text goes through text, line or spans, which spell out
// the characters that could hide or reorder it; html/template does the escaping.
func functions() template.FuncMap {
	return template.FuncMap{
		"text":     escape.Text,
		"line":     escape.Line,
		"spans":    escape.Spans,
		"cut":      escape.Cut,
		"headline": briefing.Headline,
		"view":     briefing.FullView,
		"count":    briefing.Count,
		"starts":   strings.HasPrefix,
		"day":      day,
		"moment":   moment,
		"add":      func(x, y int) int { return x + y },
		"place":    place,
	}
}

func day(t time.Time) string { return t.UTC().Format("2 Jan 2006") }

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

// place is the first place in the code that a finding quotes, if any.
func place(f finding.Finding) string {
	if at := slices.IndexFunc(f.Evidence, finding.Evidence.QuotesCode); at >= 0 {
		return f.Evidence[at].Where()
	}
	return ""
}

// roughly words a length of time in its largest unit.
func roughly(d time.Duration) string {
	const oneDay = 24 * time.Hour
	switch minutes := d.Round(time.Minute); {
	case d.Round(time.Hour) >= oneDay:
		return briefing.Count(int(d.Round(oneDay)/oneDay), "day", "days")
	case minutes >= time.Hour:
		return briefing.Count(int(d.Round(time.Hour)/time.Hour), "hour", "hours")
	default:
		return briefing.Count(max(int(minutes/time.Minute), 1), "minute", "minutes")
	}
}
