package research

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/safety/escape"
)

// reportArguments is what a model is asked for. decodeReport accepts much else.
type reportArguments struct {
	Title    string     `json:"title" jsonschema:"what is wrong, in one line; the same title with the same evidence replaces an earlier report"`
	Body     string     `json:"body" jsonschema:"what goes wrong, with which input, and for whom, in two to four plain sentences that stand on their own"`
	Fix      string     `json:"fix" jsonschema:"the smallest change that would put it right"`
	Severity string     `json:"severity" jsonschema:"urgent, high, medium or low"`
	Reach    string     `json:"reach,omitempty" jsonschema:"how many users meet it: most, some or few"`
	Doubt    string     `json:"doubt,omitempty" jsonschema:"only if reading cannot settle it: what running the code would have to show"`
	Evidence []citation `json:"evidence" jsonschema:"the faulty line first. Each piece has one form: path, line and quote; or absent and in; or no_file; or source and quote"`
}

type citation struct {
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Quote  string `json:"quote,omitempty" jsonschema:"exact text, without line numbers"`
	Commit string `json:"commit,omitempty" jsonschema:"only for a line that has been removed: a commit that still had it"`
	Absent string `json:"absent,omitempty" jsonschema:"a regular expression that must match nothing"`
	In     string `json:"in,omitempty" jsonschema:"the file, folder or glob that absent is searched in"`
	NoFile string `json:"no_file,omitempty" jsonschema:"a path at which nothing exists"`
	Source string `json:"source,omitempty" jsonschema:"the id of a document from an outside source"`
}

// fields is a JSON object whose values may have any type.
type fields map[string]json.RawMessage

// UnmarshalJSON reads the names in any letter case.
func (f *fields) UnmarshalJSON(data []byte) error {
	var written map[string]json.RawMessage
	err := json.Unmarshal(data, &written)
	*f = make(fields, len(written))
	for name, value := range written {
		(*f)[strings.ToLower(name)] = value
	}
	return err
}

// text returns the first of the named fields that has a value. A list gives a line for each item.
func (f fields) text(names ...string) string {
	for _, name := range names {
		var lines []string
		for _, item := range items(f[name]) {
			text := string(item) // a number stands as it was written
			_ = json.Unmarshal(item, &text)
			lines = append(lines, text)
		}
		if text := strings.Join(lines, "\n"); strings.TrimSpace(text) != "" {
			return text
		}
	}
	return ""
}

// items reads a list, or a single value as a list of one.
func items(value json.RawMessage) (list []json.RawMessage) {
	if len(value) > 0 && json.Unmarshal(value, &list) != nil {
		return []json.RawMessage{value}
	}
	return list
}

// decodeReport reads a report as generously as its meaning allows, since a model may not try twice.
func decodeReport(arguments string) (finding.Finding, error) {
	var a fields
	if err := json.Unmarshal([]byte(arguments), &a); err != nil {
		return finding.Finding{}, fmt.Errorf("its arguments are not a JSON object: %w", err)
	}
	f := finding.Finding{
		Origin: finding.FromModel,
		Title:  strings.TrimSpace(a.text("title", "summary")), Body: strings.TrimSpace(a.text("body", "description", "details")),
		Fix: strings.TrimSpace(a.text("fix", "suggestion", "recommendation")), Doubt: strings.TrimSpace(a.text("doubt")),
		Severity: cmp.Or(finding.ParseSeverity(a.text("severity", "priority")), finding.Medium), Reach: finding.ParseReach(a.text("reach")),
	}
	f.Title, f.Body = cmp.Or(f.Title, f.Body), cmp.Or(f.Body, f.Title)
	if escape.Line(f.Title) == "" {
		return f, errors.New("a finding needs a title and a body")
	}
	pieces := items(a["evidence"])
	if encoded := a.text("evidence"); len(pieces) == 1 && json.Valid([]byte(encoded)) { // the list was sent as a string
		pieces = items(json.RawMessage(encoded))
	}
	for _, piece := range pieces {
		var c fields
		if json.Unmarshal(piece, &c) == nil {
			f.Evidence = append(f.Evidence, decodeCitation(c))
		}
	}
	if beside := decodeCitation(a); len(f.Evidence) == 0 && beside.Quote != "" { // the one citation stands beside the title
		f.Evidence = append(f.Evidence, beside)
	}
	if len(f.Evidence) == 0 && len(pieces) > 0 {
		return f, errors.New("each piece of evidence must be an object, such as one with path, line and quote")
	}
	return f, nil
}

func decodeCitation(c fields) finding.Evidence {
	e := finding.Evidence{
		Path: repotools.Clean(c.text("path", "file")), Quote: c.text("quote", "snippet", "code"), Commit: c.text("commit"),
		Absent: c.text("absent"), In: c.text("in"), NoFile: c.text("no_file"), Source: c.text("source"),
	}
	_, _ = fmt.Sscanf(c.text("line", "lines", "start_line"), "%d", &e.Line) // the check finds a quote that has no line
	if e.Absent != "" && e.Quote == "" {
		e.In, e.Path, e.Line = cmp.Or(e.In, e.Path), "", 0
	}
	return e
}
