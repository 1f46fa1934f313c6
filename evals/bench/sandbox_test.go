package bench_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire"
)

// BenchmarkSandbox times a one-second test with warm build caches, in the sandbox and in a plain folder.
func BenchmarkSandbox(b *testing.B) {
	for _, c := range []struct {
		plain      []string
		file, test string
		repo       map[string]string
	}{
		{
			[]string{"go", "test", "-count=1", "-vet=off", "."}, "a_test.go",
			"package a\nimport (\"testing\"; \"time\")\nfunc TestA(*testing.T) { time.Sleep(time.Second) }",
			map[string]string{"go.mod": "module a\ngo 1.21\n"},
		},
		{
			[]string{"cargo", "test", "--test=a"}, "tests/a.rs",
			"#[test]\nfn a() { std::thread::sleep(std::time::Duration::from_secs(1)) }",
			map[string]string{"Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"", "src/lib.rs": ""},
		},
	} {
		if _, found := testenv.Find(b, c.plain[0]); !found {
			b.Logf("left out: %s is not installed", c.plain[0])
			continue
		}
		c.repo[c.file] = c.test
		dir := b.TempDir()
		for name, text := range c.repo {
			testenv.Want(b, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700), nil)
			testenv.Want(b, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600), nil)
		}
		code, setups := snapshot.FromFiles(c.repo), 0
		commands := must(testrun.Detect(b.Context(), code))
		machine := testrun.Machine{Cache: b.TempDir(), Mask: wire.Mask(), Getenv: os.Getenv}
		must(machine.Prepare(b.Context(), code, commands))
		machine.Started = func(string) { setups++ }
		suite := must(machine.Prepare(b.Context(), code, commands))

		ours, theirs := sideBySide(7, func(int) time.Duration {
			start := time.Now()
			if result := must(suite.RunFile(b.Context(), code, c.file)); result.Status != testrun.Passed {
				b.Fatalf("%+v", result)
			}
			return time.Since(start)
		}, func(int) time.Duration {
			plain := exec.Command(c.plain[0], c.plain[1:]...)
			plain.Dir = dir
			return timed(b, plain, 0)
		})
		timeRow("a one-second "+c.plain[0]+" test in the sandbox", ours, theirs, 1.2)
		row("set-up commands that a second run repeats", float64(setups), 0, "")
	}
}
