package finding

import (
	"regexp"
	"strings"
	"sync"
)

var securityWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)secur|vulnerab|exploit|attack|malicious|adversar|untrusted|crafted|inject|travers|saniti[sz]|unescaped|` +
		`authenticat|authori[sz]|permission|privilege|access control|impersonat|spoof|hijack|tamper|bypass|deseriali[sz]|crypt|` +
		`password|credential|secret|api.key|private.key|signature|certificate|denial.of.service|overflow|use.after.free|open redirect|` +
		`\b(anyone|anonymous|arbitrary|forge\w*|expos\w+|disclos\w+|leak\w*|tokens?|sessions?|cookies?|login|admins?|auth|tenants?|shell|eval|` +
		`xss|csrf|ssrf|xxe|idor|rce|redos|cors|jwt|tls|cve|ghsa|cwe)\b|\b(any|another|other) (user|customer|account|visitor|caller)`)
})

// Sensitive reports whether the finding may describe a security hole. Any topic can turn one up, so this goes by the
// wording too. It errs towards yes, since the result is only that the owner is asked before the finding is published.
func (f Finding) Sensitive() bool {
	if f.Severity == Urgent || securityWords().MatchString(f.Topic) {
		return true
	}
	// A broken link to SECURITY.md is no hole.
	return f.Origin != FromCode && securityWords().MatchString(strings.Join([]string{f.Text(), f.Fix}, "\n"))
}
