package assigned

import (
	"slices"
	"strings"
)

var (
	// settingStart matches what can come before a name that begins a line of configuration, even in a comment or a diff.
	settingStart = pattern(`^\x{feff}?[+-]?[ \t]*(?:[#;][ \t]*)?(?:- +|(?:export|ENV|ARG|set|SET)[ \t]+|//\S+/:)?["']?$`)
	// expression matches code: a call, an index, a qualified name, a generic type, or a line that goes on.
	expression = pattern(`^(?:[&*!@$:]|\[\]|<-)*[A-Za-z_][\w]*(?:(?:\.|::|->|\?\.|!\.)[A-Za-z_]\w*)*[!?]?(?:[(\[<{].*[)\]>}(\[{,;?!]|[(\[{,;)]+|[(\[].*[)\]]\.\w+)$` +
		`|^[&*!@$:][A-Za-z_][A-Za-z_.]*$|^(?:\[\]|\*)[\w.]+$|^(?:\[\d*\]\w+|[\[{(]+|[\[{(].*[\]})][,;]?|/.*/[a-z]*[,;]?|[\d.]+[,;])$`)
	identifier = pattern(`^[A-Za-z_]\w*(?:(?:\.|::|->|\?\.)[A-Za-z_]\w*)*[?!]?$`)
	codeLine   = pattern(`(?m)^[+-]?[ \t]*(?:(?:def|class|func|fn|fun|return|import|from|if|for|let|var|val|const|end|self)\b[^:=\n]|[^#;\s].*(?:[{(;,]|\):|\w\(.*\))[ \t\r]*$)`)
)

// bare reads a value that has no quotes. Configuration and code look alike here: password = x may name a variable.
func (s site) bare(at int, op string) (Span, bool) {
	before, tight := s.before(), op == "="
	startsLine := settingStart().MatchString(before)
	switch {
	case op == "= " && (!startsLine || s.isShouted()):
		return Span{}, false // the value is empty, and something else follows
	case tight && (s.isShouted() || strings.HasPrefix(s.name, "-")) && !strings.HasSuffix(before, "("):
		return s.shellWord(at)
	case s.inConnectionString(at, op):
		value := s.line(at)
		if end := strings.IndexAny(value, s.connectionEnds()); end >= 0 {
			value = value[:end]
		}
		return Span{at, at + len(value)}, value != "" && !isExpression(value)
	case startsLine:
		value := uncommented(s.line(at))
		return Span{at, at + len(value)}, s.isSetting(value, tight && strings.TrimLeft(before, "+#") == "")
	}
	// In the middle of a line, as in a log or {user: a, password: b}, only a value that cannot be code counts.
	value, _, _ := strings.Cut(s.line(at), " ")
	value = strings.TrimRight(value, ",;.)}\"'`")
	return Span{at, at + len(value)}, hasDigitOrSymbol(value) && !strings.ContainsAny(value, "([{<\"'`\\,") && !isExpression(value) &&
		(!identifier().MatchString(value) || LooksGenerated(value))
}

// shellWord reads the value in NAME=value or --name=value.
func (s site) shellWord(at int) (Span, bool) {
	value, _, _ := strings.Cut(s.line(at), " ")
	for _, quote := range []string{`"`, "'", "`"} {
		if s.isInside(quote, at) {
			value, _, _ = strings.Cut(value, quote)
			value, _, _ = strings.Cut(value, `\n`)
		}
	}
	return Span{at, at + len(value)}, value != "" && !isExpression(value) && !IsReference(value) && !strings.HasPrefix(value, "$(") && value[0] != '`'
}

// inConnectionString recognises a query string, Server=a;Password=b, and "host=a password=b".
func (s site) inConnectionString(at int, op string) bool {
	before := s.before()
	switch {
	case op != "=" || before == "":
		return false
	case strings.ContainsAny(before[len(before)-1:], "?&"):
		return true
	case strings.HasSuffix(strings.TrimRight(before, " "), ";") && strings.Contains(before, "="):
		return true
	}
	return s.isInside(`"`, at) || s.isInside("'", at) || strings.Contains(before, "host=") && !strings.ContainsAny(before, "(,")
}

func (s site) connectionEnds() string {
	const common = "\"'`\\ <"
	if before := s.before(); strings.ContainsAny(before[len(before)-1:], "?&") {
		return common + "&"
	}
	return common + ";"
}

// isSetting reports whether the rest of a line is a literal. Flush is set for name=value at the margin, which code seldom is.
func (s site) isSetting(value string, flush bool) bool {
	switch {
	case value == "", isExpression(value), IsReference(value), strings.HasPrefix(s.name, "self."), strings.HasPrefix(s.name, "this."):
		return false
	case strings.Contains(value, " "):
		// Several words are a phrase in configuration, but also a description in a comment.
		return strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789 ") == "" && !s.amidCode() &&
			!slices.ContainsFunc(strings.Fields(value), func(word string) bool { return grammar[word] })
	case !identifier().MatchString(value), flush, LooksGenerated(value) && !strings.Contains(value, "."):
		return true
	}
	return (hasDigitOrSymbol(value) || len(words(value)) == 1 || strings.HasSuffix(value, "!") || !strings.Contains(s.line(s.End), "=") && !strings.Contains(value, "_")) && !s.amidCode()
}

var grammar = set("a an the of to for if or and not is in with used new await yield lambda str string")

// amidCode reports whether the lines around the name are a program's.
func (s site) amidCode() bool {
	const around = 3
	start, end := s.Start-len(s.before()), s.End
	for range around {
		floor := max(start-maxBefore, 0)
		start = floor + strings.LastIndexByte(s.text[floor:max(start-1, floor)], '\n') + 1
	}
	end += len(s.line(end))
	own := end
	for range around + 1 {
		if i := strings.IndexByte(s.from(end), '\n'); i >= 0 {
			end += i + 1
		} else {
			end += len(s.from(end))
		}
	}
	return codeLine().MatchString(s.text[min(start, s.Start-len(s.before())):s.Start-len(s.before())]) || codeLine().MatchString(s.text[own:end])
}

// below reads a value that starts on the next line: a string, or a YAML scalar, which ends where its indent does.
func (s site) below(at int) (Span, bool) {
	header, rest, ok := strings.Cut(s.from(at), "\n")
	if !ok {
		return Span{}, false
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	at += len(header) + 1
	if indent(rest) <= indent(s.before()) {
		return Span{}, false
	}
	value := Span{at + indent(rest), at + len(s.line(at))}
	if value.End <= value.Start {
		return Span{}, false
	}
	if quoted, ok := s.quoted(value.Start); ok {
		return quoted, !strings.HasPrefix(s.from(quoted.End)[1:], ":")
	}
	if first := s.text[value.Start:value.End]; !strings.ContainsAny(header, "|>") {
		return value, LooksGenerated(first) && !isExpression(first) && !strings.ContainsAny(first, ":=") && !s.amidCode()
	}
	for line := range strings.Lines(rest) {
		if indent(line) < indent(rest) {
			break
		}
		value.End = at + len(strings.TrimRight(line, " \t\r\n"))
		at += len(line)
	}
	return value, true
}

// isExpression allows for a generated password, which can hold brackets by chance but seldom without other symbols.
func isExpression(value string) bool {
	jumbled := len(value) > 1 && strings.ContainsAny(value[1:], "#^%@") && !strings.ContainsAny(value, "\"'`/ ")
	return !jumbled && expression().MatchString(value)
}

func hasDigitOrSymbol(value string) bool { return strings.ContainsAny(value, "0123456789"+symbols) }

func uncommented(line string) string {
	for _, mark := range []string{" #", "\t#", " ;", " //"} {
		line, _, _ = strings.Cut(line, mark)
	}
	return strings.TrimRight(line, " \t")
}
