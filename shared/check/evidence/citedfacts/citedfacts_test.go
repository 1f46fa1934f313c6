package citedfacts_test

import (
	"testing"

	"github.com/saturday/saturday/shared/check/evidence/citedfacts"
)

const code = `// Close flushes the buffer, and never
// loses a write.
const timeout = 30 * time.Second
const rate, ttl, pageSize = 0.15, 86400, 50
require example.com/yaml v1.22.3
`

const advisory = "Parser 2.4.1 is out\n2026-12-20\n\nCVE-2026-1234 lets a crafted file use 40% more memory. It affects 1,200 projects."

func TestWhatIsStatedMustBeCited(t *testing.T) {
	inCode, inDocument := citedfacts.Cited{Code: []string{code}}, citedfacts.Cited{Documents: []string{advisory}}
	both := citedfacts.Cited{Code: inCode.Code, Documents: inDocument.Documents}
	for _, c := range []struct {
		cited       citedfacts.Cited
		claim, want string
	}{
		{inCode, "The timeout is 30 seconds, the rate 15% and entries last 24 hours.", ""},
		{inCode, `The comment says "Close flushes the buffer, and never loses a write", which is false.`, ""},
		{inCode, `The comment says "Close flushes ... loses a write".`, ""},
		{inCode, "The module pins yaml v1.22, that is `1.22.3`.", ""},
		{inCode, "All 3 callers, at lines 140, 152 and 188 and in store.go:277-290, drop it.", ""},
		{inCode, "The handler answers 200. Clients expect a 404 or HTTP 503.", ""},
		{inCode, "An order of 250 items is charged $37.50 twice.", ""},
		{inCode, "When a cart holds 175 items, 125 of them are lost.", ""},
		{inCode, "The loop stops early, so the 51st row and 149 more are dropped.", ""},
		{inCode, "Strings are compared, so 1.10.0 sorts before 1.9.0.", ""},
		{inCode, "It hashes with SHA-256, reads UTF-16, ignores RFC 3339, and overflows int32 at 2147483647.", ""},
		{inCode, "It binds 0.0.0.0 on port 8080, and `limit=9999` is accepted.", ""},
		{inCode, `It fails with "no such file or directory". The name "Ana Maria" is cut.`, ""},
		{inCode, "The user's cart isn't saved and the owners' totals don't add up.", ""},
		{inCode, "Long names break it, e.g. one that has 777 letters.", ""},
		{inCode, "All 18 seed files have it (:211-218, lines 122 & 119), since 93bd994d.", ""},
		{inCode, `The message should say "at most four stop sequences".`, ""},
		{inCode, "The timeout is 45 seconds.", "figure 45"},
		{inCode, "Requests have a timeout of 45 seconds.", "figure 45"},
		{inCode, "The module was abandoned in 2019.", "figure 2019"},
		{inCode, "It loses up to 37% of orders.", "figure 37"},
		{inCode, "Each call takes 700 ms.", "figure 700"},
		{inCode, "This drops 37% of orders.", "figure 37"},
		{inCode, "The module pins yaml v1.21.0.", "version v1.21.0"},
		{inCode, "The module pins yaml `1.22.30`.", "version 1.22.30"},
		{inCode, "The module needs Go 1.19.", "figure 1.19"},
		{inCode, "This is CVE-2024-9999, if it is reached.", "advisory CVE-2024-9999"},
		{inCode, `The comment says "safe for concurrent use".`, "quotation “safe for concurrent use”"},
		{inCode, `The README says 'writes are always durable', so nobody checks.`, "quotation “writes are always durable”"},
		{both, "We pin 1.22.3; CVE-2026-1234 is fixed in 2.4.1.", ""},
		{both, "It is exploitable, so we should move to 2.4.2.", "version 2.4.2"},
		{both, "If a file is crafted, it uses 90% more memory.", "figure 90"},
		{inDocument, "Parser 2.4.1 came out on 20 December 2026, for 1200 projects and 2 reasons.", ""},
		{inDocument, "If you use it, 1,201 projects are affected.", "figure 1,201"},
		{inDocument, "It is 3x slower.", "figure 3"},
		{inDocument, "It affects 404 projects.", "figure 404"},
		{inDocument, `They call it "very bad".`, "quotation “very bad”"},
	} {
		got := ""
		if fact, found := citedfacts.Unsupported(c.claim, c.cited); found {
			got = fact.String()
		}
		if got != c.want {
			t.Errorf("%s\n got %q, want %q", c.claim, got, c.want)
		}
	}
}

func FuzzAnyClaimIsRead(f *testing.F) {
	f.Add("It says “é. A” `v1.2` and 'x\n' 1e400 \xff 9.\nB")
	f.Fuzz(func(t *testing.T, claim string) {
		if fact, found := citedfacts.Unsupported(claim, citedfacts.Cited{Code: []string{code}}); found && fact.Text == "" {
			t.Errorf("%q: an empty %s", claim, fact.Kind)
		}
	})
}
