package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/app/ciworkflow"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/wire"
)

// githubInitResult is what init --github did.
type githubInitResult struct {
	initResult
	// Added is what was appended to the configuration.
	Added string             `json:"added,omitempty"`
	Found ciworkflow.Project `json:"found"`

	elsewhere []string // the workflows that were kept, and name another gatekeeper
}

func (p *program) gatekeeperAddress(command *cobra.Command) (string, error) {
	where, err := p.chosenStack(command)
	if err != nil {
		return "", err
	}
	if where.Name == "" {
		return "", usagef("these workflows need a stack, and none is set up here; run saturday setup, or give --stack NAME or --gatekeeper URL")
	}
	home, err := wire.OnStack(command.Context(), p.System, where)
	if err != nil {
		return "", fmt.Errorf("%w\nNothing was written. To do without the stack, give --gatekeeper URL", err)
	}
	p.announceHome(home.Target)
	return home.Outputs.Gatekeeper, nil
}

func (p *program) runInitGitHub(files initResult, address string) error {
	done := githubInitResult{initResult: files, Found: ciworkflow.Detect(files.root.FS())}
	text, err := done.Found.Workflow(address)
	if err != nil {
		return usageError{err}
	}
	search, err := done.Found.EvolveWorkflow(address)
	if err != nil {
		return err
	}
	reproduce, err := done.Found.ReproduceWorkflow(address)
	if err != nil {
		return err
	}
	if err := done.configure(); err != nil {
		return err
	}
	err = errors.Join(done.createWorkflow(fix.Workflow, text, address), done.createWorkflow(learn.Workflow, search, address),
		done.createWorkflow(prove.Workflow, reproduce, address))
	if err != nil {
		return err
	}
	if p.json {
		return emit(p, done)
	}
	p.printGitHubInit(done)
	return nil
}

func (done *githubInitResult) createWorkflow(name string, text []byte, address string) error {
	file := path.Join(ciworkflow.Dir, name)
	if err := done.create(file, text); err != nil {
		return err
	}
	kept, err := done.root.ReadFile(file)
	if !bytes.Contains(kept, []byte(address)) {
		done.elsewhere = append(done.elsewhere, file)
	}
	return err
}

// configure appends the detected linter and checks to the configuration, creating the starter file if there is none.
func (done *githubInitResult) configure() error {
	starter, err := fs.ReadFile(repoconfig.Starter(), path.Base(repoconfig.File))
	if err != nil {
		return err
	}
	if err := done.create(repoconfig.File, starter); err != nil {
		return err
	}
	existing, err := done.root.ReadFile(repoconfig.File)
	if err != nil {
		return err
	}
	if done.Added, err = done.Found.Additions(existing); done.Added == "" {
		return err
	}
	file, err := done.root.OpenFile(repoconfig.File, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	done.Kept = done.Kept[:0]
	_, err = file.WriteString(done.Added)
	return errors.Join(err, file.Close())
}

func (p *program) printGitHubInit(done githubInitResult) {
	p.printFiles(done.initResult)
	for _, file := range done.elsewhere {
		p.say("%s points at a different gatekeeper URL. Delete it, and run this again.", file)
	}
	if done.Added != "" {
		p.say("Added to %s:\n%s", repoconfig.File, strings.ReplaceAll(done.Added, "\r", ""))
	}
	for _, toolchain := range done.Found.Toolchains {
		p.say("Found %s: %s", toolchain.Language, strings.Join(toolchain.Install, "; "))
	}
	if done.Found.Lint == "" {
		p.say("Found no linter. To give builds one, set lint in %s and install it in the workflow.", repoconfig.File)
	}
	for _, why := range done.Found.Unsure {
		p.say("Not counted as a check: %s.", escape.Line(why))
	}
	if len(done.Found.Checks) == 0 {
		p.say("Found no CI check that every pull request gets. Saturday merges nothing until you list one under checks in %s.", repoconfig.File)
	}
	p.say("With %s, each run may run your tests in GitHub Actions, to prove its findings. Delete it to do without.", prove.Workflow)
	p.say("Push these to the default branch, then test the workflow with: saturday doctor --dispatch OWNER/NAME")
}
