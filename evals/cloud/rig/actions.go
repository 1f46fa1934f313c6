package rig

import (
	"encoding/json"
	"maps"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"go.yaml.in/yaml/v4"

	"github.com/saturday/saturday/evals/cloud/iam"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
	"github.com/saturday/saturday/shared/safety/jobidentity/jobidentitytest"
	"github.com/saturday/saturday/shared/testenv"
)

// EnableActions starts an OIDC issuer, and gives the gatekeeper an address that a job can reach. Call it before Watch.
func (w *World) EnableActions() {
	w.t.Helper()
	api := httptest.NewServer(w.API())
	w.t.Cleanup(api.Close)
	w.issuer = jobidentitytest.Serve(w.t)
	w.Outputs.Gatekeeper = strings.Replace(w.Outputs.Gatekeeper, w.Outputs.URL, api.URL, 1)
	text, err := json.Marshal(w.Outputs)
	must(w.t, err)
	_, err = ssm.NewFromConfig(w.AWS).PutParameter(w.t.Context(), &ssm.PutParameterInput{Name: new(w.Name.Outputs()), Value: new(string(text)), Overwrite: new(true)})
	must(w.t, err)
}

func (w *World) issuerSetting() string {
	if w.issuer == nil {
		return ""
	}
	return ", oidc_issuer: " + w.issuer.URL
}

func (w *World) program() string { return filepath.Join(w.rig.binaries, "Gatekeeper", "saturday") }

// Saturday runs the real program in a folder, as the stack's owner.
func (w *World) Saturday(dir string, args ...string) (output string, err error) {
	return w.command(dir, map[string]string{
		"AWS_REGION": iam.Region, "AWS_ACCESS_KEY_ID": testenv.AWSKey, "AWS_SECRET_ACCESS_KEY": "testing", "AWS_ENDPOINT_URL": w.Endpoint,
	}, w.program(), append(args, "--stack", string(w.Name))...)
}

// Clone checks out a repository's default branch.
func (w *World) Clone(repo *codehosttest.Repo) (dir string) {
	dir = w.t.TempDir()
	if output, err := w.command(dir, nil, "git", "clone", "--quiet", repo.Dir, "."); err != nil {
		w.t.Error(output)
	}
	return dir
}

// RunJob runs the steps of a dispatched workflow that have an id, as its file has them; the rest would install
// software. Without fetch, the job is given its program and saves the download. It sets the run's conclusion.
func (w *World) RunJob(repo *codehosttest.Repo, d codehosttest.Dispatch, fetch bool) (log string, err error) {
	type definition struct {
		Env   map[string]string
		Steps []struct {
			ID, Run string
			Env     map[string]string
		}
	}
	var file struct{ Jobs map[string]definition }
	text, _ := repo.File(d.Commit, ".github/workflows/"+d.Workflow)
	w.check(yaml.Unmarshal([]byte(text), &file))
	job, dir := slices.Collect(maps.Values(file.Jobs))[0], w.Clone(repo)
	env := w.issuer.Env(jobidentitytest.Dispatched(repo.Name, repo.Number, d.Workflow, d.Run))
	maps.Copy(env, job.Env)
	if env["RUNNER_TEMP"] = w.t.TempDir(); !fetch {
		w.check(os.Symlink(w.program(), filepath.Join(env["RUNNER_TEMP"], "saturday")))
	}
	for _, step := range job.Steps {
		if step.ID == "" || (step.ID == "fetch" && !fetch) {
			continue
		}
		for name, value := range step.Env {
			env[name] = strings.ReplaceAll(value, "${{ inputs.id }}", d.Inputs["id"])
		}
		output, err := w.command(dir, env, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		if log += output; err != nil {
			repo.SetRun(d.Run, "failure")
			return log, err
		}
	}
	repo.SetRun(d.Run, "success")
	return log, nil
}

func (w *World) command(dir string, env map[string]string, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.t.TempDir(), "AWS_EC2_METADATA_DISABLED=true",
		"HTTPS_PROXY=" + w.Endpoint, // a request for anything but loopback fails the test
	}
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	output, err := command.CombinedOutput()
	return string(output), err
}

// Publish fires the gatekeeper's sweep, and then the sweeper, which sends what that has to tell.
func (s *Stack) Publish() {
	s.t.Helper()
	s.fireAndSettle("Gatekeeper", s.Slot)
	s.Sweep()
}
