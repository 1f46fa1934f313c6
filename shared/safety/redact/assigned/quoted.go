package assigned

import "strings"

// opening matches up to the start of a string, past a prefix such as b or a conversion such as []byte(.
var opening = pattern(`^(?:(?:\[\]byte|(?:new )?String|String::from|Some|SecretStr|Secret|Buffer\.from|ConvertTo-SecureString|!!str|&\w+)[( ])?(?:[bruBRULN@]|br|rb)?` +
	"(\"\"\"|'''|\\\\\"|[\"'`])")

// quoted reads the string literal at a position.
func (s site) quoted(at int) (Span, bool) {
	m := opening().FindStringSubmatch(s.from(at))
	if m == nil {
		return Span{}, false
	}
	start, quote := at+len(m[0]), m[1]
	body := s.line(start)
	if len(quote) == 3 {
		body = s.from(start)
	}
	// In "password: " + x + "!", the quote ends the string that holds the name.
	if body == "" || s.isInside(quote, at) && (strings.ContainsAny(body[:1], " +,;.)]}&|") || strings.Count(body, quote)%2 == 0) {
		return Span{}, false
	}
	end := closing(body, quote)
	if end < 0 {
		return Span{}, false
	}
	value := strings.TrimSpace(body[:end])
	start += strings.Index(body, value)
	return Span{start, start + len(value)}, true
}

// isInside reports whether a string with this quote is open at a position on the name's line.
func (s site) isInside(quote string, at int) bool {
	line := s.text[s.Start-len(s.before()) : at]
	if len(quote) == 1 {
		line = strings.ReplaceAll(line, `\`+quote, "")
	}
	return strings.Count(line, quote)%2 == 1
}

// closing finds the quote that ends a string, or returns -1.
func closing(body, quote string) int {
	for i := 0; i < len(body); i++ {
		switch {
		case quote == "'" && strings.HasPrefix(body[i:], "''") && i > 0: // a quote in YAML or SQL
			i++
		case strings.HasPrefix(body[i:], quote):
			return i
		case body[i] == '\\':
			i++
		}
	}
	return strings.LastIndex(body, quote) // a backslash escapes nothing in a raw string
}
