package similarity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/finding"
)

func said(text string, evidence ...finding.Evidence) finding.Finding {
	title, body, _ := strings.Cut(text, "\n")
	return finding.Finding{ID: "known", Title: title, Body: body, Evidence: evidence}
}

func at(path string, line int, quote string) finding.Evidence {
	return finding.Evidence{Path: path, Line: line, Quote: quote}
}

// rule matches two findings both ways round, which must agree.
func rule(t *testing.T, a, b finding.Finding) string {
	t.Helper()
	one := func(known, f finding.Finding) string {
		switch result := NewIndex([]finding.Finding{known}).Match(f); {
		case result.Same != nil:
			return "same"
		case len(result.Near) > 0:
			return "near"
		default:
			return "different"
		}
	}
	got := one(a, b)
	if back := one(b, a); back != got {
		t.Errorf("%s one way, %s the other", got, back)
	}
	return got
}

const (
	closeIgnored  = "Close error ignored\nSave ignores the error from f.Close(), so a failed flush loses the record while the caller is told that it was stored."
	closeReworded = "Failed writes can go unnoticed\nThe result of closing the file in Save is discarded. If the flush fails, data is lost and Save still reports success."
	sqlInjection  = "SQL injection in findUser\nThe name is concatenated into the query, so a visitor can run any SQL."
)

func TestPlaces(t *testing.T) {
	closing := at("store.go", 40, "defer f.Close()")
	for name, c := range map[string]struct {
		text     string
		evidence []finding.Evidence
		want     string
	}{
		"moved and reworded":      {closeReworded, []finding.Evidence{at("store.go", 52, "\tdefer  f.Close()\r\n")}, "same"},
		"renamed and reworded":    {closeReworded, []finding.Evidence{at("disk/save.go", 7, "defer f.Close()")}, "same"},
		"a longer quote":          {closeReworded, []finding.Evidence{at("./store.go", 51, "}\ndefer f.Close() // done\n")}, "same"},
		"a path and line only":    {closeIgnored, []finding.Evidence{at("store.go", 52, "")}, "same"},
		"no evidence":             {closeIgnored, nil, "same"},
		"another line quoted":     {closeIgnored, []finding.Evidence{at("store.go", 38, "func Save(r Record) error {")}, "same"},
		"other file, other quote": {closeIgnored, []finding.Evidence{at("export.go", 9, "defer out.Close()")}, "near"},
		"other defect, same line": {"Descriptors pile up\nSave defers f.Close() inside the loop, so a large batch runs out of file descriptors.", []finding.Evidence{closing}, "near"},
		"other defect, same file": {sqlInjection, []finding.Evidence{at("store.go", 41, "db.Query(q + name)")}, "different"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := rule(t, said(closeIgnored, closing), said(c.text, c.evidence...)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestRewordingsOnTextAlone(t *testing.T) {
	for _, pair := range [][2]string{
		{"Close error ignored", "The error from Close is discarded in Save."},
		{"Typo", "typo"},
		{sqlInjection, "find_user interpolates an unescaped name into its SQL query, which allows injection."},
		{"loadProfile dereferences account, which is nil for a guest.", "For guests the account is null, and loadProfile crashes dereferencing it."},
		{"hitCount is incremented without the mutex, so concurrent requests race.", "Data race on hitCount: parallel handlers increment it with no lock."},
		{"The retry loop at sync.go:40 never sleeps.", "The retry loop at sync.go:52-57 never sleeps."},
		{"关闭文件时忽略了错误", "文件关闭时错误被忽略了"},
	} {
		if got := rule(t, said(pair[0]), said(pair[1])); got != "same" {
			t.Errorf("%q and %q: %s", pair[0], pair[1], got)
		}
	}
}

func TestRewordingsOfTheSameCode(t *testing.T) {
	for _, c := range [][3]string{
		{"f.Close()", "Close error ignored", "Unchecked return value when closing the file\nA failed flush goes unnoticed."},
		{"f.Close()", "Close error ignored\nSave ignores the error returned by f.Close, so a failed flush loses data silently.", "Data can be lost when the file is closed\nThe result of f.Close() is thrown away in Save; a write that fails at close is never reported."},
		{"db.Query(q + id)", "SQL injection in getOrder\nThe id parameter is concatenated into the SQL string.", "Unparameterised query\ngetOrder interpolates id in the SELECT without escaping."},
		{"cache[key] = value", "Data race on cache\nSet writes the cache map without holding the mutex.", "Unsynchronised map write\nHandlers call Set concurrently and nothing guards cache."},
	} {
		if got := rule(t, said(c[1], at("a.go", 4, c[0])), said(c[2], at("b.go", 9, c[0]))); got != "same" {
			t.Errorf("%q and %q: %s", c[1], c[2], got)
		}
	}
}

func TestDifferentDefectsInOnePlaceAreNeverHidden(t *testing.T) {
	for _, c := range [][3]string{
		{"f.Write(b); f.Close()", "Save ignores the error from Close.", "Save ignores the error from Write."},
		{"f.Close()", "Close error ignored", "Save does not close the file on the error path, which leaks a descriptor."},
		{"f.Close()", "Close error ignored\nSave ignores the error returned by f.Close, so a failed flush loses data silently.", "Write error ignored\nSave does not check the result of f.Write, so a full disk leaves a truncated record."},
		{"f.Close()", closeIgnored, "File closed twice\nSave calls f.Close() here and again in the deferred function."},
		{"register(email, phone)", "signUp does not validate the email.", "signUp does not validate the phone."},
		{"db.Query(q + name)", sqlInjection, "Rows leak in findUser\nThe rows of the query are never closed."},
		{"db.Query(q + name)", sqlInjection, "findUser has no timeout\nThe SQL query runs without a context, so it can hang."},
		{"os.WriteFile(path, token, 0o666)", "saveToken writes the token file world-readable.", "saveToken does not write the token file atomically."},
		{"os.WriteFile(path, token, 0o666)", "saveToken ignores the error from os.WriteFile.", "saveToken passes an unsanitised path to os.WriteFile."},
		{"resp, _ := http.Get(url)", "fetchPrice never closes the response body of http.Get.", "fetchPrice never checks the status code of the http.Get response."},
		{"sessions[id] = s", "The sessions map is written without a lock.", "The sessions map grows without limit."},
		{"cache[key] = value", "Data race on cache\nSet writes the cache map without holding the mutex, so concurrent requests can crash the process.", "Cache map is nil\nSet writes the cache map before it is initialised, so the first request crashes the process."},
		{"user.Plan.Name", "renderBadge panics when user is nil.", "renderBadge panics when the plan is nil."},
	} {
		code := at("a.go", 4, c[0])
		if got := rule(t, said(c[1], code), said(c[2], code)); got != "near" {
			t.Errorf("%q and %q on one line: %s", c[1], c[2], got)
		}
		if got := rule(t, said(c[1]), said(c[2])); got == "same" {
			t.Errorf("%q hides %q on text alone", c[1], c[2])
		}
	}
}

func TestTheSameSlipOnAnotherLineIsNotHidden(t *testing.T) {
	closing := said("Close error ignored\nSave ignores the error from Close, so a failed write passes for a success.", at("a.go", 9, "f.Close()"))
	for _, text := range []string{
		"Write error ignored\nSave ignores the error from Write and closes the file, so a failure passes for a success.",
		"Save drops the error from Write\nSave ignores the error from Write, so a full disk passes for a success.",
	} {
		if got := rule(t, closing, said(text, at("a.go", 8, "f.Write(b)"))); got != "near" {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestARenamedFileMayBeNamedInTheText(t *testing.T) {
	before := said("lib/store.go drops the Close error.", at("lib/store.go", 4, "defer f.Close()"))
	after := said("archive.go drops the Close error.", at("disk/archive.go", 4, "defer f.Close()"))
	if got := rule(t, before, after); got != "same" {
		t.Errorf("got %s", got)
	}
}

func TestClaimsOfAbsenceHaveAPlace(t *testing.T) {
	const text = "No rate limit guards these routes."
	api := said(text, finding.Evidence{Absent: "Limiter", In: "api/**"})
	admin := said(text, finding.Evidence{Absent: "throttle", In: "admin/**"})
	if again, other := rule(t, api, api), rule(t, api, admin); again != "same" || other != "near" {
		t.Errorf("the same search: %s; another: %s", again, other)
	}
}

func TestKeysDecide(t *testing.T) {
	keyed := func(key, text string) finding.Finding { return finding.Finding{Key: key, Body: text} }
	for _, c := range []struct {
		a, b finding.Finding
		want string
	}{
		{keyed("link:a", closeIgnored), keyed("link:a", sqlInjection), "same"},
		{keyed("link:a", closeIgnored), keyed("link:b", closeIgnored), "different"},
		{keyed("link:a", closeIgnored), keyed("", closeIgnored), "same"},
		{keyed("", ""), keyed("", ""), "different"},
	} {
		if got := rule(t, c.a, c.b); got != c.want {
			t.Errorf("keys %q and %q: got %s, want %s", c.a.Key, c.b.Key, got, c.want)
		}
	}
}

func TestNearMissesAreTheBestThree(t *testing.T) {
	code := at("store.go", 40, "defer f.Close()")
	x := NewIndex(nil)
	for i, text := range []string{"Typo in a comment", sqlInjection, "Save leaks the record", "Slow start", "Bad name"} {
		f := said(text, code)
		f.ID = fmt.Sprint(i)
		x.Add(f)
	}
	got := x.Match(said(closeIgnored, code))
	if got.Same != nil || len(got.Near) != 3 || got.Near[0].ID != "2" || got.Near[1].Score < got.Near[2].Score {
		t.Errorf("got %+v", got)
	}
}

func TestACrowdChangesNoMatch(t *testing.T) {
	crowd := invent(2000)
	x := NewIndex(crowd)
	for known := range slices.Chunk(crowd, 40) {
		f := known[0]
		f.Title, f.Evidence = "", nil
		alone, among := NewIndex(known[:1]).Match(f).Same, x.Match(f).Same
		if alone == nil || among == nil || *alone != *among {
			t.Errorf("finding %s: alone %+v, in a crowd %+v", f.ID, alone, among)
		}
	}
}

func TestEraseLeavesLongerNames(t *testing.T) {
	if got := erase("a.go imports data.go (see a.go)", "a.go"); got != " imports data.go (see )" {
		t.Errorf("got %q", got)
	}
}

func TestParts(t *testing.T) {
	for identifier, want := range map[string]string{
		"parseHTTPReply": "parse http reply", "MAX_SIZE": "max size", "userIDs": "user ids",
		"sha256Sum": "sha256 sum", "__init__": "init", "étatCivil": "état civil",
	} {
		if got := strings.Join(parts(identifier), " "); got != want {
			t.Errorf("parts(%q) = %q, want %q", identifier, got, want)
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add(closeIgnored, closeReworded, "defer f.Close()")
	f.Add("_ __ 7", "\xff.\xfe( line 3-", "\n")
	f.Add("This is wrong.", "It should be fixed.", "}")
	f.Fuzz(func(t *testing.T, a, b, quote string) {
		known, other := said(a, at("a.go", 1, quote)), said(b, at("a.go", 2, quote))
		result := NewIndex([]finding.Finding{known}).Match(other)
		if result.Same != nil {
			result.Near = append(result.Near, *result.Same)
		}
		for _, m := range result.Near {
			if inRange := m.Score >= 0 && m.Score <= 1; !inRange || m.Why == "" {
				t.Errorf("got %+v", m)
			}
		}
	})
}

func TestARepeatAmongManyMustBeCloser(t *testing.T) {
	first := said("Pass the name by const reference to avoid an unnecessary copy, since QString is expensive to copy.")
	other := said("The loop variable should be a const reference, to avoid an unnecessary copy of each map entry.")
	index := NewIndex([]finding.Finding{first, said("Typo")})
	if index.Repeat(other).Same == nil {
		t.Fatal("among a handful, Repeat should match as Match does")
	}
	for i := range 400 {
		index.Add(said(fmt.Sprintf("Handler %d leaks a descriptor.", i)))
	}
	if result := index.Repeat(other); result.Same != nil || len(result.Near) == 0 {
		t.Errorf("among many: %+v, want a near miss", result)
	}
	if index.Repeat(first).Same == nil || index.Repeat(said("typo")).Same == nil {
		t.Error("the very same words are no longer a repeat")
	}
}
