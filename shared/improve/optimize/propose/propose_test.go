package propose_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/improve/optimize/propose"
	"github.com/saturday/saturday/shared/llm/budget"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const rules = "# Short\nOne.\n# Longest\nOne, two, three.\n# Middle\nOne, two.\n"

func brief() optimize.Brief {
	parent := &optimize.Candidate{Name: "incumbent", Files: []harness.File{{Path: "rules.md", Text: rules}}}
	return optimize.Brief{Search: "s", Round: 1, Slot: 1, Parent: parent, Incumbent: parent, Check: func([]harness.File) error { return nil }}
}

func TestPruneTriesTheLongestFirstAndCombinesWhatHeld(t *testing.T) {
	b := brief()
	var notes []string
	for {
		p, err := propose.Prune{}.Propose(t.Context(), b)
		if errors.Is(err, optimize.ErrNoIdea) {
			break
		}
		if notes = append(notes, p.Note); err != nil || len(notes) > 10 {
			t.Fatal(notes, err)
		}
		b.Tried = append(b.Tried, optimize.Attempt{Candidate: &optimize.Candidate{Files: p.Files}, From: b.Parent.Files, Held: strings.Contains(p.Files[0].Text, "Middle")})
	}
	if want := []string{`Remove "Longest"`, `Remove "Middle"`, `Remove "Short"`, `Remove "Longest", "Short"`}; !slices.Equal(notes, want) {
		t.Errorf("it proposed %q", notes)
	}
}

func TestAModelCanCorrectARefusedEdit(t *testing.T) {
	replace := func(old string) modeltest.Turn {
		return modeltest.Turn{Calls: []model.Call{{Name: "propose", Arguments: `{"note": "count on", "edits": [{"path": "rules.md", "old": "` + old + `", "new": "four"}]}`}}}
	}
	m := budget.Model{Choice: model.Choice{Model: modeltest.Sequence(replace("two"), replace("three"))}, Budget: budget.NewShared(0)}
	p, err := propose.Model{Model: m}.Propose(t.Context(), brief())
	if err != nil || p.Note != "count on" || p.Files[0].Text != strings.Replace(rules, "three", "four", 1) {
		t.Errorf("%+v: %v", p, err)
	}
}

func TestAFolderWaitsForItsNoteAndIgnoresEditorFiles(t *testing.T) {
	var dir string
	folder := propose.Folder{Dir: t.TempDir(), Waiting: func(waiting string) { dir = waiting }}
	for _, file := range []string{"files/rules.md", "files/rules.md~", "files/.DS_Store", "NOTE.md"} {
		if _, err := folder.Propose(t.Context(), brief()); !errors.Is(err, optimize.ErrWaiting) {
			t.Fatalf("before %s is written: %v", file, err)
		}
		if err := os.WriteFile(filepath.Join(dir, file), []byte("\ufeffEdited.\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	p, err := folder.Propose(t.Context(), brief())
	if err != nil || p.Note != "Edited." || !slices.Equal(p.Files, []harness.File{{Path: "rules.md", Text: "Edited.\n"}}) {
		t.Errorf("%+v: %v", p, err)
	}
}

func TestACommandThatProposesNothingSaysWhy(t *testing.T) {
	for script, want := range map[string]string{"true": optimize.ErrNoIdea.Error(), "echo no key >&2; exit 3": "exit status 3: no key"} {
		_, err := propose.Command{Argv: []string{"/bin/sh", "-c", script}, Timeout: time.Minute}.Propose(t.Context(), brief())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestAProposerMayDeleteAFileOnlyInAFolderThatVaries(t *testing.T) {
	b := brief()
	b.Folders = []string{"skills/"}
	b.Parent.Files = append(b.Parent.Files, harness.File{Path: "skills/a.md", Text: "A."}, harness.File{Path: "skills/locked.md", Text: "<!-- locked -->\nB.\n<!-- /locked -->\n"})
	b.Check = edit.Screen{Incumbent: b.Incumbent.Files, Folders: b.Folders}.Check
	for name, allowed := range map[string]bool{"skills/a.md": true, "skills/locked.md": false, "rules.md": false} {
		deletes := modeltest.Turn{Calls: []model.Call{{Name: "propose", Arguments: `{"note": "less", "edits": [], "delete": ["` + name + `"]}`}}}
		m := budget.Model{Choice: model.Choice{Model: modeltest.Sequence(deletes, deletes, deletes)}, Budget: budget.NewShared(0)}
		for _, proposer := range []optimize.Proposer{propose.Model{Model: m}, propose.Command{Argv: []string{"/bin/rm", "files/" + name}, Timeout: time.Minute}} {
			p, err := proposer.Propose(t.Context(), b)
			_, deleted := edit.SplitDeleted(b.Incumbent.Files, p.Files, b.Folders)
			if refusal := b.Check(p.Files); err != nil || (refusal == nil) != allowed || (allowed && !slices.Equal(deleted, []string{name})) {
				t.Errorf("%T deleting %s: %q, %v, %v", proposer, name, deleted, err, refusal)
			}
		}
	}
	b.Parent = &optimize.Candidate{Files: edit.MarkDeleted(b.Incumbent.Files, b.Incumbent.Files[:1], b.Folders)}
	if _, err := (propose.Command{Argv: []string{"/bin/sh", "-c", "! test -e files/skills/a.md"}, Timeout: time.Minute}).Propose(t.Context(), b); !errors.Is(err, optimize.ErrNoIdea) {
		t.Errorf("a parent that has deleted it: %v", err)
	}
}
