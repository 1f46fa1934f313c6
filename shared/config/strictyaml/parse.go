package strictyaml

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/saturday/saturday/shared/config"
)

const (
	// MaxSize is the most bytes that a configuration file may hold.
	MaxSize = 64 << 10

	maxDepth = 32

	quoteRemedy = `put a value in quotes if it starts with *, !, &, @ or {, or holds ": "`
)

func errorAt(file string, line int, format string, args ...any) error {
	return &config.Error{File: file, Line: line, Message: fmt.Sprintf(format, args...)}
}

// CheckSize refuses a file larger than MaxSize, so that a caller need not read it first.
func CheckSize(file string, size int64) error {
	if size > MaxSize {
		return errorAt(file, 1, "the file holds %d bytes and the limit is %d; shorten it", size, MaxSize)
	}
	return nil
}

// Text returns a configuration file as UTF-8 with LF line ends and no byte-order mark, or says why it is not one.
func Text(file string, data []byte) (string, error) {
	if err := CheckSize(file, int64(len(data))); err != nil {
		return "", err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(data), "\ufeff"))
	if strings.Contains(text, "\x00") {
		return "", errorAt(file, 1, "the file is UTF-16 or binary; save it as UTF-8")
	}
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return "", errorAt(file, i+1, "this line is not UTF-8; save the file as UTF-8")
		}
	}
	return text, nil
}

// cleanLines drops the white space that no editor shows, and reports mistakes that come from pasting.
func cleanLines(file, text string) ([]string, error) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, " \t\u00a0")
		lines[i] = line
		rest := strings.TrimLeft(line, " \t\u00a0")
		switch indent := line[:len(line)-len(rest)]; {
		case strings.ContainsFunc(line, isControl):
			return nil, errorAt(file, i+1, "this line holds an invisible control character; type it again")
		case strings.HasPrefix(line, "%YAML "):
			lines[i] = "" // the library refuses every version but 1.1, and the version changes nothing here
		case strings.HasPrefix(rest, "#"):
			lines[i] = strings.Repeat(" ", len(indent)) + rest
		case strings.Contains(indent, "\t"):
			return nil, errorAt(file, i+1, "this line is indented with a tab, which YAML forbids; indent with spaces")
		case strings.Contains(indent, "\u00a0"):
			return nil, errorAt(file, i+1, "this line is indented with no-break spaces, as pasted text often is; type plain spaces")
		case strings.Contains(rest, ":\u00a0"), strings.HasPrefix(rest, "-\u00a0"):
			return nil, errorAt(file, i+1, "this line has a no-break space, as pasted text often does; type a plain space after the : or -")
		case strings.HasPrefix(rest, "```"):
			return nil, errorAt(file, i+1, "this is a Markdown code fence, pasted along with the YAML; remove the ``` lines")
		}
	}
	return lines, nil
}

// isControl includes the Unicode line separators, which the library counts as line ends and editors do not.
func isControl(r rune) bool { return r != '\t' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) }

// parse returns the one document that is not empty, or nil if there is none.
func parse(file string, lines []string) (*yaml.Node, error) {
	limits := loaderlimits.New(loaderlimits.DepthFunc(checkDepth))
	loader, err := yaml.NewLoader(strings.NewReader(strings.Join(lines, "\n")), yaml.WithPlugin(limits))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := loader.Load(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(file, err)
		case len(document.Content) == 0 || isEmpty(document.Content[0]):
		case root != nil:
			return nil, errorAt(file, document.Content[0].Line, "a second YAML document starts here; remove the --- above it")
		default:
			root = document.Content[0]
		}
	}
}

func isEmpty(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func checkDepth(depth int, _ *yaml.DepthContext) error {
	if depth > maxDepth {
		return fmt.Errorf("values are nested more than %d deep", maxDepth)
	}
	return nil
}

func syntaxError(file string, err error) error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		cause = &yaml.LoadError{Message: err.Error()}
	}
	line := max(1, cause.Mark.Line)
	if cause.ContextMark.Line > 0 && !strings.Contains(cause.ContextMsg, "block") {
		line = cause.ContextMark.Line // where the bracket, quote or key began, not where the parser gave up
	}
	if strings.Contains(cause.ContextMsg, "alias") || strings.Contains(cause.Message, "unknown anchor") {
		return errorAt(file, line, `YAML reads a leading * as an alias; put the pattern in quotes, like "**/*.go"`)
	}
	return errorAt(file, line, "this is not valid YAML (%s); check the indentation and brackets, and %s", cause.Message, quoteRemedy)
}
