package github_test

import (
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/codehost/codehosttest"
)

func mergeOf(pull codehost.PullRequest) codehost.Merge {
	return codehost.Merge{Number: pull.Number, Head: pull.Head, Base: pull.Base, Title: "Our title", Message: "Our message."}
}

func TestMergeHappensOnce(t *testing.T) {
	for name, fault := range map[string]codehosttest.Fault{
		"plainly":            {},
		"answer lost":        {Status: codehosttest.Drop, After: true},
		"request lost":       {Status: 502},
		"another was sooner": {Status: 405, After: true},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, readme())
			client, merge := r.as(t, codehost.Publish), mergeOf(r.proposeFix(t))
			merge.BaseCommit = r.repo.Commit(files{"other.txt": "kept"})
			fault.Method = "PUT"
			r.hub.Fail(fault)
			merged := must(client.Merge(t.Context(), r.repo.ID, merge))
			if fault.Status == codehosttest.Drop || fault.Status == 502 {
				equal(t, merged.fails(t).Unknown, true)
				merged = must(client.Merge(t.Context(), r.repo.ID, merge))
			}
			equal(t, merged.ok(t), codehost.MergeResult{Outcome: codehost.Merged, Commit: r.repo.Head("")})
			equal(t, r.repo.Git("log", "-1", "--format=%P %B", "main"), merge.BaseCommit+" Our title\n\nOur message.")
			equal(t, r.repo.Git("show", "main:README.md", "main:other.txt"), "# Fixed\nkept")
		})
	}
}

func TestRefusedMergeChangesNothing(t *testing.T) {
	push := func(r *rig) { r.repo.Push("fix", codehosttest.Change{Write: files{"late": "late"}}) }
	for name, c := range map[string]struct {
		want    codehost.MergeOutcome
		pinBase bool
		event   func(*rig)
	}{
		"a push after the check":   {codehost.HeadMoved, false, push},
		"a push in the last blink": {codehost.HeadMoved, false, func(r *rig) { r.hub.Fail(codehosttest.Fault{Method: "PUT", First: func() { push(r) }}) }},
		"merged with more on top":  {codehost.HeadMoved, false, func(r *rig) { push(r); r.repo.Merge(1) }},
		"retargeted":               {codehost.BaseMoved, false, func(r *rig) { r.repo.Push("live", codehosttest.Change{}); r.repo.Retarget(1, "live") }},
		"the base moved":           {codehost.BaseMoved, true, func(r *rig) { r.repo.Commit(files{"a": "a"}) }},
		"a conflict":               {codehost.NotMergeable, false, func(r *rig) { r.repo.Commit(files{"README.md": "# Clash\n"}) }},
		"closed":                   {codehost.NotMergeable, false, func(r *rig) { r.repo.Close(1) }},
		"a merge queue": {codehost.NotMergeable, false, func(r *rig) {
			r.repo.Configure(func(s *codehosttest.Settings) { s.MergeRefusal = "Changes must be made through the merge queue" })
		}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, readme())
			merge := mergeOf(r.proposeFix(t))
			if c.pinBase {
				merge.BaseCommit = r.repo.Head("")
			}
			c.event(r)
			before := r.repo.Head("")
			got := must(r.Merge(t.Context(), r.repo.ID, merge)).ok(t)
			if got.Outcome != c.want || got.Reason == "" || got.Commit != "" || r.repo.Head("") != before {
				t.Errorf("got %+v, want %s and main as it was", got, c.want)
			}
		})
	}
}

func TestMergeMustBePinned(t *testing.T) {
	r := newRig(t, nil)
	must(r.Merge(t.Context(), r.repo.ID, codehost.Merge{Number: 1, Base: "main", Title: "Title"})).fails(t, "the commit that was checked")
	equal(t, len(r.hub.Requests()), 0)
}

func TestReverted(t *testing.T) {
	r := newRig(t, readme())
	number := r.proposeFix(t).Number
	reverted := func() result[codehost.Commit] { return must(r.Reverted(t.Context(), r.repo.ID, number)) }
	reverted().is(t, codehost.ErrNotFound)
	merge := r.repo.Merge(number)
	r.pass(24 * time.Hour)
	r.repo.Revert(r.repo.Push("", codehosttest.Change{Message: "Revert\n\nReverts acme/shop#12", Write: files{"a": "a"}}))
	reverted().is(t, codehost.ErrNotFound)

	revert := r.repo.Revert(merge)
	equal(t, r.repo.Git("show", "main:README.md"), "# Shop")
	for range 3 {
		r.repo.Push("", codehosttest.Change{})
	}
	equal(t, reverted().ok(t).ID, revert)
	r.repo.Revert(revert)
	reverted().is(t, codehost.ErrNotFound)
	byButton := r.repo.Push("", codehosttest.Change{Message: "Revert the fix (#2)\n\nReverts acme/shop#1"})
	equal(t, reverted().ok(t).ID, byButton)
}
