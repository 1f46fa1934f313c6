package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyWordsOfManySourcesAreLearned(t *testing.T) {
	var texts []text
	for i := range 2 * fewestSources {
		source := fmt.Sprint("repository", i)
		texts = append(texts, newText("The cache evaporates.", source, true), newText("The cache gleams.", source, false),
			newText("The cache zorbles.", "repository0", false))
	}
	var out strings.Builder
	write(&out, texts, nil)
	signs := map[string]byte{}
	for line := range strings.Lines(out.String()) {
		signs[strings.Fields(line)[1]] = line[0]
	}
	for word, want := range map[string]byte{"evaporates": '-', "gleams": '+', "zorbles": 0, "the": 0} {
		if signs[word] != want {
			t.Errorf("%q has the sign %q, want %q in\n%s", word, signs[word], want, &out)
		}
	}
}

func TestADoubtNeverCountsForDropping(t *testing.T) {
	weights := fit([]text{newText("It may be so.", "a", false), newText("It is so.", "a", true)})
	if w, ok := weights["all:hedges"]; !ok || w > 0 {
		t.Errorf("a hedge weighs %v (fitted: %v)", w, ok)
	}
}

func TestBadTextsAreRefused(t *testing.T) {
	for input, want := range map[string]string{
		"":          "no text is a finding",
		`{"text": `: "text 1",
		`{"text": "a", "label": "finding", "source": "s"} {"text": "b", "label": "bug", "source": "s"}`: "text 2 needs",
	} {
		if _, err := read(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", input, err, want)
		}
	}
}
