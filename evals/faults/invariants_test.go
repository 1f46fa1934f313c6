package faults

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/stage/decide"
)

// audit holds the records against what the stand-ins saw. Each breach starts with the word for its invariant.
type audit struct {
	*world
	breaches []string
}

func (w *world) audit() []string {
	a := &audit{world: w}
	for _, what := range w.pending() {
		a.require(false, "pending: %s", what)
	}
	a.runs()
	a.emails()
	a.money()
	if w.owner != nil {
		for _, d := range defects() {
			a.decision(d)
		}
		a.merges()
	}
	return a.breaches
}

func (a *audit) require(holds bool, format string, args ...any) {
	if !holds {
		a.breaches = append(a.breaches, fmt.Sprintf(format, args...))
	}
}

func count[T any](items []T, is func(T) bool) (n int) {
	for _, item := range items {
		if is(item) {
			n++
		}
	}
	return n
}

// pending lists all that has not come to rest.
func (w *world) pending() (left []string) {
	for _, e := range w.underway() {
		left = append(left, "execution "+e.name)
	}
	for _, e := range all[record.Effect](w) {
		left = append(left, fmt.Sprintf("effect %s: %s", e.Kind, e.Error))
	}
	if w.jobs < len(w.hub.dispatches()) || (w.owner != nil && w.owner.due(w)) {
		left = append(left, "a job or an answer")
	}
	if len(left) > 0 {
		return left
	}
	if n := count(all[record.Repo](w), func(r *record.Repo) bool { return r.Active == "" && !r.Finished.IsZero() }); n < len(w.fleet) {
		left = append(left, fmt.Sprintf("the runs of %d repositories", len(w.fleet)-n))
	}
	for _, seat := range must(w.db().Slots(w.t.Context())).Taken {
		left = append(left, "the seat of "+seat.Run)
	}
	return left
}

// runs checks that each repository had one run, and that one which missed a defect says that it is incomplete.
func (a *audit) runs() {
	runs, findings := all[record.Run](a.world), all[record.Finding](a.world)
	a.require(len(runs) <= len(a.fleet), "doubled: %d runs", len(runs))
	for _, run := range runs {
		found := count(findings, func(f *record.Finding) bool { return f.Repo == run.Repo })
		a.require(found <= len(defects()), "doubled: %d findings", found)
		a.require(run.Status == briefing.Incomplete || (run.Status == briefing.Briefed && found == len(defects())),
			"quiet: a run with %d of %d findings is %q", found, len(defects()), run.Status)
	}
}

func (a *audit) emails() {
	sent, copies := a.resend.Sent(), map[string]int{}
	for _, m := range sent {
		copies[m.Subject]++
		// A Yes may be handed back again, so those are counted against the answers.
		a.require(copies[m.Subject] == 1 || isHandBack(m), "doubled: the email %q", m.Subject)
	}
	briefings := count(sent, isBriefing)
	a.require(briefings <= len(a.fleet), "doubled: %d briefings", briefings)
	a.require(briefings >= len(a.fleet), "untold: %d of %d runs were briefed", briefings, len(a.fleet))
}

// money goes by what the provider billed, which a process that died never heard of.
func (a *audit) money() {
	var recorded, billed money.Amount
	check := func(id string, spent, limit money.Amount) {
		a.require(a.billed[id] <= limit, "cap: %s was billed %s, over its cap of %s", id, a.billed[id], limit)
		a.require(a.billed[id] <= spent, "ledger: %s was billed %s, and shows %s", id, a.billed[id], spent)
		recorded += spent
	}
	for _, run := range all[record.Run](a.world) {
		check(run.ID, run.Spent, a.caps.Scout)
	}
	for _, b := range all[record.Build](a.world) {
		limit := a.caps.Build
		if a.owner.extended {
			limit *= 2
		}
		check(b.ID, b.Spent, limit)
		a.require(!b.State.Underway(), "pending: a build is %s", b.State)
	}
	for _, amount := range a.billed {
		billed += amount
	}
	ledger := must(a.db().Ledger(a.t.Context(), record.Month(slot())))
	a.require(billed <= a.caps.Month, "cap: the month was billed %s, over its cap of %s", billed, a.caps.Month)
	a.require(ledger.Spent == recorded && ledger.Spent >= billed, "ledger: it shows %s, the records %s and the bill %s", ledger.Spent, recorded, billed)
	a.require(len(ledger.Held) == 0, "pending: the ledger holds %v", ledger.Held)
}

// decision checks that a stored finding reached the owner, and that all their answer asked for happened once.
func (a *audit) decision(d defect) {
	f := a.finding(d)
	if f == nil {
		return
	}
	if _, answered := a.owner.promised[d.Title]; !answered {
		a.require(false, "untold: %q is stored, and no briefing named it", d.Title)
		return
	}
	builds := slices.DeleteFunc(all[record.Build](a.world), func(b *record.Build) bool { return b.Finding.ID != f.ID })
	issues := count(a.hub.issues(), func(body string) bool { return strings.HasPrefix(body, decide.Marker(f.ID)) })
	a.require(len(builds) <= d.builds && issues <= d.issues, "doubled: %q has %d builds and %d issues", d.Title, len(builds), issues)
	a.require(len(builds) >= d.builds && issues >= d.issues, "lost: %q has %d builds and %d issues", d.Title, len(builds), issues)
	a.require(f.Answers == 1+a.handedBack(d), "doubled: %q took %d answers, and was handed back %d times", d.Title, f.Answers, a.handedBack(d))
	if len(builds) == 0 {
		a.require(f.Decision != nil && f.Decision.Answer == d.answer, "lost: %q was answered %s, and is %s", d.Title, d.answer, f.State)
	}
	if d.answer == finding.Yes {
		endings := count(a.resend.Sent(), func(m mailtest.Email) bool {
			return !isBriefing(m) && strings.Contains(m.Subject, d.Title) && !strings.HasPrefix(m.Subject, fix.Heading(record.BuildCapped))
		})
		a.require(endings >= f.Answers, "untold: how the Yes to %q ended", d.Title)
		a.require(endings <= f.Answers, "doubled: the Yes to %q ended %d times", d.Title, endings)
	}
}

// merges checks that one job built the fix, and that the records and the emails agree with the code host.
func (a *audit) merges() {
	built, pulls, allowed := defects()[0], a.hub.pulls(), 1
	if a.owner.extended {
		allowed++
	}
	a.require(a.builders <= allowed && len(pulls) <= 1, "doubled: %d jobs built, and %d pull requests were opened", a.builders, len(pulls))
	merged := slices.ContainsFunc(pulls, func(p codehost.PullRequest) bool { return p.Merged })
	if f := a.finding(built); f != nil {
		a.require(f.State == finding.Shipped || f.State == finding.Waiting, "lost: the fix ended as %s", f.State)
		a.require(merged == (f.State == finding.Shipped), "untold: merged is %t, and the finding is %s", merged, f.State)
	}
	a.require(!slices.ContainsFunc(pulls, func(p codehost.PullRequest) bool { return p.Open }), "pending: a pull request is open, and nobody was asked to merge it")
	a.require(merged || !a.told(fix.Heading(record.BuildMerged)), "untold: an email says that it merged, and it did not")
	if promise := a.owner.promised[built.Title].Promise; merged && !a.owner.merged {
		a.require(strings.Contains(promise, "merges it if"), "promise: Saturday merged after saying %q", promise)
	}
}

// ending says how far the story got.
func (w *world) ending() string {
	if builds := all[record.Build](w); len(builds) > 0 && w.owner.merged {
		return "merged by the owner"
	} else if len(builds) > 0 {
		return "build " + string(builds[0].State)
	}
	return "run incomplete"
}
