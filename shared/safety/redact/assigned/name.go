package assigned

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// kind is how strongly a name says that its value is a secret.
type kind int

const (
	ordinary kind = iota
	// possible is a name such as token or cache_key. Its value is a secret only if it looks generated.
	possible
	// certain is a name such as password or api_key. Any value is a secret, apart from a placeholder.
	certain
)

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	// certainEndings also end names that are written as one word, such as PGPASSWORD.
	certainEndings = strings.Fields("password passwd passphrase passcode secret apikey secretkey accesskey privatekey authtoken apitoken accesstoken dbpass sshpass requirepass masterauth")
	// shortWords mean a secret for certain only after one of their owners, as in db_pass but not first_pass.
	shortWords = map[string]map[string]bool{
		"pass": logins, "pwd": logins, "pw": logins,
		"key":   set("secret private priv api access auth signing encryption encrypt master license licence app account client jwt hmac aes shared subscription webhook admin"),
		"token": set("api access auth secret private bearer refresh bot admin"),
		"auth":  nil, "authorization": nil, "credential": nil, "credentials": nil, "salt": nil, "pepper": nil, "psk": nil, "keys": nil, "tokens": nil, "passwords": nil, "secrets": nil,
	}
	logins = set("db database sql mysql pg postgres mongo redis rabbitmq default smtp mail email ftp ssh ldap proxy admin root user login auth wifi store key keystore")
	// qualifiers can follow the word for a secret without changing what the name means.
	qualifiers = set("prod production dev development staging live local default value str string text plain plaintext raw base b hex bytes old new admin root")
	// descriptions end a name that is about a secret, but does not hold one.
	descriptions = set(`url uri endpoint path file filename dir name names id ids arn ref type kind format pattern regex regexp re rx mask chars charset alphabet
		field header param prefix suffix label title message msg error hint help description placeholder selector class env var length len size
		version algorithm alg method mode policy ttl timeout expiry expires at date time sha checksum digest fingerprint`)
	// publicOwners come before the word for a secret in the name of something that is not one.
	publicOwners = set("public pub publishable existing pull primary foreign sort partition cache idempotency page next continuation is has use show")
)

// classify goes by the last word that matters, so password_file and token_url are ordinary.
func classify(name string) kind {
	all := words(name)
	for len(all) > 1 && (qualifiers[all[len(all)-1]] || isDigit(all[len(all)-1][0])) {
		all = all[:len(all)-1]
	}
	if len(all) == 0 || descriptions[all[len(all)-1]] {
		return ordinary
	}
	last, owner := all[len(all)-1], ""
	if len(all) > 1 {
		owner = all[len(all)-2]
	}
	owners, short := shortWords[last]
	switch {
	case publicOwners[owner]:
		return ordinary
	case isCertain(last), owners[owner], owner == "" && (last == "pwd" || last == "pass"):
		return certain
	case short, slices.ContainsFunc(all, isCertain):
		return possible
	}
	return ordinary
}

func isCertain(word string) bool {
	return slices.ContainsFunc(certainEndings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// words splits a name at punctuation, digits and changes of case, and returns the parts in lower case.
func words(name string) []string {
	var all []string
	lower := lowerASCII(name)
	for at := 0; at < len(name); {
		end := wordEnd(name, at)
		if end > at {
			all = append(all, lower[at:end])
		}
		at = max(end, at+1)
	}
	return all
}

func wordEnd(name string, start int) int {
	run := func(at int, in func(byte) bool) int {
		for at < len(name) && in(name[at]) {
			at++
		}
		return at
	}
	if isDigit(name[start]) {
		return run(start, isDigit)
	}
	capitals := run(start, isUpper)
	if end := run(capitals, isLower); capitals-start <= 1 || end == capitals {
		return end
	}
	return capitals - 1 // the last capital of APIKey starts the next word
}
