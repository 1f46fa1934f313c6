package transcript_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/saturday/saturday/shared/improve/transcript"
)

// dated gives each line a time, and the fields that every record of Claude Code has.
func dated(lines string) string {
	var all []string
	for i, line := range strings.Split(strings.TrimSpace(lines), "\n") {
		all = append(all, fmt.Sprintf(`{"timestamp":"2026-06-01T09:00:00.000Z","uuid":"u%d","cwd":"/src/shop",%s`, i, line[1:]))
	}
	return strings.Join(all, "\n") + "\n"
}

const claudeCode = `
{"type":"user","message":{"content":"Add refunds"}}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Edit","input":{"file_path":"/src/shop/api/refund.go"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","content":"No, the user said: this is a file's text"}]}}
{"type":"user","isMeta":true,"message":{"content":"a skill's text"}}
{"type":"user","isSidechain":true,"message":{"content":"a subagent's task"}}
{"type":"user","isCompactSummary":true,"message":{"content":"a summary"}}
{"type":"user","origin":{"kind":"peer"},"message":{"content":"another agent"}}
{"type":"user","message":{"content":"<command-name>/cost</command-name>\n  <command-args></command-args>"}}
{"type":"user","message":{"content":[{"type":"text","text":"<ide_opened_file>a.go</ide_opened_file>"},{"type":"text","text":"Keep the <b>tag</b> in /src/shop/api"}]}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Sorry."},{"type":"tool_use","name":"Write","input":{"file_path":"/tmp/notes"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","is_error":true,"content":"The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse make\n\nNote: The user's next message may contain a correction."}]}}
{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}}
{"type":"user","message":{"content":"Not there"}}
{"type":"attachment","attachment":{"type":"queued_command","commandMode":"task-notification","prompt":"a task ended"}}
{"type":"attachment","attachment":{"type":"queued_command","commandMode":"prompt","prompt":"Meanwhile"}}`

const codexEvents = `
{"type":"session_meta","payload":{"id":"one","cwd":"/src/shop","source":"cli"}}
{"type":"event_msg","payload":{"type":"user_message","message":"Add refunds"}}
{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch","input":"*** Begin Patch\n*** Update File: api/refund.go\n@@"}}
{"type":"event_msg","payload":{"type":"turn_aborted","reason":"interrupted"}}
{"type":"response_item","payload":{"type":"message","role":"user","content":[{"type":"input_text","text":"# AGENTS.md instructions"}]}}
{"type":"event_msg","payload":{"type":"user_message","message":"## Open tabs:\n- a.go\n## My request for Codex:\nNot there"}}
{"type":"event_msg","payload":{"type":"agent_message","message":"Sorry."}}`

const codexItems = `
{"type":"session_meta","payload":{"id":"two","cwd":"/src/shop","source":"cli"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":"Add refunds"}]}}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"FileChange","changes":{"/src/shop/api/refund.go":{"type":"add"}}}}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"UserMessage","content":[{"type":"text","text":"Not there"}]}}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"AgentMessage","content":[{"type":"Text","text":"Sorry."}]}}}`

func read(t *testing.T, text string) transcript.Transcript {
	t.Helper()
	got, err := transcript.Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func TestOnlyWhatAPersonTypedIsATurn(t *testing.T) {
	for lines, want := range map[string][]string{
		claudeCode:  {"Keep the <b>tag</b> in api|api/refund.go|false|Sorry.", "Use make||true|", "Not there||true|", "Meanwhile||false|"},
		codexEvents: {"Not there|api/refund.go|true|Sorry."},
		codexItems:  {"Not there|api/refund.go|false|Sorry."},
		strings.Replace(codexItems, `"cli"`, `{"subagent":"review"}`, 1): nil,
	} {
		for _, text := range []string{dated(lines), "\ufeff" + strings.ReplaceAll(dated(lines), "\n", "\r\n")} {
			var got []string
			for _, turn := range read(t, text).Turns {
				turn = turn.Within("/src/shop")
				got = append(got, fmt.Sprintf("%s|%s|%t|%s", turn.Text, turn.Edited, turn.Stopped, turn.Reply))
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAForkKeepsItsTurnsIds(t *testing.T) {
	id := func(meta string) string {
		return read(t, dated(strings.Replace(codexItems, `"id":"two"`, meta, 1))).Turns[0].ID
	}
	if first := id(`"id":"two"`); first != id(`"id":"three","forked_from_id":"two"`) || first == id(`"id":"three"`) {
		t.Error("a turn's id must follow the conversation that it was first said in")
	}
}

func TestAHugeLineAndATornOneLoseNothingElse(t *testing.T) {
	image := `{"type":"user","message":{"content":[{"type":"image","source":{"data":"` + strings.Repeat("A", 2<<20) + `"}}]}}` + "\n"
	if got := read(t, image+dated(claudeCode)+`{"type":"assis`); len(got.Turns) != 4 || got.Damaged != 1 {
		t.Errorf("%d turns and %d damaged lines", len(got.Turns), got.Damaged)
	}
	if _, err := transcript.Read(strings.NewReader(`{"type":"thread.started"}`)); !errors.Is(err, transcript.ErrUnknown) {
		t.Errorf("another format gives %v", err)
	}
}

func TestAFolderGivesItsRecentTranscripts(t *testing.T) {
	encoder, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	folder, since := t.TempDir(), time.Now().Add(-time.Hour)
	for name, data := range map[string][]byte{
		"a.jsonl.zst": encoder.EncodeAll([]byte(dated(codexItems)), nil), "old.jsonl": []byte(dated(claudeCode)), "other.jsonl": []byte(`{"a":1}`),
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	if err = errors.Join(err, os.Chtimes(filepath.Join(folder, "old.jsonl"), since, since.Add(-time.Hour))); err != nil {
		t.Fatal(err)
	}
	if got, err := transcript.ReadFolder(folder, since); err != nil || len(got) != 1 || len(got[0].Turns) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnElementThatAPersonNamesIsKeptAndAnUndatedTurnIsCounted(t *testing.T) {
	const said = "<date-picker> is wrong"
	got := read(t, dated(strings.Replace(codexItems, "Not there", said+`\n<system-reminder>Added.</system-reminder>`, 1))+
		`{"type":"event_msg","payload":{"type":"user_message","message":"No time"}}`)
	if len(got.Turns) != 1 || got.Turns[0].Text != said || got.Damaged != 1 {
		t.Errorf("got %+v", got)
	}
}
