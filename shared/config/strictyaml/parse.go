package strictyaml

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/saturday/saturday/shared/config"
)

const (
	// MaxSize is the most bytes that a configuration file may hold.
	MaxSize = 64 << 10

	maxDepth = 32

	quoteRemedy = `put a value in quotes if it starts with *, !, &, @ or {, or holds ": "`
)

// CheckSize refuses a file larger than MaxSize, so that a caller need not read it first.
func CheckSize(file string, size int64) error {
	if size > MaxSize {
		return &config.Error{File: file, Line: 1, Message: fmt.Sprintf("the file holds %d bytes and the limit is %d; shorten it", size, MaxSize)}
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
		return "", &config.Error{File: file, Line: 1, Message: "the file is UTF-16 or binary; save it as UTF-8"}
	}
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) {
			return "", &config.Error{File: file, Line: i + 1, Message: "this line is not UTF-8; save the file as UTF-8"}
		}
	}
	return text, nil
}

// parse returns the file's one document, or nil if it is empty.
func parse(file string, data []byte) (ast.Node, error) {
	text, err := Text(file, data)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " \t\u00a0") // the lexer trips on a tab that no editor shows
	}
	if err := checkLines(file, lines); err != nil {
		return nil, err
	}
	tokens, err := oneDocument(file, lexer.Tokenize(strings.Join(lines, "\n")))
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkDepth(file, tokens), checkAliases(file, tokens)); err != nil {
		return nil, err
	}
	tree, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil, syntaxError(file, err)
	}
	if len(tree.Docs) == 0 {
		return nil, nil
	}
	return tree.Docs[0].Body, nil
}

// oneDocument drops the markers around a file's one document. The parser would lose, without a word, all that
// follows an empty one.
func oneDocument(file string, tokens token.Tokens) (token.Tokens, error) {
	var kept token.Tokens
	ended, directiveLine := false, 0
	for _, t := range tokens {
		switch {
		case t.Type == token.DocumentHeaderType, t.Type == token.DocumentEndType:
			ended = len(kept) > 0
		case t.Type == token.DirectiveType && t.Next != nil && t.Next.Value == "YAML":
			directiveLine = t.Position.Line
		case t.Type == token.CommentType, t.Position.Line == directiveLine:
		case ended:
			return nil, &config.Error{File: file, Line: t.Position.Line, Message: "a second YAML document starts here; remove the --- above it"}
		default:
			kept = append(kept, t)
		}
	}
	return kept, nil
}

func checkLines(file string, lines []string) error {
	for i, line := range lines {
		rest := strings.TrimLeft(line, " \t\u00a0")
		if rest == "" || rest[0] == '#' {
			continue
		}
		switch indent := line[:len(line)-len(rest)]; {
		case strings.Contains(indent, "\t"):
			return &config.Error{File: file, Line: i + 1, Message: "this line is indented with a tab, which YAML forbids; indent with spaces"}
		case strings.Contains(indent, "\u00a0"):
			return &config.Error{File: file, Line: i + 1, Message: "this line is indented with no-break spaces, as pasted text often is; type plain spaces"}
		case strings.Contains(rest, ":\u00a0"), strings.HasPrefix(rest, "-\u00a0"):
			return &config.Error{File: file, Line: i + 1, Message: "this line has a no-break space, as pasted text often does; type a plain space after the : or -"}
		case strings.HasPrefix(rest, "```"):
			return &config.Error{File: file, Line: i + 1, Message: "this is a Markdown code fence, pasted along with the YAML; remove the ``` lines"}
		}
	}
	return nil
}

// checkDepth comes before the parser, whose memory grows with the square of the depth.
func checkDepth(file string, tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType:
			dashes++
		default:
			dashes = 0
		}
		if brackets+dashes > maxDepth {
			return &config.Error{File: file, Line: t.Position.Line, Message: fmt.Sprintf("values are nested more than %d deep; flatten them", maxDepth)}
		}
	}
	return nil
}

// checkAliases catches the commonest slip of all, a pattern such as *.go without quotes.
func checkAliases(file string, tokens token.Tokens) error {
	for _, t := range tokens {
		if t.Type != token.AliasType || t.Next == nil {
			continue
		}
		if t.Next.Type == token.AliasType || strings.ContainsAny(t.Next.Value, "*./") {
			return &config.Error{File: file, Line: t.Position.Line, Message: `YAML reads a leading * as an alias; put the pattern in quotes, like "**/*.go"`}
		}
	}
	return nil
}

func syntaxError(file string, err error) error {
	message, line := err.Error(), 1
	var located yaml.Error
	if errors.As(err, &located) && located.GetToken() != nil {
		message, line = located.GetMessage(), max(1, located.GetToken().Position.Line)
	}
	if key, _, twice := strings.Cut(message, " already defined"); twice {
		return &config.Error{File: file, Line: line, Message: strings.TrimPrefix(key, "mapping ") + " is set twice; keep one"}
	}
	return &config.Error{File: file, Line: line, Message: fmt.Sprintf("this is not valid YAML (%s); check the indentation and brackets, and %s", message, quoteRemedy)}
}

func anchors(root ast.Node) map[string][]*ast.AnchorNode {
	found := map[string][]*ast.AnchorNode{}
	for _, node := range ast.Filter(ast.AnchorType, root) {
		if anchor, ok := node.(*ast.AnchorNode); ok && anchor.Name != nil {
			name := anchor.Name.GetToken().Value
			found[name] = append(found[name], anchor)
		}
	}
	return found
}

func lineOf(node ast.Node) int {
	if t := node.GetToken(); t != nil && t.Position != nil {
		return max(1, t.Position.Line)
	}
	return 1
}
