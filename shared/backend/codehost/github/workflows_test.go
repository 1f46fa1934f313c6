package github_test

import (
	"testing"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
)

const buildWorkflow = `name: Build
on:
  workflow_dispatch:
    inputs:
      id:
        required: true
      dry: {type: boolean, default: false}
jobs: {}
`

func TestDispatch(t *testing.T) {
	r := newRig(t, files{".github/workflows/build.yml": buildWorkflow, ".github/workflows/bare.yml": "on:\n  workflow_dispatch:\njobs: {}\n"})
	client := r.as(t, codehost.Approve)
	finish := make(chan string, 1)
	r.repo.OnDispatch(func(codehosttest.Dispatch) string { return <-finish })
	id := must(client.Dispatch(t.Context(), r.repo.ID, "build.yml", files{"id": "b1"})).ok(t)
	equal(t, r.repo.Dispatches(), []codehosttest.Dispatch{{Workflow: "build.yml", Ref: "main", Commit: r.repo.Head(""), Inputs: files{"id": "b1"}, Run: id}})

	during := must(client.Run(t.Context(), r.repo.ID, id))
	finish <- "timed_out"
	r.hub.Wait()
	run := during.ok(t)
	equal(t, run, codehost.Run{ID: id, Attempt: 1, State: codehost.Pending, URL: run.URL})
	equal(t, must(client.Run(t.Context(), r.repo.ID, id)).ok(t), codehost.Run{ID: id, Attempt: 1, Done: true, State: codehost.Failed, Conclusion: "timed_out", URL: run.URL})
	must(client.Run(t.Context(), r.repo.ID, 1)).is(t, codehost.ErrNotFound)

	r.repo.OnDispatch(nil)
	r.hub.Configure(func(c *codehosttest.Config) { c.NoRunID = true })
	equal(t, must(client.Dispatch(t.Context(), r.repo.ID, "bare.yml", nil)).ok(t), 0)
	equal(t, len(r.repo.Dispatches()), 2)
}

func TestRefusedDispatch(t *testing.T) {
	r := newRig(t, readme())
	workflow := files{".github/workflows/build.yml": buildWorkflow}
	dispatch := func(inputs files) result[int64] { return must(r.Dispatch(t.Context(), r.repo.ID, "build.yml", inputs)) }
	r.repo.Push("side", codehosttest.Change{Write: workflow})
	equal(t, must(r.HasWorkflow(t.Context(), r.repo.ID, "build.yml")).ok(t), false)
	equal(t, dispatch(files{"id": "b1"}).fails(t, "saturday init --github").Final, true)

	r.repo.Commit(workflow)
	equal(t, must(r.HasWorkflow(t.Context(), r.repo.ID, "build.yml")).ok(t), true)
	dispatch(files{"id": "b1", "title": "x"}).fails(t, "Unexpected inputs", "Actions policy")
	dispatch(nil).fails(t, "Required input")
	equal(t, len(r.repo.Dispatches()), 0)

	r.hub.Fail(codehosttest.Fault{Method: "POST", Status: 504, After: true})
	equal(t, dispatch(files{"id": "b1"}).fails(t).Unknown, true)
	equal(t, len(r.repo.Dispatches()), 1)
}
