package voice

import (
	"regexp"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/check/words"
)

// Code stands in a Block for a code span or an address. It counts as one word and matches none.
const Code = words.Code

// Prose is the running text of a document.
type Prose []Block

// Block is a paragraph, a list item or a heading. Its text keeps the line breaks of its source.
type Block struct {
	Line int
	Text string
}

var (
	codeSpan = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)``.+?``|`[^`]+`") })
	address  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://\S*[^\s.,;:!?)]`) })
	marker   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:[-*+•]|\d{1,2}[.)]|#{1,6})\s+`) })
)

// Plain reads text that is not a Markdown file: a summary, or something pasted. It skips fences and code in backticks.
func Plain(text string) Prose {
	var prose Prose
	var lines []string
	first, fenced := 0, false
	flush := func() {
		if len(lines) > 0 {
			prose = append(prose, NewBlock(first, codeSpan().ReplaceAllStringFunc(strings.Join(lines, "\n"), hide)))
		}
		lines = nil
	}
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		line = strings.TrimSpace(line)
		fence := strings.HasPrefix(line, "~~~") || strings.HasPrefix(line, "```") && strings.LastIndex(line, "`") < len(line)-len(strings.TrimLeft(line, "`"))
		fenced = fenced != fence
		if fence || fenced || line == "" {
			flush()
			continue
		}
		if mark := marker().FindString(line); mark != "" {
			flush()
			line = line[len(mark):]
		}
		if len(lines) == 0 {
			first = i + 1
		}
		lines = append(lines, line)
	}
	flush()
	return prose
}

// NewBlock makes a block of text that begins on a line, with its web addresses hidden.
func NewBlock(line int, text string) Block {
	return Block{line, address().ReplaceAllLiteralString(normal(text), Code)}
}

// hide returns what stands for a piece of code, over as many lines.
func hide(code string) string { return Code + strings.Repeat("\n", strings.Count(code, "\n")) }
