// Package ciworkflow prepares a repository for builds in GitHub Actions. From its files it works out how to install its
// dependencies, lint it and name its CI checks, and writes the workflow and the configuration to match.
package ciworkflow

import (
	"bytes"
	"errors"
	"io/fs"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"text/template"

	"github.com/saturday/saturday/infra"
)

// Dir is where GitHub looks for workflows.
const Dir = ".github/workflows"

// The variables in which the workflow gives its job the id of its task, and the gatekeeper's address.
const (
	IDVariable           = "SATURDAY_BUILD"
	ProposalVariable     = "SATURDAY_PROPOSAL"
	ReproductionVariable = "SATURDAY_REPRODUCTION"
	GatekeeperVariable   = "SATURDAY_GATEKEEPER"
)

// Project is what was detected from a repository's files.
type Project struct {
	Toolchains []Toolchain `json:"toolchains"`
	// Lint is the first linter that was found, as a command.
	Lint string `json:"lint,omitempty"`
	// Checks are the CI checks that every pull request gets.
	Checks []string `json:"checks"`
	// Unsure explains why each remaining workflow or job was left out of Checks.
	Unsure []string `json:"unsure"`
}

// Detect reads the root of a repository, and its workflows.
func Detect(files fs.FS) Project {
	p, root := Project{Toolchains: []Toolchain{}, Checks: []string{}, Unsure: []string{}}, folder{files}
	p.findToolchains(root)
	p.findChecks(root)
	return p
}

// CheckAddress refuses a gatekeeper's address that would send a token in the clear, or that GitHub would evaluate.
func CheckAddress(address string) error {
	u, err := url.Parse(address)
	if err == nil && u.Host != "" && u.User == nil && !strings.ContainsAny(address, "${}?#\" ") && !strings.HasSuffix(address, "/") {
		if ip, _ := netip.ParseAddr(u.Hostname()); u.Scheme == "https" || (u.Scheme == "http" && ip.IsLoopback()) {
			return nil
		}
	}
	return errors.New("the gatekeeper's address is like https://ID.execute-api.REGION.amazonaws.com/job; make deploy prints it")
}

// Workflow writes the workflow that runs builds for the gatekeeper at an address.
func (p Project) Workflow(gatekeeper string) ([]byte, error) {
	return p.render(gatekeeper, infra.BuildWorkflow)
}

// EvolveWorkflow writes the workflow that runs searches. It installs the same tools, since a case may be a build with tests.
func (p Project) EvolveWorkflow(gatekeeper string) ([]byte, error) {
	return p.render(gatekeeper, infra.BuildWorkflow, infra.EvolveWorkflow)
}

// ReproduceWorkflow writes the workflow that reproduces a run's findings.
func (p Project) ReproduceWorkflow(gatekeeper string) ([]byte, error) {
	return p.render(gatekeeper, infra.BuildWorkflow, infra.ReproduceWorkflow)
}

// render writes the last of some templates, which may use the blocks of those before it.
func (p Project) render(gatekeeper string, templates ...string) ([]byte, error) {
	if err := CheckAddress(gatekeeper); err != nil {
		return nil, err
	}
	form := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{"quote": strconv.Quote})
	for _, text := range templates {
		if _, err := form.Parse(text); err != nil {
			return nil, err
		}
	}
	var text bytes.Buffer
	err := form.Execute(&text, struct {
		Project
		Gatekeeper string
	}{p, gatekeeper})
	return text.Bytes(), err
}

// folder reads a repository's files, treating an unreadable file as empty.
type folder struct{ fs.FS }

func (f folder) has(patterns ...string) bool { return f.first(patterns...) != "" }

func (f folder) first(patterns ...string) string {
	for _, pattern := range patterns {
		if found, _ := fs.Glob(f.FS, pattern); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

func (f folder) text(name string) string {
	data, _ := fs.ReadFile(f.FS, name)
	return strings.TrimPrefix(string(data), "\ufeff")
}
