package evals_test

import (
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/saturday/saturday/"

// graph maps each package to its imports. Our own packages go by their folder.
type graph map[string][]string

// layer is a package's height, which follows from its path. No import may lead upwards.
type layer int

const (
	engine layer = iota // and the plain types and adapters
	stage
	flow
	driver
	program
	testSupport
)

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(pkg+"/", root+"/") })
}

func ours(pkg string) bool { return under(pkg, "cmd", "functions", "shared", "infra", "evals") }

func layerOf(pkg string) layer {
	switch {
	case under(pkg, "shared/testenv") || strings.HasSuffix(pkg, "test"):
		return testSupport
	case pkg == "evals": // the built-in suites, a leaf
		return engine
	case under(pkg, "cmd", "functions", "evals"):
		return program
	case under(pkg, "shared/app/cli", "shared/app/web", "shared/app/jobapi", "shared/improve/eval", "shared/wire"):
		return driver
	case under(pkg, "shared/flow"):
		return flow
	case under(pkg, "shared/stage"):
		return stage
	}
	return engine
}

func isVendor(pkg string) bool {
	return under(pkg, "github.com/aws", "github.com/awslabs", "github.com/tmaxmax/go-sse",
		"github.com/resend", "github.com/google/go-github", "github.com/bradleyfalzon", "modernc.org/sqlite",
		"github.com/zricethezav", "github.com/modelcontextprotocol", "github.com/wneessen")
}

// reachesVendor looks through other people's packages, but not through ours.
func (g graph) reachesVendor(pkg string, seen map[string]bool) bool {
	if seen[pkg] {
		return false
	}
	seen[pkg] = true
	return slices.ContainsFunc(g[pkg], func(next string) bool { return isVendor(next) || !ours(next) && g.reachesVendor(next, seen) })
}

// isAdapter holds for a package below an interface's folder that reaches a vendor or another adapter.
func (g graph) isAdapter(pkg string) bool {
	return under(pkg, "shared") && layerOf(pkg) == engine && strings.Count(pkg, "/") >= 2 &&
		(g.reachesVendor(pkg, map[string]bool{}) || slices.ContainsFunc(g[pkg], g.isAdapter))
}

func stageOf(pkg string) string { return path.Join(strings.Split(pkg+"/", "/")[:3]...) }

func (g graph) violations() (found []string) {
	for pkg, imports := range g {
		if !ours(pkg) || under(pkg, "evals") {
			continue
		}
		mayWire := layerOf(pkg) >= program || under(pkg, "shared/wire") || g.isAdapter(pkg)
		if !mayWire && g.reachesVendor(pkg, map[string]bool{}) {
			found = append(found, pkg+" reaches a vendor's library: move that into an adapter")
		}
		for _, next := range imports {
			switch {
			case !ours(next):
			case layerOf(next) > layerOf(pkg):
				found = append(found, pkg+" imports "+next+", which is above it")
			case layerOf(pkg) == stage && layerOf(next) == stage && stageOf(pkg) != stageOf(next):
				found = append(found, pkg+" imports another stage, "+next)
			case !mayWire && g.isAdapter(next):
				found = append(found, pkg+" imports the adapter "+next+": take its interface")
			}
		}
	}
	return found
}

func TestImportsRunOneWay(t *testing.T) {
	// Go caches a result until something that the test itself looked at changes.
	for _, root := range []string{"../cmd", "../functions", "../shared", "../infra"} {
		_ = filepath.Walk(root, func(string, fs.FileInfo, error) error { return nil })
	}
	out, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "../...").Output()
	if err != nil {
		t.Fatalf("go list: %v", err)
	}
	g := graph{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		names := strings.Fields(line)
		g[names[0]] = names[1:]
	}
	if !g.isAdapter("shared/backend/store/sqlite") {
		t.Fatal("the listing was not understood")
	}
	for _, violation := range g.violations() {
		t.Error(violation)
	}
}

func TestEachWrongImportIsCaught(t *testing.T) {
	for from, to := range map[string]string{
		"shared/domain/finding": "shared/stage/a",
		"shared/stage/a":        "shared/stage/b",
		"shared/stage/b":        "shared/backend/store/sqlite",
		"shared/flow":           "shared/app/web",
		"shared/app/cli":        "shared/backend/store/sqlite",
		"shared/backend/store":  "modernc.org/sqlite",
		"shared/llm/agent":      "example.com/wrapper",
		"cmd/saturday":          "shared/backend/store/storetest",
	} {
		g := graph{
			"shared/wire":                 {"shared/backend/store/sqlite", "shared/flow"},
			"shared/backend/store/sqlite": {"modernc.org/sqlite"},
			"example.com/wrapper":         {"github.com/aws/aws-sdk-go-v2"},
			from:                          {to},
		}
		if found := g.violations(); len(found) != 1 || !strings.HasPrefix(found[0], from+" ") {
			t.Errorf("%s importing %s: %q", from, to, found)
		}
	}
}
