// Package formats_test holds the promise that what one release stored, every later one opens whole.
// Each folder in testdata is a home as one format wrote it. They are never rewritten.
package formats_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func world(env map[string]string) wire.System {
	written := time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC)
	return wire.System{Getenv: func(name string) string { return env[name] }, Now: func() time.Time { return written }, HTTP: &http.Client{}}
}

func saturday(t *testing.T, env map[string]string, args ...string) []byte {
	t.Helper()
	var out, complaint bytes.Buffer
	if code := cli.Run(t.Context(), args, cli.Process{System: world(env), Out: &out, Err: &complaint}); code != 0 {
		t.Fatalf("saturday %v exited with %d:\n%s%s", args, code, &out, &complaint)
	}
	return out.Bytes()
}

func TestEveryFormatOpensWhole(t *testing.T) {
	for format := 1; format <= record.Format; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(fmt.Sprint("testdata/", format))); err != nil {
				t.Fatalf("%v; write the home of a new format with: go test ./evals/formats -write", err)
			}
			opensWhole(t, dir)
		})
	}
}

func opensWhole(t *testing.T, dir string) {
	stored := storedRecords(t, dir)
	env := map[string]string{"SATURDAY_HOME": dir}
	home := must(wire.Local(t.Context(), world(env)))
	defer home.Close()
	checkRecords(t, home.Env.DB, stored)
	checkDocuments(t, home)
	checkOrigins(t, home.Env.DB)

	t.Chdir(t.TempDir()) // outside any checkout
	findings := string(saturday(t, env, "findings", "--json"))
	for _, want := range []string{`"state":"waiting"`, `"state":"accepted"`, `"state":"noted"`, `"state":"rejected"`, noReason} {
		if !strings.Contains(findings, want) {
			t.Errorf("the findings lack %s", want)
		}
	}
	if status := saturday(t, env, "status", "--json"); !bytes.Contains(status, []byte(`"email":false`)) {
		t.Errorf("the switch that was off is not: %s", status)
	}
}

// checkOrigins wants the drift check's findings to come from code, and all others from a model.
func checkOrigins(t *testing.T, db *record.DB) {
	seen := map[finding.Origin]int{}
	for _, f := range must(db.Findings(t.Context(), "")) {
		if seen[f.Origin]++; (f.Origin == finding.FromCode) != (f.Topic == "drift") {
			t.Errorf("%s, of the topic %s, has the origin %q", f.ID, f.Topic, f.Origin)
		}
	}
	if seen[finding.FromCode] == 0 || seen[finding.FromModel] == 0 || len(seen) != 2 {
		t.Errorf("the findings' origins are %v", seen)
	}
}

// storedRecords reads the data of each record straight from the file, by kind and in key order.
func storedRecords(t *testing.T, home string) map[string][]json.RawMessage {
	db := must(sql.Open("sqlite", filepath.Join(home, "saturday.db")))
	defer db.Close()
	rows := must(db.QueryContext(t.Context(), "SELECT pk, value FROM items ORDER BY pk, sk"))
	defer rows.Close()
	stored := map[string][]json.RawMessage{}
	for rows.Next() {
		var kind string
		var value []byte
		var envelope struct{ Data json.RawMessage }
		if err := rows.Scan(&kind, &value); err != nil {
			t.Fatal(err)
		}
		if json.Unmarshal(value, &envelope) == nil { // a switch is a bare word
			stored[kind] = append(stored[kind], envelope.Data)
		}
	}
	return stored
}

func encoded[T any](records []*T, err error) (all []json.RawMessage) {
	for _, r := range must(records, err) {
		all = append(all, must(json.Marshal(r)))
	}
	return all
}

func checkRecords(t *testing.T, db *record.DB, stored map[string][]json.RawMessage) {
	ctx := t.Context()
	read := map[string][]json.RawMessage{
		"repo": encoded(record.List[record.Repo](ctx, db, "")), "run": encoded(record.List[record.Run](ctx, db, "")),
		"finding": encoded(record.List[record.Finding](ctx, db, "")), "ledger": encoded(record.List[record.Ledger](ctx, db, "")),
		"mail": encoded(record.List[record.Mail](ctx, db, "")), "effect": encoded(record.List[record.Effect](ctx, db, "")),
		"build": encoded(record.List[record.Build](ctx, db, "")), "queue": encoded(record.List[record.BuildQueue](ctx, db, "")),
		"outcome": encoded(record.List[record.Outcome](ctx, db, "")), "correction": encoded(record.List[record.Correction](ctx, db, "")),
		"case": encoded(record.List[record.Case](ctx, db, "")), "pattern": encoded(record.List[record.PatternMark](ctx, db, "")),
		"proposal": encoded(record.List[record.Proposal](ctx, db, "")), "waiting": encoded(record.List[record.WaitingIndex](ctx, db, "")),
	}
	for kind, records := range stored {
		if len(read[kind]) != len(records) {
			t.Fatalf("%d %s records were stored and %d read", len(records), kind, len(read[kind]))
		}
		for i := range records {
			checkWhole(t, kind, records[i], read[kind][i])
		}
	}
}

// checkWhole wants every stored value in what was read, under whatever name a migration has given it.
func checkWhole(t *testing.T, what string, stored, read []byte) {
	values := func(data []byte) (all []string) {
		for _, match := range regexp.MustCompile(`("(?:[^"\\]|\\.)*"|[\d.]+|true)(:?)`).FindAllSubmatch(data, -1) {
			if len(match[2]) == 0 {
				all = append(all, string(match[1]))
			}
		}
		return all
	}
	kept := values(read)
	for _, value := range values(stored) {
		if !slices.Contains(kept, value) {
			t.Errorf("%s lost %.200s", what, value)
		}
	}
}

func checkDocument[T any](t *testing.T, home *wire.LocalHome, key string) *T {
	document := must(record.Load[T](t.Context(), home.Env.Blobs, key))
	_, stored, _ := bytes.Cut(must(home.Env.Blobs.Get(t.Context(), key)), []byte(`"data":`))
	checkWhole(t, key, stored, must(json.Marshal(document)))
	return document
}

func checkDocuments(t *testing.T, home *wire.LocalHome) {
	ctx, db := t.Context(), home.Env.DB
	for _, run := range must(db.Runs(ctx, "")) {
		checkDocument[scout.Checkpoint](t, home, run.Checkpoint)
		if told := must(home.Env.Briefing(ctx, run.ID)); told.Summary != run.Summary || len(told.Findings) != run.Kept+run.Dropped {
			t.Errorf("the briefing of %s is now %+v", run.ID, told)
		}
	}
	checkDocument[coverage.Coverage](t, home, must(record.List[record.Repo](ctx, db, ""))[0].Reviewed.Coverage)
	keys, links := must(vault.SigningKeys(ctx, home.Vault, vault.LinkKeys)), 0
	for _, sent := range must(record.List[record.Mail](ctx, db, "")) {
		for _, link := range regexp.MustCompile(`/l/(\S+)`).FindAllStringSubmatch(checkDocument[mail.Message](t, home, sent.Message).Text, -1) {
			if _, err := keys.Open(link[1], home.Env.Now()); err != nil {
				t.Errorf("a link in %q no longer opens: %v", sent.Subject, err)
			}
			links++
		}
	}
	if links == 0 {
		t.Error("no stored email has a link")
	}
}
