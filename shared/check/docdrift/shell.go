package docdrift

import "strings"

var (
	shellToken = pattern(`(?:"[^"]*"|'[^']*'|\$\([^)]*\)|[^\s;&|()])+|[;&|()]+`)
	prompt     = pattern(`^\s*[$%>❯] `)
	assignment = pattern(`^\w+=`)
	plainWord  = pattern(`^[\pL\d_.][\pL\d_.:/@+-]*$`)
)

// command is a program and its arguments. The words "(" and ")" stand alone for a subshell's start and end.
type command []place

// commands splits a line of shell. Documents hold prompts, output and placeholders that a strict parser would refuse.
func commands(line place) []command {
	start := len(prompt().FindString(line.text))
	all := []command{nil}
	for _, m := range shellToken().FindAllStringIndex(line.text[start:], -1) {
		word := place{line.offset + start + m[0], line.text[start+m[0] : start+m[1]]}
		last := &all[len(all)-1]
		switch {
		case word.text[0] == '#':
			return all
		case strings.ContainsAny(word.text[:1], ";&|()"):
			if i := strings.IndexAny(word.text, "()"); i >= 0 {
				all = append(all, command{{text: word.text[i : i+1]}})
			}
			all = append(all, nil)
		case len(*last) == 0 && (word.text == "sudo" || word.text == "time" || word.text == "env" || assignment().MatchString(word.text)):
		default:
			*last = append(*last, word)
		}
	}
	return all
}

func (c command) word(i int) string {
	if i < len(c) {
		return strings.Trim(c[i].text, `"'`)
	}
	return ""
}

// option reads the value of the option at i, written as "-o value" or "--option=value", and gives its last index.
func (c command) option(i int) (value string, last int) {
	if _, value, ok := strings.Cut(c.word(i), "="); ok {
		return strings.Trim(value, `"'`), i
	}
	return c.word(i + 1), i + 1
}
