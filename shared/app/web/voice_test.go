package web_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/check/voice/extract"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/domain/record"
)

func TestPastedProseIsScoredAndNotStored(t *testing.T) {
	r := newRig(t, laptop)
	form := r.dashboard().follow("Controls").follow("Voice").want(http.StatusOK, "cannot tell who wrote").lacks("of 100")
	writes := r.store.writes.Load()
	const pasted = "A `crucial` word.\r\nWe delve into </textarea><script>this</script>."
	scored := form.press("Score it", "text", pasted).want(http.StatusOK, "of 100", "delve line 2", "</textarea><script>").lacks("inflated")
	if len(scored.all("script")) > 0 || r.store.writes.Load() != writes {
		t.Error("the text became markup, or something was stored")
	}
	form.press("Score it", "text", strings.Repeat("delve ", 300)).want(http.StatusOK, "And 100 more")
	form.press("Score it", "text", strings.Repeat("word ", 30_000)).want(http.StatusRequestEntityTooLarge, "over 100 kB", "word word")
}

func TestPastedProseIsHeldToTheRepositorysBans(t *testing.T) {
	r := newRig(t, laptop)
	repos, err := record.List[record.Repo](t.Context(), r.desk.DB, "")
	must(t, err)
	repos[0].Voice = voice.Overlay{Words: []string{"synergy"}, Max: new(5)}
	r.put(repos[0])
	form := r.dashboard().follow("Controls").follow("Voice").want(http.StatusOK, "1 ban of")
	form.press("Score it", "text", strings.Repeat("delve ", 300)+"\nSynergy.").want(http.StatusOK, "breaks a ban", "Synergy line 2", "over the limit of 5")
	form.press("Score it", "text", "Plain.").want(http.StatusOK, "of 100").lacks("breaks a ban", "over the limit")
}

func TestPastedMarkdownScoresAsItDoesInTheTerminal(t *testing.T) {
	const pasted = "---\ntitle: We delve\n---\n\n# Setup\n\n| a | b |\n|---|---|\n| delve | tapestry |\n\nRun [it](https://example.test/delve) once.\n"
	prose, err := extract.Read("README.md", strings.NewReader(pasted))
	must(t, err)
	want := voice.Builtin().Check(prose, voice.Overlay{})
	newRig(t, laptop).dashboard().follow("Controls").follow("Voice").press("Score it", "text", pasted).
		want(http.StatusOK, fmt.Sprintf("Scores %v of 100 %d words", want.Score, want.Words)).lacks("delve line")
}
