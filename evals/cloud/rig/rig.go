// Package rig runs a stack without AWS: the real bootstrap binaries under the Lambda emulator, driven by the real
// state machine, with moto for DynamoDB, S3 and SSM, and stand-ins for GitHub, Resend and the model.
//
// Functions, their environments, routes and schedules all come from template.yaml, so a function that is added
// there needs nothing here. Every AWS call that one makes is held against its policy, and fails the test if that
// does not allow it. Everything listens on loopback.
package rig

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/saturday/saturday/evals/cloud/template"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
)

// Rig is what stacks share: the binaries, and one moto. It takes a while to start, so start one for many subtests,
// which may be parallel.
type Rig struct {
	root, emulator, moto, binaries string
	stacks                         atomic.Int32
}

// Start clears the environment, builds the functions and starts moto.
func Start(t *testing.T) *Rig {
	t.Helper()
	if runtime.GOOS != "linux" {
		testenv.LeaveOut(t, "the Lambda emulator runs only on Linux")
	}
	testenv.Clear(t)
	r := &Rig{root: testenv.Root(t), emulator: testenv.Tool(t, "aws-lambda-rie"), binaries: t.TempDir()}
	builder := testenv.Tool(t, "make")
	r.moto, _ = moto.Start(t)
	DependOnSources(t)
	for _, id := range slices.Sorted(maps.Keys(Template(t, "saturday", nil).Functions)) {
		build := exec.Command(builder, "-C", r.root, "build-"+id, "LAMBDA_ARCH="+runtime.GOARCH, "JOB_ARCH="+runtime.GOARCH, "ARTIFACTS_DIR="+filepath.Join(r.binaries, id))
		if out, err := build.CombinedOutput(); err != nil {
			t.Fatalf("make build-%s: %v\n%s", id, err, out)
		}
	}
	return r
}

// Template reads template.yaml for a stack with these parameters.
func Template(t testing.TB, name string, parameters map[string]string) *template.Template {
	t.Helper()
	overrides := map[string]string{"AlarmEmail": Owner}
	maps.Copy(overrides, parameters)
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "template.yaml"))
	must(t, err)
	read, err := template.Read(text, name, overrides)
	must(t, err)
	return read
}

// DependOnSources tells "go test" that the result depends on what the functions are built from. Its cache sees
// only the files that the test's own process looks at.
func DependOnSources(t testing.TB) {
	t.Helper()
	for _, source := range []string{"cmd", "functions", "shared", "infra", "go.mod", "Makefile", "template.yaml"} {
		must(t, filepath.WalkDir(filepath.Join(testenv.Root(t), source), func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		}))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
