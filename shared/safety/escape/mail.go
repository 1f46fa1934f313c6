package escape

import (
	"regexp"
	"strings"
	"sync"
)

var address = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)://[\pL\pN.@_-]*|www\.[\pL\pN.-]*`)
})

// bareHost matches text that a mail client might take for a host or an address, even if it is code such as log.info.
var bareHost = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)@\w|\.(?:com|net|org|edu|gov|info|biz|io|co|ai|app|dev|me|ly|xyz|top|site|online|link|us|uk|de|fr|ru|cn)\b|\.[a-z]{2,}/`)
})

// Mail is [Text] in which a mail client finds nothing to link. A URL is visibly defused, as in https[:]//example[.]com.
// Text that only looks like a host is broken up with an invisible character.
func Mail(s string) string { return part(bareHost(), defang(Text(s))) }

func defang(s string) string {
	return address().ReplaceAllStringFunc(s, func(m string) string {
		host := strings.TrimRight(m, ".")
		if strings.EqualFold(host, "www") {
			host = m
		}
		return strings.NewReplacer(":", "[:]", ".", "[.]").Replace(host) + m[len(host):]
	})
}
