package validate_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/evidence"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/stage/validate"
)

func TestColourChangesNoVerdict(t *testing.T) {
	refused := finding.Finding{ID: "no", Title: "Retry loop never backs off", Body: "The retry loop hammers the server."}
	for _, codes := range [][2]string{{"\x1b[1;31m", "\x1b[0m"}, {"\x1b[38;5;196m", "\x1b(B\x1b[m"}, {"\x1b]8;;https://a.example/rule\x1b\\", "\x1b]8;;\a"}} {
		colour := func(text string) string {
			return codes[0] + strings.ReplaceAll(text, " ", codes[1]+" "+codes[0]) + codes[1]
		}
		for claim, want := range map[[2]string]finding.Verdict{
			{colour(refused.Title), colour(refused.Body)}:      finding.Rejected,
			{escape.Text(colour(refused.Title)), refused.Body}: finding.Rejected,
			{"", colour("No errors were found.")}:              finding.NonFinding,
			{"", colour("Save ignores the error from Close.")}: finding.Kept,
		} {
			v := validate.New(validate.Memory{Rejections: []finding.Rejection{{Finding: refused}}}, nil)
			got, err := v.Screen(t.Context(), finding.Finding{ID: "1", Title: claim[0], Body: claim[1]})
			if err != nil || got.Verdict != want || got.Body != claim[1] {
				t.Errorf("%q is %s, want %s; %v", claim, got.Verdict, want, err)
			}
		}
	}
}

func TestAClaimThatQuotesOtherCodeIsLeftToTheSecondPass(t *testing.T) {
	claim := func(id, quote string) finding.Finding {
		return finding.Finding{
			ID: id, Title: "A pointer is followed before its tag is read", Body: "The field is never set.",
			Evidence: []finding.Evidence{{Path: "fields.go", Quote: quote}},
		}
	}
	const first = "if value.Kind() == reflect.Ptr {"
	for quote, want := range map[string]finding.Verdict{first: finding.Duplicate, "if params.Ignored {": finding.Kept} {
		v := validate.ForRun(validate.Memory{}, nil, nil)
		if _, err := v.Screen(t.Context(), claim("1", first)); err != nil {
			t.Fatal(err)
		}
		got, err := v.Screen(t.Context(), claim("2", quote))
		if err != nil || got.Verdict != want || (len(got.Similar) == 1) != (want == finding.Kept) {
			t.Errorf("%q is %s with %d similar, want %s; %v", quote, got.Verdict, len(got.Similar), want, err)
		}
	}
}

type hideToken struct{}

func (hideToken) Mask(text string) string { return strings.ReplaceAll(text, "tok_123", redact.Mask) }

func TestAFindingFromCodeIsMaskedEvenWhenDropped(t *testing.T) {
	claim := finding.Finding{ID: "1", Origin: finding.FromCode, Key: "k", Title: "A link to a.md?tok_123 is dead"}
	got, err := validate.New(validate.Memory{}, &evidence.Checker{Mask: hideToken{}}).Screen(t.Context(), claim)
	if err != nil || got.Verdict != finding.Unproven || got.Title != "A link to a.md?"+redact.Mask+" is dead" {
		t.Errorf("%q is %s; %v", got.Title, got.Verdict, err)
	}
}

func TestARepeatOfARepeatIsADuplicateOfTheFirst(t *testing.T) {
	first := finding.Finding{ID: "a", Title: "No integration is ever used"}
	second := finding.Finding{ID: "b", Title: "Task sources never affect the selection"}
	third := finding.Finding{ID: "c", Title: "Score bonuses are never applied"}
	for name, c := range map[string]struct {
		ofSecond finding.Ruling
		want     finding.Verdict
	}{
		"the second repeats the first": {finding.Ruling{Heard: true, Upheld: true, SameAs: "a"}, finding.Duplicate},
		"the second is refuted":        {finding.Ruling{Heard: true, Refuted: true, SameAs: "a"}, finding.Kept},
	} {
		v := validate.ForRun(validate.Memory{}, nil, nil)
		judge := func(claim finding.Finding, ruling finding.Ruling) validate.Screened {
			s, err := v.Screen(t.Context(), claim)
			if err != nil || s.Verdict != finding.Kept {
				t.Fatalf("%s is %s before its second pass; %v", claim.ID, s.Verdict, err)
			}
			return v.Settle(s, ruling)
		}
		judge(first, finding.Ruling{Heard: true, Upheld: true})
		judge(second, c.ofSecond)
		got := judge(third, finding.Ruling{Heard: true, Upheld: true, SameAs: "b"})
		if got.Verdict != c.want || (got.Reason == "it repeats a") != (c.want == finding.Duplicate) {
			t.Errorf("%s: the third is %s, because %s", name, got.Verdict, got.Reason)
		}
	}
}

func TestAClaimThatCitesTheSameCodeIsListedHoweverManyReadAlike(t *testing.T) {
	cites := func(id, title string, quotes ...string) finding.Finding {
		f := finding.Finding{ID: id, Title: title}
		for _, quote := range quotes {
			f.Evidence = append(f.Evidence, finding.Evidence{Path: id + ".go", Quote: quote})
		}
		return f
	}
	const call = "state.MarkAssigned(task.ID)"
	open := []finding.Finding{cites("callee", "Another process's claim is overwritten", "INSERT OR REPLACE INTO claims", call)}
	for _, starter := range []string{"cron", "daemon", "retry", "preview"} {
		open = append(open, cites(starter, "A running job can be started again by "+starter, starter+".Start(everything)"))
	}
	got, err := validate.ForRun(validate.Memory{Open: open}, nil, nil).Screen(t.Context(), cites("caller", "A running job can be started again", call))
	listed := slices.ContainsFunc(got.Similar, func(r finding.Rejection) bool { return r.ID == "callee" })
	if err != nil || got.Verdict != finding.Kept || !listed || len(got.Similar) != 4 {
		t.Errorf("it is %s, beside %v; %v", got.Verdict, got.Similar, err)
	}
}
