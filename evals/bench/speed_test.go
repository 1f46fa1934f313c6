package bench_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/llm/repotools"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire"
)

type query struct {
	Pattern    string `json:"pattern"`
	In         string `json:"in,omitempty"`
	Literal    bool   `json:"literal,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
}

// BenchmarkSearch times the model's own tool, masking included. Each pattern is used once, so no answer is cached.
func BenchmarkSearch(b *testing.B) {
	dir, ripgrep := checkout(b, codeVariable), testenv.SystemTool(b, "rg")
	tools := repotools.Of(load(b, dir), wire.Mask()).Tools()
	search := func(q query) time.Duration {
		q.In = "**" // vendored code too, as ripgrep does
		c := agent.Open("system", "go", tools, 1)
		script := modeltest.Sequence(modeltest.Turn{Calls: []model.Call{modeltest.Call("search", q)}})
		began := time.Now()
		if err := agent.New(agent.Config{Model: model.Choice{Model: script}, Budget: &agent.Budget{}}).Run(b.Context(), c, tools); err != nil || c.Messages[2].Results[0].Failed {
			b.Fatal(err, c.Messages)
		}
		return time.Since(began)
	}
	search(query{Pattern: "loads every file and finds nothing"})
	search(query{Pattern: "^module "}) // and loads the masking rules
	for _, kind := range []struct {
		name, flag string
		shape      query
		patterns   []string
	}{
		{"literal", "-F", query{Literal: true}, []string{"InsecureSkipVerify", "exec.Command(", "sync.WaitGroup", "os.Remove(", "err != nil", "time.Sleep(", "md5.New"}},
		{"regexp", "-s", query{}, []string{`go func\(\w+ `, `defer \w+\.Body\.Close`, `os\.(Setenv|Chmod)\(`, `func \(\w+ \*?\w+\) Close\(`, `\bpanic\(err\)`, `\d+\.\d+\.\d+\.\d+/8`, `rand\.(Intn|Seed)`}},
		{"case-insensitive", "-i", query{IgnoreCase: true}, []string{"deadlock", "race condition", "fixme", "password", "sql injection", "not implemented", "goroutine"}},
	} {
		ours, theirs := sideBySide(len(kind.patterns), func(i int) time.Duration {
			q := kind.shape
			q.Pattern = kind.patterns[i]
			return search(q)
		}, func(i int) time.Duration {
			return timed(b, exec.Command(ripgrep, "--no-config", "-n", kind.flag, "-e", kind.patterns[i], dir), 0, 1)
		})
		timeRow("search, "+kind.name+" / ripgrep", ours, theirs, 0.5)
	}
}

func BenchmarkRejections(b *testing.B) {
	program := compile(b, "./cmd/saturday")
	claims, few, many := madeUp(b, 1, 100), madeUp(b, 2, 1_000), madeUp(b, 2, 10_000)
	against := func(rejected string) func(int) time.Duration {
		return func(int) time.Duration {
			return timed(b, saturday(b, program, "validate", "--json", "--rejected", rejected, claims), 0)
		}
	}
	ours, theirs := sideBySide(5, against(many), against(few))
	timeRow("validate, 10,000 rejections / 1,000", ours, theirs, 10)
}

// madeUp writes findings that share their phrasing and differ in the code that they name, which is the hard case for an index.
func madeUp(b *testing.B, seed uint64, count int) string {
	random := rand.New(rand.NewPCG(seed, 0))
	words := strings.Fields("order user cart token cache queue price invoice session report file lock batch page rate mail index row job key")
	name := func() string {
		return words[random.IntN(20)] + "_" + words[random.IntN(20)] + "_" + words[random.IntN(20)]
	}
	faults := []string{
		"%s ignores the error from %s, so a failure goes unnoticed.", "%s reads %s without the lock, which races with the writer.",
		"%s can dereference a nil %s and panic.", "%s queries %s once per row, which is slow on large accounts.",
	}
	var lines strings.Builder
	for i := range count {
		caller, callee := name(), name()
		lines.Write(must(json.Marshal(finding.Finding{
			ID: fmt.Sprint(i), Body: fmt.Sprintf(faults[random.IntN(len(faults))], caller, callee),
			Evidence: []finding.Evidence{{Path: caller + ".go", Line: 1 + random.IntN(300), Quote: "x := " + callee + "(ctx)"}},
		})))
		lines.WriteString("\n")
	}
	file := filepath.Join(b.TempDir(), "findings.jsonl")
	if err := os.WriteFile(file, []byte(lines.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	return file
}
