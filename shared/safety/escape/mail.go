package escape

import (
	"regexp"
	"strings"
	"sync"
)

// linkStart matches text that a mail client might take for an address or a host, even if it is code such as log.info.
var linkStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)://|@\w|\.(?:com|net|org|edu|gov|info|biz|io|co|ai|app|dev|me|ly|xyz|top|site|online|link|us|uk|de|fr|ru|cn)\b|\.[a-z]{2,}/`)
})

var host = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:://|www\.)[\pL\pN.@_-]*`) })

// Mail is [Text] in which a mail client finds nothing to link. An invisible character breaks up each address,
// so that it still reads as it was written.
func Mail(s string) string {
	return part(linkStart(), host().ReplaceAllStringFunc(Text(s), strings.NewReplacer(".", "."+joiner).Replace))
}
