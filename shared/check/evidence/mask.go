package evidence

import (
	"strings"

	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/assigned"
)

// masked returns s as a reader may see it. If s touches a secret, the result is a quote of the
// masked text, so that it can be checked again.
func (c Checker) masked(s span) string {
	lines := s.wholeLines()
	raw := lines.String()
	// Only the whole text shows that these lines are the middle of a key or the value of a password, but masking it is slow.
	if len(redact.Tokens(s.String())) == 0 && c.Mask.Mask(raw) == raw && len(assigned.Find(s.text)) == 0 {
		return s.String()
	}
	text := c.Mask.Mask(s.text)
	if text == s.text {
		return s.String()
	}
	first := s.line()
	safe := strings.Join(strings.Split(text, "\n")[first-1:first+strings.Count(raw, "\n")], "\n")
	if safe == raw || strings.Contains(safe, s.String()) {
		return s.String()
	}
	// Keep to the ends of s where they lie outside what was masked.
	before, after := s.start-lines.start, lines.end-s.end
	start, tail := 0, 0
	for start < min(before, len(safe)) && safe[start] == raw[start] {
		start++
	}
	for tail < min(after, len(safe)-start) && safe[len(safe)-1-tail] == raw[len(raw)-1-tail] {
		tail++
	}
	return safe[start : len(safe)-tail]
}

// excerpt returns a line, masked and cut short, for a reason.
func (c Checker) excerpt(line span) string {
	const most = 160
	runes := []rune(strings.TrimSpace(c.masked(line)))
	if len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return string(runes)
}
