package codehosttest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"go.yaml.in/yaml/v4"
)

// Dispatch is a workflow that was started.
type Dispatch struct {
	Workflow    string // its file's name
	Ref, Commit string // the branch, and its tip at the time
	Inputs      map[string]string
	Run         int64
}

// progress is the status of a workflow run or a check run.
type progress struct {
	Status     string `json:"status"`
	Conclusion string `json:"conclusion,omitempty"`
}

// progressOf reads a status or a conclusion, as GitHub names them.
func progressOf(word string) progress {
	if slices.Contains([]string{"queued", "in_progress", "waiting", "requested", "pending"}, word) {
		return progress{Status: word}
	}
	return progress{"completed", word}
}

type run struct {
	ID       int64        `json:"id"`
	Name     string       `json:"name"`
	Workflow int64        `json:"workflow_id"`
	Suite    int64        `json:"check_suite_id"`
	Event    string       `json:"event"`
	Commit   string       `json:"head_sha"`
	Attempt  int          `json:"run_attempt"`
	URL      string       `json:"html_url"`
	Created  time.Time    `json:"created_at"`
	Repo     embeddedRepo `json:"repository"`
	progress
}

func (r *Repo) newRun(commit, workflow, event, word string) *run {
	made := &run{ID: r.hub.nextID(), Name: workflow, Workflow: r.hub.nextID(), Suite: r.hub.nextID(), Event: event, Commit: commit,
		Attempt: 1, Repo: embeddedRepo{ID: r.Number}, Created: r.hub.now(), progress: progressOf(word)}
	made.URL = fmt.Sprintf("https://%s/actions/runs/%d", r.ID, made.ID)
	if i := slices.IndexFunc(r.runs, func(other *run) bool { return other.Name == workflow }); i >= 0 {
		made.Workflow = r.runs[i].Workflow
	}
	r.runs = append(r.runs, made)
	return made
}

// AddRun adds a workflow run that has no jobs, and returns its id. The word is a status or a conclusion:
// "action_required" makes a run that is held for approval.
func (r *Repo) AddRun(commit, workflow, word string) int64 {
	defer r.hub.lock()()
	return r.newRun(commit, workflow, "pull_request", word).ID
}

// SetRun gives a run a new status or a conclusion, such as "in_progress" or "timed_out".
func (r *Repo) SetRun(id int64, word string) {
	defer r.hub.lock()()
	if existing := r.run(id); existing != nil {
		existing.progress = progressOf(word)
	} else {
		r.check(fmt.Errorf("there is no run %d", id))
	}
}

func (r *Repo) run(id int64) *run {
	if i := slices.IndexFunc(r.runs, func(one *run) bool { return one.ID == id }); i >= 0 {
		return r.runs[i]
	}
	return nil
}

// Dispatches returns the workflows that were started, oldest first.
func (r *Repo) Dispatches() []Dispatch {
	defer r.hub.lock()()
	return slices.Clone(r.dispatches)
}

// OnDispatch runs job for each later dispatch, on a goroutine of its own. What it returns, such as "success",
// is the run's conclusion. With no job, a run stays queued.
func (r *Repo) OnDispatch(job func(Dispatch) (conclusion string)) {
	defer r.hub.lock()()
	r.onDispatch = job
}

// Wait returns when the jobs that were dispatched so far have ended.
func (s *Server) Wait() { s.jobs.Wait() }

func (r *Repo) dispatch(c call) reply {
	d, ok := decode[Dispatch](c)
	d.Workflow, d.Commit = c.PathValue("file"), r.tip(d.Ref)
	text, exists := r.file(r.settings.DefaultBranch, workflowFolder+d.Workflow)
	switch {
	case !ok:
		return malformed()
	case !exists:
		return notFound()
	case d.Commit == "":
		return invalid("No ref found for: " + d.Ref)
	}
	if objection := checkInputs(text, d.Inputs); objection != "" {
		return invalid(objection)
	}
	started := r.newRun(d.Commit, d.Workflow, "workflow_dispatch", "queued")
	d.Run = started.ID
	r.dispatches = append(r.dispatches, d)
	if job := r.onDispatch; job != nil {
		started.Status = "in_progress"
		r.hub.jobs.Go(func() { r.SetRun(d.Run, job(d)) })
	}
	if r.hub.config.NoRunID {
		return reply{status: http.StatusNoContent}
	}
	return found(struct {
		Run int64  `json:"workflow_run_id"`
		URL string `json:"html_url"`
	}{d.Run, started.URL})
}

// checkInputs returns GitHub's objection to a dispatch, or "". It reads "on" only in its form as a mapping.
func checkInputs(workflow string, inputs map[string]string) string {
	type input struct {
		Required bool
		Default  *string
	}
	var file struct {
		On map[string]yaml.Node `yaml:"on"`
	}
	var trigger struct{ Inputs map[string]input }
	err := yaml.Unmarshal([]byte(workflow), &file)
	declared, dispatchable := file.On["workflow_dispatch"]
	if err != nil || !dispatchable || declared.Decode(&trigger) != nil {
		return "Workflow does not have 'workflow_dispatch' trigger"
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if _, known := trigger.Inputs[name]; !known {
			return fmt.Sprintf("Unexpected inputs provided: [%q]", name)
		}
		size += len(name) + len(inputs[name])
	}
	for name, in := range trigger.Inputs {
		if in.Required && in.Default == nil && inputs[name] == "" {
			return "Required input '" + name + "' not provided"
		}
	}
	if len(inputs) > 25 || size > 65_535 {
		return "inputs are too large."
	}
	return ""
}

func (r *Repo) getRun(c call) reply {
	if existing := r.run(c.number("id")); existing != nil {
		return found(existing)
	}
	return notFound()
}

func (r *Repo) listRuns(c call) reply {
	runs := where(reversed(r.runs), func(one *run) bool {
		return slices.Contains([]string{"", one.Commit}, c.query("head_sha")) &&
			slices.Contains([]string{"", one.Status, one.Conclusion}, c.query("status"))
	})
	return found(struct {
		Total int    `json:"total_count"`
		Runs  []*run `json:"workflow_runs"`
	}{len(runs), page(c, runs)})
}
