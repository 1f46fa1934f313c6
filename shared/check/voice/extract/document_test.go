package extract_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/check/voice/extract"
)

// Each "yes" is prose, and each "skip" is not.
const page = `---
title: skip
---
# A **yes** heading

Some ~skip
skip~ then yes, [yes](skip.md
"skip") and yes <a href="skip">yes</a> <https://skip.example> https://example.com/skip
caf&eacute; y&#101;s

~~~skip
skip
~~~

    skip

yes, before a table
| skip | skip |
|---|:-:|
| skip | ~skip~ |

skip | skip
--- | ---
skip | skip

| skip |
| - |

> - yes
>   and [yes][skip]

<!-- skip -->

[skip]: skip.md

[^1]: A note, yes.
`

func bans(t *testing.T, name, text string, words ...string) (report voice.Report, lines []int) {
	t.Helper()
	prose, err := extract.Read(name, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	report = voice.Builtin().Check(prose, voice.Overlay{Words: words})
	for _, hit := range report.Hits {
		if hit.Ban {
			lines = append(lines, hit.Line)
		}
	}
	return report, lines
}

func TestOnlyProseIsRead(t *testing.T) {
	text := strings.ReplaceAll(page, "~", "`")
	if _, lines := bans(t, "a.md", text, "skip"); lines != nil {
		t.Errorf("markup was read on lines %v", lines)
	}
	clean, lines := bans(t, "a.md", text, "yes")
	if want := []int{4, 7, 7, 8, 8, 9, 17, 29, 30, 36}; !slices.Equal(lines, want) {
		t.Errorf("prose on lines %v, want %v", lines, want)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), wide} {
		if got, _ := bans(t, "a.md", saved, "yes"); !reflect.DeepEqual(got, clean) {
			t.Errorf("got %+v\nwant %+v", got, clean)
		}
	}
}

func TestAnIndentedParagraphOfPlainTextIsProse(t *testing.T) {
	if _, lines := bans(t, "a.TXT", "\n\tyes\n", "yes"); !slices.Equal(lines, []int{2}) {
		t.Errorf("lines %v", lines)
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for text, want := range map[string]string{"a\x00b": "binary", "caf\xe9 ": "UTF-8", strings.Repeat("a", extract.MaxBytes+1): "over 2 MiB"} {
		if _, err := extract.Read("a.md", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
