package evidence_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

type piece = finding.Evidence

const (
	token   = "ghp" + "_" + "x7Kq2mVb9LpZ4tRw8NcY" + "3hJd6FsA1gUe5oXi"
	keyLine = "MIIEowIBAAKCAQEAx7Kq2mVb9LpZ4tRw8NcY3hJd6FsA1gUe5oXiQq0Zr8Tn2Wm4"
	key     = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + keyLine + "\nb3J0aGVyIGxpbmUgb2YgdGhlIGtleQ\n-----END RSA " + "PRIVATE KEY-----\n"
)

func sample(t *testing.T) evidence.Checker {
	t.Helper()
	made := gittest.New(t, map[string]string{
		"app/store.go":  "package app\n\nfunc Save() {\n\tf.Close()\n}\n\nfunc Load() {\n\tf.Close()\n\tlimit = 100\n}\n",
		"app/long.go":   strings.Repeat("// filler\n", 449) + "func Validate(ctx) {}\n",
		"app/client.go": "package app\n\nvar a, token, z = 1, \"" + token + "\", 2\n",
		"app/key.txt":   "before\n" + key + "after the key\n",
		"docs/saved.md": "\ufeff# Café\r\n\r\nnaïve\u00a0text here\r\n",
		"docs/logo.png": "\x89PNG\x00\x00",
		"conf/.env":     "PASSWORD=opensesame\n",
		"conf/app.yaml": "debug: true\n",
		"data/big.csv":  "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n",
		"app/latin.py":  "name = 'caf\xe9'\n",
		"app/pod.yaml":  "- name: DB_PASSWORD\n  value: swordfish\n",
		"data/note.txt": "a note\n",
		"linked/own.go": "package linked\n",
	})
	made.Link("docs/alias.md", "saved.md")
	made.Link("linked/store.go", "../app/store.go")
	made.Link("shortcut", "app")
	head := made.Submodule("lib/dep")
	repo, err := git.Open(t.Context(), made.Dir)
	if err != nil {
		t.Fatal(err)
	}
	code, err := repo.Snapshot(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { code.Close() })
	return evidence.Checker{Code: code, Mask: gitleaks.New(), Sources: func(id string) (string, bool) {
		return "Version 2.4 drops\nsupport for TLS 1.1.", id == "feed:1"
	}}
}

func TestEvidenceThatHolds(t *testing.T) {
	c := sample(t)
	for name, test := range map[string]struct{ give, want piece }{
		"exact":          {give: piece{Path: "app/store.go", Line: 4, Quote: "f.Close()"}},
		"nearest":        {piece{Path: "./app/store.go", Line: 7, Quote: "f.Close()"}, piece{Path: "app/store.go", Line: 8, Quote: "f.Close()"}},
		"past the end":   {piece{Path: "app/store.go", Line: 900, Quote: "func Save"}, piece{Path: "app/store.go", Line: 3, Quote: "func Save"}},
		"white space":    {give: piece{Path: "app/store.go", Line: 7, Quote: "func Load(){ f.Close()\r\nlimit=100"}},
		"as saved":       {give: piece{Path: "docs/saved.md", Line: 1, Quote: "# Café naïve text"}},
		"as a model saw": {give: piece{Path: "app/client.go", Line: 3, Quote: `1, "` + redact.Mask + `"`}},
		"Latin-1":        {give: piece{Path: "app/latin.py", Line: 1, Quote: "name = 'caf\ufffd'"}},
		"a password":     {piece{Path: "app/pod.yaml", Quote: "value: swordfish"}, piece{Path: "app/pod.yaml", Line: 2, Quote: "value: " + redact.Mask}},
		"beside a token": {give: piece{Path: "app/client.go", Line: 3, Quote: "var a, token"}},
		"after a key":    {give: piece{Path: "app/key.txt", Line: 6, Quote: "after the key"}},
		"a token":        {piece{Path: "app/client.go", Quote: `1, "` + token + `"`}, piece{Path: "app/client.go", Line: 3, Quote: `1, "` + redact.Mask + `"`}},
		"half a token":   {piece{Path: "app/client.go", Quote: token[6:30]}, piece{Path: "app/client.go", Line: 3, Quote: redact.Mask}},
		"inside a key":   {piece{Path: "app/key.txt", Quote: keyLine}, piece{Path: "app/key.txt", Line: 3, Quote: redact.Mask}},
		"absent":         {give: piece{Absent: `func Delete\(`, In: "app/*.go"}},
		"harmless link":  {give: piece{Absent: "licence", In: "docs"}},
		"no file":        {give: piece{NoFile: "app/Store.go"}},
		"source":         {give: piece{Source: "feed:1", Quote: "drops support for TLS 1.1"}},
	} {
		t.Run(name, func(t *testing.T) {
			want := test.want
			if want == (piece{}) {
				want = test.give
			}
			for _, give := range []piece{test.give, want} { // what was checked must check again
				got, err := c.Check(t.Context(), []piece{give})
				if err != nil || got[0] != want {
					t.Errorf("Check(%#v) = %#v, %v; want %#v", give, got, err, want)
				}
			}
		})
	}
}

func TestEvidenceThatFails(t *testing.T) {
	c := sample(t)
	for name, test := range map[string]struct {
		give   piece
		reason string
	}{
		"no form":            {piece{Line: 4}, "one form"},
		"two forms":          {piece{Path: "app/store.go", Quote: "f.Close()", Absent: "Save"}, "one form"},
		"no quote":           {piece{Path: "app/store.go", Line: 4}, "too short"},
		"punctuation":        {piece{Path: "app/store.go", Quote: "() {"}, "too short"},
		"missing file":       {piece{Path: "store.go", Quote: "invented()"}, "files of that name: app/store.go"},
		"wrong file":         {piece{Path: "app/long.go", Quote: "limit = 100"}, "is at app/store.go:9"},
		"invented":           {piece{Path: "app/store.go", Line: 900, Quote: "exec(input)"}, "ends at line 10"},
		"altered":            {piece{Path: "app/store.go", Line: 4, Quote: "_ = f.Close()"}, `line 4 reads "f.Close()"`},
		"altered later":      {piece{Path: "app/store.go", Quote: "func Load() {\nf.Sync()"}, "first line is at line 7"},
		"cut number":         {piece{Path: "app/store.go", Line: 9, Quote: "limit = 10"}, `"limit = 100"`},
		"invented mask":      {piece{Path: "app/store.go", Quote: "limit = " + redact.Mask}, "not in"},
		"wrong about a key":  {piece{Path: "app/key.txt", Line: 3, Quote: "invented"}, redact.Mask},
		"outside":            {piece{Path: "../app/store.go", Quote: "f.Close()"}, "outside the repository"},
		"folder":             {piece{Path: "app", Quote: "f.Close()"}, "is a folder"},
		"binary":             {piece{Path: "docs/logo.png", Quote: "PNG"}, "not a text file"},
		"link":               {piece{Path: "docs/alias.md", Quote: "saved.md"}, "symbolic link"},
		"secret file":        {piece{Path: "conf/.env", Quote: "PASSWORD"}, "unchecked: conf/.env is a secret file"},
		"stored elsewhere":   {piece{Path: "data/big.csv", Quote: "version"}, "unchecked: data/big.csv"},
		"past a cut read":    {piece{Absent: "func Validate", In: "app/long.go"}, "app/long.go:450"},
		"unescaped":          {piece{Absent: "Validate(ctx)", In: "app"}, "backslash"},
		"present secret":     {piece{Absent: "MIIE", In: "app"}, redact.Mask},
		"bad pattern":        {piece{Absent: "(", In: "app"}, "missing closing )"},
		"mistyped scope":     {piece{Absent: "x", In: "scr/**"}, "unchecked: scr/** matches no text file"},
		"only binary":        {piece{Absent: "x", In: "docs/*.png"}, "unchecked: docs/*.png matches no"},
		"scope with secrets": {piece{Absent: "PASSWORD", In: "conf"}, "unchecked: conf includes conf/.env"},
		"scope with LFS":     {piece{Absent: "zebra", In: "data"}, "unchecked: data includes data/big.csv"},
		"scope with a link":  {piece{Absent: "Save", In: "linked"}, "unchecked: linked includes linked/store.go"},
		"scope in submodule": {piece{Absent: "zebra", In: "**/*.yaml"}, "unchecked: **/*.yaml includes lib/dep"},
		"file exists":        {piece{NoFile: "./conf/.env"}, "exists"},
		"folder exists":      {piece{NoFile: "app/"}, "exists"},
		"glob exists":        {piece{NoFile: "app/*.go"}, "exists"},
		"in a submodule":     {piece{NoFile: "lib/dep/README.md"}, "unchecked: lib/dep/README.md is inside"},
		"behind a link":      {piece{NoFile: "shortcut/store.go"}, "unchecked: shortcut/store.go is behind"},
		"invented source":    {piece{Source: "feed:2", Quote: "drops support"}, "unchecked: no document"},
		"misquoted source":   {piece{Source: "feed:1", Quote: "Version 2.5 drops"}, "not in feed:1"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.Check(t.Context(), []piece{{NoFile: "nothing"}, test.give})
			f, ok := errors.AsType[*evidence.Failure](err)
			if !ok || f.Index != 1 || !strings.Contains(f.Reason, test.reason) || f.Unchecked != strings.HasPrefix(test.reason, "unchecked") {
				t.Errorf("got %#v, want a failure of the second piece that says %q", err, test.reason)
			}
		})
	}
}

func TestNoEvidenceProvesNothing(t *testing.T) {
	_, err := evidence.Checker{}.Check(t.Context(), nil)
	if _, ok := errors.AsType[*evidence.Failure](err); !ok {
		t.Errorf("got %v, want a failure", err)
	}
}

func TestTruncatedTreeProvesNothingAbsent(t *testing.T) {
	code := snapshot.New(snapshot.Tree{Truncated: true}, nil).With(snapshot.Change{Path: "a.go", Data: []byte("package a\n")})
	c := evidence.Checker{Code: code, Mask: gitleaks.New()}
	for _, give := range []piece{{NoFile: "b.go"}, {Absent: "zebra", In: "*.go"}} {
		_, err := c.Check(t.Context(), []piece{give})
		if f, ok := errors.AsType[*evidence.Failure](err); !ok || !f.Unchecked {
			t.Errorf("%s: got %v, want unchecked", give.Where(), err)
		}
	}
}

func TestRelocate(t *testing.T) {
	const holds, fixed = "package b\n\n\tf.Close( )\n", "package b\n"
	mask := gitleaks.New()
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"renamed":            {map[string]string{"b/disk.go": holds, "vendor/x/disk.go": holds}, "b/disk.go:3"},
		"moved among copies": {map[string]string{"b/store.go": holds, "b/disk.go": holds}, "b/store.go:3"},
		"ambiguous":          {map[string]string{"b/one.go": holds, "b/two.go": holds}, ""},
		"fixed, with a copy": {map[string]string{"a/store.go": fixed, "b/disk.go": holds}, ""},
		"deleted":            {map[string]string{"b/disk.go": fixed}, ""},
	} {
		c := evidence.Checker{Code: snapshot.FromFiles(test.files), Mask: mask}
		give := []piece{{Path: "a/store.go", Line: 40, Quote: "f.Close( )"}}
		kept := slices.Clone(give)
		got, err := c.Relocate(t.Context(), give)
		if _, failed := errors.AsType[*evidence.Failure](err); failed != (test.want == "") || !failed && got[0].Where() != test.want {
			t.Errorf("%s: got %v, %v; want %q", name, got, err, test.want)
		}
		if !slices.Equal(give, kept) {
			t.Errorf("%s: the argument was changed", name)
		}
	}
}

type countingMasker struct{ bytes int }

func (m *countingMasker) Mask(text string) string {
	m.bytes += len(text)
	return text
}

func TestPlainQuoteMasksOnlyItsLine(t *testing.T) {
	const line = "if err != nil {"
	mask := &countingMasker{}
	c := evidence.Checker{Code: snapshot.FromFiles(map[string]string{"a.go": strings.Repeat(line+"\n", 1000)}), Mask: mask}
	if _, err := c.Check(t.Context(), []piece{{Path: "a.go", Line: 500, Quote: line}}); err != nil || mask.bytes != len(line) {
		t.Errorf("masked %d bytes, error %v; want %d", mask.bytes, err, len(line))
	}
}

func TestAQuoteNeedsNoLetters(t *testing.T) {
	code := snapshot.FromFiles(map[string]string{"a.js": "const mail =\n  /^[^@]+@[^@]+$/;\n=======\n"})
	for quote, line := range map[string]int{"/^[^@]+@[^@]+$/": 2, "=======": 3} {
		got, err := evidence.Checker{Code: code, Mask: gitleaks.New()}.Check(t.Context(), []piece{{Path: "a.js", Quote: quote}})
		if err != nil || got[0].Line != line {
			t.Errorf("%q gave %v, %v; want line %d", quote, got, err, line)
		}
	}
}
