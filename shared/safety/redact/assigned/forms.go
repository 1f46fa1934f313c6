package assigned

import "strings"

// Each of these patterns matches from the end of a name to the start of its value.
var (
	// operator allows for a quoted or indexed name, and for a type between the name and an equals sign.
	operator = pattern("^(?:\\\\?[\"'`])?\\]?(?:\\[\\w*\\])?(?:" +
		`\??[ \t]*:[ \t]*[&\w][\w.<>\[\]|?&' ]{0,40}?[ \t]=[ \t]|[ \t]+(?:string|\[\]byte|As String)[ \t]*=|` +
		`[ \t]*(?:[=!]==?|=>|:=|\?=|\|\|=|<-|=|:))[ \t]*`)
	// sibling leads from a name that is itself a value to the value beside it, as in Kubernetes, Terraform and .NET.
	sibling = pattern(`^["']?(?:[ \t]*,?\s*["']?(?i:value|ParameterValue)["']?[ \t]*[:=][ \t]*|\s*\{[^{}]{0,300}?\bdefault[ \t]*=[ \t]*)`)
	// element matches the text of an XML element. The name is its tag, its last attribute, or the element before it.
	element = pattern(`^(?:["']|(?:[ \t]+[\w:-]+="[^"<>]*")*|</(?:key|name|param-name)>\s*<(?:string|value|param-value))>\s*(?:<value>)?(?:<!\[CDATA\[(.*?)\]\]>|([^<\s][^<\n]*?))\s*</`)
	// argument leads from a quoted name to the second argument of a call, and fallback to what stands in for a failed look-up.
	argument = pattern(`^["'][ \t]*,\s*(?:default(?:Value)?[ \t]*[=:][ \t]*)?`)
	fallback = pattern(`^(?:["'][)\]])?[ \t]*(?:\|\||\?\?|\?:|or\b|\.unwrap_or\(|\.orElse\()[ \t]*`)
	// expansion matches the default in ${NAME:-default} and ${name:default}.
	expansion = pattern(`^(?::?[-=]([^\s{}]+)|:([^\s{}?+=-][^\s{}]*))\}`)
)

// These match the line before a name.
var (
	setter    = pattern(`(?i)(?:define|env\w*|environ\.\w+|\bset\w*|\bput\w*|\bget\w*|fetch|config|default|property|header|\badd)\([ \t]*["']$`)
	directive = pattern(`^[ \t]*(?:(?:ENV|#[ \t]*define|[Ss]et[Ee]nv|set(?: -\w+)*|machine .*)[ \t]+)$`)
)

// value finds the literal that is given to the name, if there is one.
func (s site) value() (Span, bool) {
	before, rest := s.before(), s.from(s.End)
	switch {
	case rest == "":
		return Span{}, false
	case strings.HasSuffix(before, "${"):
		return group(expansion().FindStringSubmatchIndex(rest), s.End)
	case rest[0] == '(':
		if name := lowerASCII(s.name[strings.LastIndexByte(s.name, '.')+1:]); strings.HasPrefix(name, "set") || strings.HasPrefix(name, "with") || name == "password" {
			return s.quoted(s.End + 1)
		}
		return Span{}, false
	case strings.Contains(before, "<") && !strings.HasSuffix(before, "</"):
		if value, ok := group(element().FindStringSubmatchIndex(rest), s.End); ok && (strings.HasSuffix(before, "<") || strings.ContainsAny(before[len(before)-1:], `:"'>`)) {
			return value, true
		}
	}
	if op := operator().FindString(rest); op != "" {
		return s.assignment(op)
	}
	if lead := sibling().FindString(rest); lead != "" {
		return s.literal(s.End+len(lead), strings.Contains(lead, "\n") && strings.Contains(lead, ":"))
	}
	if lead := fallback().FindString(rest); lead != "" {
		return s.quoted(s.End + len(lead))
	}
	if lead := argument().FindString(rest); lead != "" && setter().MatchString(before) {
		return s.quoted(s.End + len(lead))
	}
	return s.afterSpace()
}

// assignment reads what follows an operator.
func (s site) assignment(op string) (Span, bool) {
	at, before := s.End+len(op), s.before()
	if strings.HasSuffix(strings.TrimRight(before, `"'`), "? ") {
		return Span{}, false // a branch of a conditional expression
	}
	if value, ok := s.quoted(at); ok {
		return value, true
	}
	switch sign := strings.Trim(op, " \t\"'"); {
	case strings.Trim(s.line(at), `|>+-(\`) == "":
		return s.below(at)
	case op == "==":
		value, ok := s.bare(at-1, "=") // a password may start with an equals sign
		return value, ok && LooksGenerated(s.text[at:max(value.End, at)])
	case sign == "=" || sign == ":" || sign == "?=" || sign == ":=" && s.isShouted():
		return s.bare(at, op)
	}
	return Span{}, false
}

// afterSpace reads a value that follows its name with no operator, as in a flag, a Dockerfile or redis.conf.
func (s site) afterSpace() (Span, bool) {
	line, before := s.line(s.End), s.before()
	value := strings.TrimLeft(line, " \t")
	at := s.End + len(line) - len(value)
	if at == s.End || value == "" {
		return Span{}, false
	}
	flag, alone := strings.HasPrefix(s.name, "--"), strings.TrimSpace(before) == ""
	if !flag && !alone && !directive().MatchString(before) {
		return Span{}, false
	}
	if quoted, ok := s.quoted(at); ok && value[0] != '`' {
		return quoted, true
	}
	// The next word may be prose or a type, so it must be unlike either.
	word, more, _ := strings.Cut(value, " ")
	word = strings.TrimRight(word, "\"'`;")
	switch {
	case strings.HasPrefix(before, "ENV ") || s.name == "requirepass" && alone:
		return Span{at, at + len(word)}, more == ""
	case flag:
		return Span{at, at + len(word)}, hasDigitOrSymbol(word)
	}
	return Span{at, at + len(word)}, more == "" && hasDigitOrSymbol(word) && !isExpression(word) && !s.amidCode()
}

// literal reads a quoted value or, where the syntax allows it, the rest of the line.
func (s site) literal(at int, plain bool) (Span, bool) {
	if value, ok := s.quoted(at); ok || !plain {
		return value, ok
	}
	value := uncommented(s.line(at))
	return Span{at, at + len(value)}, !isExpression(value)
}

// isShouted reports whether the name is in capitals, as environment variables are.
func (s site) isShouted() bool { return s.name == strings.ToUpper(s.name) }

// group returns the first group that took part in a match, which was made from an offset.
func group(match []int, offset int) (Span, bool) {
	for i := 2; i < len(match); i += 2 {
		if match[i] >= 0 {
			return Span{offset + match[i], offset + match[i+1]}, true
		}
	}
	return Span{}, false
}
