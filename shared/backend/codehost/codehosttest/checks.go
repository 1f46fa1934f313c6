package codehosttest

import "slices"

// actionsApp is the App that GitHub Actions reports as.
const actionsApp = 15368

// job is a check run.
type job struct {
	ID     int64  `json:"id"`
	Name   string `json:"name"`
	Commit string `json:"head_sha"`
	URL    string `json:"html_url"`
	Suite  byID   `json:"check_suite"`
	App    byID   `json:"app"`
	progress
}

type status struct {
	Name   string `json:"context"`
	State  string `json:"state"`
	commit string
}

// Check adds a check run to a commit, in the workflow "CI". The word is a status or a conclusion, such as
// "in_progress" or "success". The same name again is a re-run.
func (r *Repo) Check(commit, name, word string) { r.CheckIn(commit, "CI", name, word) }

// CheckIn is Check in another workflow.
func (r *Repo) CheckIn(commit, workflow, name, word string) {
	defer r.hub.lock()()
	runs := where(r.runs, func(one *run) bool { return one.Commit == commit && one.Name == workflow })
	if len(runs) == 0 {
		runs = append(runs, r.newRun(commit, workflow, "pull_request", word))
	}
	parent := runs[len(runs)-1]
	parent.progress = progressOf(word)
	r.jobs = append(r.jobs, job{r.hub.nextID(), name, commit, parent.URL, byID{parent.Suite}, byID{actionsApp}, progressOf(word)})
}

// Status sets a commit status: "pending", "success", "failure" or "error".
func (r *Repo) Status(commit, name, state string) {
	defer r.hub.lock()()
	others := where(r.statuses, func(s status) bool { return s.commit != commit || s.Name != name })
	r.statuses = append(others, status{name, state, commit})
}

// listCheckRuns gives earlier attempts too, as GitHub does for those in another suite.
func (r *Repo) listCheckRuns(c call) reply {
	jobs := where(reversed(r.jobs), func(j job) bool { return j.Commit == c.PathValue("id") })
	return found(struct {
		Total int   `json:"total_count"`
		Jobs  []job `json:"check_runs"`
	}{len(jobs), page(c, jobs)})
}

func (r *Repo) getStatus(c call) reply {
	statuses := where(r.statuses, func(s status) bool { return s.commit == c.PathValue("id") })
	has := func(state string) bool {
		return slices.ContainsFunc(statuses, func(s status) bool { return s.State == state })
	}
	combined := "success"
	if has("failure") || has("error") {
		combined = "failure"
	} else if has("pending") || len(statuses) == 0 {
		combined = "pending"
	}
	return found(struct {
		State    string   `json:"state"`
		Statuses []status `json:"statuses"`
	}{combined, page(c, statuses)})
}
