package assigned

import (
	"regexp"
	"strings"
)

// userInfo matches a password from just after "://". It runs to the last @, since people do not escape the ones before it.
var userInfo = pattern("^[^\\s:/\"'`<>]*:([^\\s\"'`<>]+)@[\\w\\[${%]")

// port matches what follows the colon in http://host:8080/a@b.
var port = pattern(`^(\d+|\$?\{[^}]*\}|%[sd]|\$\w+)[/?,]`)

// inAddresses finds the password in scheme://user:password@host.
func inAddresses(text string) []Span {
	var found []Span
	for at := 0; ; {
		i := strings.Index(text[at:], "://")
		if i < 0 {
			return found
		}
		at += i + len("://")
		address, _, _ := strings.Cut(text[at:min(at+maxBefore, len(text))], "://")
		if !strings.Contains(address, "@") {
			continue
		}
		if s, ok := group(userInfo().FindStringSubmatchIndex(address), at); ok {
			if value := text[s.Start:s.End]; !port().MatchString(value) && isSecret(value, certain) {
				found = append(found, s)
			}
		}
	}
}

// command is a syntax that gives a secret by its position. Its pattern is tried on the lines that hold its keyword.
type command struct {
	keyword string
	pattern func() *regexp.Regexp
	kind    kind
}

var commands = []command{
	{"identified ", pattern(`(?i)identified (?:with \w+ )?by ['"]([^'"]+)`), certain},
	{"password '", pattern(`(?i)\b(?:with|encrypted|login) password '([^']+)`), certain},
	{"bearer ", pattern(`(?i)\bbearer ([\w.~+/=-]+)`), possible},
	{"basic ", pattern(`(?i)authorization\W+basic ([\w+/=]+)`), possible},
	{"curl ", pattern(`curl .*(?:-u|--user) ['"]?[^\s:]+:([^\s'"]+)`), certain},
	{"mysql", pattern(`\bmysql\w* (?:.* )?-p(?:'([^']+)'|"([^"]+)"|([^\s'"]+))`), certain},
	{"sshpass ", pattern(`sshpass -p ?['"]?([^\s'"]+)`), certain},
	{"docker login ", pattern(`docker login (?:.* )?-p ['"]?([^\s'"]+)`), certain},
	{"redis-cli ", pattern(`redis-cli (?:.* )?-a ['"]?([^\s'"]+)`), certain},
	{"@tcp(", pattern(`\w:([^\s/"'` + "`" + `][^\s"'` + "`" + `]*)@tcp\(`), certain},
	{"jdbc:oracle:", pattern(`jdbc:oracle:\w+:\w+/([^\s"']+)@`), certain},
	{"auth", pattern(`(?:[Aa]uth ?= ?|BasicAuth)\([^,()]+, *["']([^"']+)["']\)`), certain},
}

func inCommands(text, lower string) []Span {
	var found []Span
	for _, c := range commands {
		for at := 0; ; {
			i := strings.Index(lower[at:], c.keyword)
			if i < 0 {
				break
			}
			s := site{text: text, Span: Span{Start: at + i}}
			start := max(s.Start-len(s.before()), at)
			at = s.Start + max(len(s.line(s.Start)), len(c.keyword))
			for _, match := range c.pattern().FindAllStringSubmatchIndex(text[start:at], -1) {
				if value, ok := group(match, start); ok && isSecret(text[value.Start:value.End], c.kind) {
					found = append(found, value)
				}
			}
		}
	}
	return found
}
