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

// layer is a group of packages that may import only its own and lower layers.
type layer struct {
	name  string
	roots []string
}

// layers is the table in docs/architecture.md, lowest first. A package belongs to the longest root above it.
func layers() []layer {
	return []layer{
		{"libraries", []string{
			"shared/backend", "shared/check", "shared/config", "shared/domain", "shared/improve", "shared/llm", "shared/repo", "shared/safety", "infra",
		}},
		{"stages", []string{"shared/stage"}},
		{"flow", []string{"shared/flow"}},
		{"apps", []string{"shared/app", "shared/wire", "shared/improve/eval"}},
		{"programs", []string{"cmd", "functions", "evals"}},
		{"test support", []string{"shared/testenv"}},
	}
}

// adapters are the packages that may use a vendor's library. Only they, wire and the programs may import one.
func adapters() []string {
	return []string{
		"shared/backend/awsstack", "shared/backend/blob/s3", "shared/backend/codehost/github", "shared/backend/mail/outbox",
		"shared/backend/mail/resend", "shared/backend/source/mcp", "shared/backend/store/dynamo", "shared/backend/store/sqlite",
		"shared/backend/switches/ssm", "shared/backend/vault/ssm", "shared/safety/redact/gitleaks",
		"shared/llm/model/anthropic", "shared/llm/model/claudecode", "shared/llm/model/compatible", "shared/llm/model/internal", "shared/llm/model/openai",
	}
}

func under(pkg string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(pkg+"/", root+"/") })
}

func ours(pkg string) bool { return under(pkg, "cmd", "functions", "shared", "infra", "evals") }

// layerOf returns a package's place in layers, or -1 if the table lacks it.
func layerOf(pkg string) int {
	switch {
	case strings.HasSuffix(pkg, "test"):
		return len(layers()) - 1
	case pkg == "evals": // the built-in suites, which import nothing
		return 0
	}
	found, longest := -1, 0
	for i, l := range layers() {
		for _, root := range l.roots {
			if under(pkg, root) && len(root) > longest {
				found, longest = i, len(root)
			}
		}
	}
	return found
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

func stageOf(pkg string) string { return path.Join(strings.Split(pkg+"/", "/")[:3]...) }

func (g graph) violations() (found []string) {
	for pkg, imports := range g {
		if !ours(pkg) || under(pkg, "evals") {
			continue
		}
		if layerOf(pkg) < 0 {
			found = append(found, pkg+" is in no layer: put it in one of the groups")
			continue
		}
		mayWire := layerOf(pkg) >= layerOf("cmd") || under(pkg, "shared/wire") || under(pkg, adapters()...)
		if !mayWire && g.reachesVendor(pkg, map[string]bool{}) {
			found = append(found, pkg+" reaches a vendor's library: move that into an adapter")
		}
		for _, next := range imports {
			switch {
			case !ours(next):
			case layerOf(next) > layerOf(pkg):
				found = append(found, pkg+" imports "+next+", which is above it, among the "+layers()[layerOf(next)].name)
			case under(pkg, "shared/stage") && under(next, "shared/stage") && stageOf(pkg) != stageOf(next):
				found = append(found, pkg+" imports another stage, "+next)
			case !mayWire && under(next, adapters()...):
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
	if !g.reachesVendor("shared/backend/store/sqlite", map[string]bool{}) {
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
		"shared/loose":          "fmt",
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
