package assigned

import (
	"slices"
	"strings"
	"unicode"
)

const (
	shortestSecret    = 4
	shortestGenerated = 8
)

var (
	// template matches a value that is filled in later, or that says where the secret is kept.
	template = pattern(`^(\$+[A-Za-z_][A-Za-z_:.]*\d?|\$+[A-Z_][A-Z\d_]*|\$+\(.*\)|(%[sdv])+|[\^~]\d+\.[\d.x]+|["']\s*[+.].*|\$\{.*|#\{.*\}|\{.*\}|<.*>|\[.*\]|\([\w ,]*\)|%\w+%|@[\w.]+@|__\w+__|[:@][a-z_]+|--?[a-z-]+|ENC[\[(].*|\\\(.*\))$` +
		`|\$\{[\w.]+[^{}]*\}|\{[A-Za-z_][\w.]*\}|\{\{.*\}\}|<%.*%>|<[A-Za-z_ -]+>|%\(\w+\)s|(^|[\s:=_-])%[sdvq]($|[\s:\\_-])|^Bearer \$|\[masked secret\]` +
		`|^([a-z][a-z\d+]*://|arn:|(env|file|vault|classpath|secret|ssm):|[A-Z]:\\|(~|\.\.?|\$\w+)/)|^(/[a-z_.][\w.-]*)+/?$|^-----BEGIN` +
		`|^[\w./-]+\.(pem|key|crt|json|ya?ml|txt|p12|jks|env|html|[jt]s|py|go)$|\.\.\.|…|\*\*\*|(?i:xxxx)`)
	// standIns are words that mark a value as an example.
	standIns = set(`your example sample dummy fake mock test testing placeholder redacted masked hidden changeme change replace insert todo tbd here
		invalid wrong bad foo bar baz`)
	// nouns mark a value as the name of a secret, and not the secret.
	nouns = set("password passwords passwd passphrase pass pwd secret secrets token key apikey credential credentials")
	// keywords are types, constants and settings, which are no secret when they are the whole value.
	keywords = set(`true false null none undefined empty string text bytes byte bool boolean number integer char varchar object unknown never void
		required optional default auto always disabled enabled include omit inherit read write value name user username unset same-origin`)
)

// isSecret reports whether a literal that is assigned to a name of this kind should be hidden.
func isSecret(value string, k kind) bool {
	if len(value) < shortestSecret || strings.Trim(value, value[:1]) == "" {
		return false
	}
	if k == possible && !LooksGenerated(value) {
		return false
	}
	return !isLabel(value) && !template().MatchString(value)
}

// isLabel recognises text for people, such as "Enter a password", and names, such as "DB_PASSWORD" or "your-key-here".
func isLabel(value string) bool {
	if !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return len(value) < shortestGenerated || strings.Trim(value, "•●") == ""
	}
	digits := strings.ContainsAny(value, "0123456789")
	if !digits && strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII }) && !strings.ContainsAny(value, symbols) {
		return true // a translation
	}
	if spaces := strings.Count(strings.TrimSpace(value), " "); spaces > 0 && !strings.Contains(value, "\n") {
		first := strings.Fields(value)[0]
		if isUpper(value[0]) && isWordy(first) && !strings.ContainsAny(first, "0123456789") && !LooksGenerated(value[strings.LastIndexByte(value, ' ')+1:]) || spaces > 7 {
			return true // a sentence
		}
	}
	numbered := isDigit(value[len(value)-1]) && value != strings.ToUpper(value) // Secret123 is weak, but people use it
	return keywords[lowerASCII(value)] || isWordy(value) && (holds(value, standIns) || holds(value, nouns) && !numbered)
}

func holds(value string, among map[string]bool) bool {
	return slices.ContainsFunc(words(value), func(word string) bool { return among[word] })
}

// symbols are common in passwords and rare in names and sentences.
const symbols = "!@#$%^&*+=~|"

// isWordy reports whether a value is made of words and short numbers, as a name is.
func isWordy(value string) bool {
	if strings.ContainsAny(value, symbols) {
		return false
	}
	all := words(value)
	var letters, odd int
	for _, word := range all {
		switch {
		case isDigit(word[0]):
			odd += 1 + len(word)/5*2
		case len(word) < 3 || !strings.ContainsAny(word, "aeiouy"):
			odd++
		default:
			letters += len(word)
		}
	}
	return letters > 0 && 3*odd <= letters && 5*letters >= 2*len(value)
}

// LooksGenerated reports whether a value could be a random string, and not a name, a number or a phrase.
func LooksGenerated(value string) bool {
	if len(value) < shortestGenerated || strings.ContainsAny(value, " \t\n") || isWordy(value) {
		return false
	}
	// A name with separators, such as "eu-west-1/a", has short parts. A random string has a long one that mixes characters.
	return slices.ContainsFunc(strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_./:,", r) }), func(part string) bool {
		letters, digits := strings.ContainsFunc(part, unicode.IsLetter), strings.ContainsFunc(part, unicode.IsDigit)
		return len(part) >= shortestGenerated && letters && !isWordy(part) && (digits || len(words(part)) > 3)
	})
}

// IsReference reports whether an unquoted value is a name in code, such as config.db or Ed25519PrivateKey.
func IsReference(value string) bool {
	if !identifier().MatchString(value) {
		return false
	}
	all := words(value)
	return strings.ContainsAny(value, ".:>") && isWordy(value) || len(all) > 1 && len(all) <= len(value)/3 && nouns[all[len(all)-1]]
}
