package docdrift

import (
	"path"
	"slices"
	"strings"
)

// document is a parsed Markdown file.
type document struct {
	// text is stored with line feeds. Evidence and edits count the lines of stored, as git does.
	path, text, stored string
	frontMatter        string

	links    []link
	labels   []place // reference links that have no definition
	snippets []snippet
	headings []heading
	// anchors holds every name that a fragment can reach, lower-cased.
	anchors     map[string]bool
	definitions int
	// garbled is the offset of a Markdown sample that holds a fence as long as its own. From there on, the parser
	// takes sample for text and text for sample.
	garbled int
	// lineStarts holds the offset of each line of stored, once locate has needed it.
	lineStarts []int
}

// place is a piece of the document's source.
type place struct {
	offset int
	text   string
}

// link is a destination as written, with the words that carry it.
type link struct {
	place
	words string
	image bool
}

// snippet is a code span, or one line of a shell block.
type snippet struct {
	place
	// block numbers the shell blocks from 1, and is 0 for a span.
	block int
}

type heading struct {
	words, anchor string
	// bare is words without punctuation, and opening the first line below the heading.
	bare, opening string
}

func (d *document) dir() string { return path.Dir(d.path) }

// title names the document in a way that outlasts a change of file name.
func (d *document) title() string {
	if len(d.headings) == 0 {
		return d.path
	}
	return d.headings[0].anchor
}

// locate gives the number and text of the stored line that holds an offset, and the offset's byte column in it.
func (d *document) locate(offset int) (number int, line string, column int) {
	if d.lineStarts == nil {
		start := 0
		for line := range strings.Lines(d.stored) {
			d.lineStarts, start = append(d.lineStarts, start), start+len(line)
		}
	}
	number, _ = slices.BinarySearch(d.lineStarts, offset+1)
	line, column = lineAt(d.stored, offset)
	return number, line, column
}

// around is lineAt for the nearby part of a line, so that a long line of links is not read once for each.
func (d *document) around(offset int) (line string, column int) {
	const reach = 300
	start := max(offset-reach, 0)
	return lineAt(d.text[start:min(offset+reach, len(d.text))], offset-start)
}

// lineAt gives the line that holds an offset, and the offset's byte column in it.
func lineAt(text string, offset int) (line string, column int) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ = strings.Cut(text[start:], "\n")
	return line, offset - start
}

// withLineFeeds ends a line at each bare carriage return, as Markdown does. Offsets stay the same.
func withLineFeeds(text string) string { return strings.ReplaceAll(text, "\r", "\n") }
