package words_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/words"
)

func keysOf(text string) (keys []string) {
	for _, token := range words.Split(text) {
		keys = append(keys, token.Key)
	}
	return keys
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"It isn’t os.Open(max_size).": "it isn't os.open ( max_size ) .",
		"**Bold** and _slanted_":      "bold and slanted",
		"wait… or -- well-known...":   "wait ... or -- well - known ...",
		"cafe\u0301\u00a0“x”\r\n":     "cafe\u0301 \" x \"",
		"关闭file":                      "关 闭 file",
		"a" + words.Code + "b":        "a " + words.Code + " b",
	} {
		if got := strings.Join(keysOf(text), " "); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPhraseNotation(t *testing.T) {
	for _, c := range []struct{ phrase, text, want string }{
		{"leak+/retry+", "Leaked, leaky, retries", "leaked|retries"},
		{"@be not? safe", "Is safe, are not safe, be safe", "is safe|are not safe"},
		{"no ~ bugs", "No bugs. No new bugs. No, new bugs. No a b c d e bugs", "no new bugs"},
		{"no ~? bugs", "No bugs. No new bugs. No hidden bugs", "no bugs|no new bugs"},
		{"^ so | done $", "So so, done, done here, done", "so|done|done"},
		{"*ing/delv*/#", "king making delves 3rd", "making|delves|3rd"},
		{"? | a !/?", "b? a!", "?|a !"},
	} {
		list := words.Phrases[int]{Classes: map[string]words.Set{"@be": {"is": true, "are": true}}, Unskippable: words.Set{"hidden": true}}
		if err := list.Add(0, c.phrase); err != nil {
			t.Fatal(err)
		}
		var found []string
		keys := keysOf(c.text)
		for at := range keys {
			for _, end := range list.At(keys, at, at == 0) {
				found = append(found, strings.Join(keys[at:end], " "))
			}
		}
		if got := strings.Join(found, "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.phrase, got, c.want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{"a'b. c", "a\xff.", "--...’", "a’"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, token := range words.Split(text) {
			if token.From < end || token.To <= token.From || token.Key != words.Fold(text[token.From:token.To]) {
				t.Fatalf("%+v does not follow offset %d", token, end)
			}
			end = token.To
		}
	})
}
