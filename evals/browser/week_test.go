package browser

import (
	"fmt"
	"io"
	"time"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/wire"
)

const shop = "example.test/acme/shop"

// week stores invented records in an owner's home, as a busy week would leave them.
type week struct {
	owner
	home *wire.LocalHome
	now  time.Time
}

func newWeek(o owner) week {
	home, err := wire.Local(o.t.Context(), o.process("", io.Discard, io.Discard).System)
	must(o.t, err)
	o.t.Cleanup(func() { home.Close() })
	w := week{o, home, time.Now()}
	const day = 24 * time.Hour
	w.put(&record.Repo{ID: shop, Name: "shop", Finished: w.now, Topics: []coverage.TopicDue{
		{Topic: "correctness", Every: 7 * day, Done: w.now, Read: 212, Files: 212},
		{Topic: "security", Every: 14 * day, Done: w.now.Add(-17 * day), Read: 90, Files: 140},
		{Topic: "drift", Done: w.now},
	}})
	return w
}

func (w week) put(records ...record.Record) {
	must(w.t, w.home.Env.DB.Update(w.t.Context(), func(tx *record.Tx) error { tx.Put(records...); return nil }))
}

func (w week) dashboard() string { return run[struct{ URL string }](w.owner, "", "link").URL }

func (w week) finding(severity finding.Severity, topic, title, path string) *record.Finding {
	return &record.Finding{State: finding.Waiting, Found: w.now, Finding: finding.Finding{
		ID: record.NewID(shop, title), Repo: shop, Topic: topic, Severity: severity, Title: title,
		Body:     "When the disk is full, `Save` reports success and the order is lost.",
		Fix:      "Return the error from `Close`.",
		Evidence: []finding.Evidence{{Path: path, Line: 42, Quote: "defer file.Close()\nreturn json.NewEncoder(file).Encode(order)"}},
	}}
}

// addMinor adds n findings of low severity.
func (w week) addMinor(n int) {
	for i := range n {
		page := []string{"billing", "coupons", "refunds", "shipping", "stock"}[i%5]
		f := w.finding(finding.Low, "drift", fmt.Sprintf("Step %d of the %s guide links to a deleted page", i+1, page), "docs/"+page+".md")
		f.Found = w.now.Add(time.Duration(i) * time.Second)
		w.put(f)
	}
}

func (w week) addGrave() {
	lost := w.finding(finding.High, "correctness", "A failed write is reported as a saved order", "store/orders.go")
	lost.Proof = finding.Proof{State: finding.Reproduced, Expected: "an error", Got: "nil", Path: "store/full_test.go", Test: "func TestFull(t *testing.T) {}", Output: "--- FAIL: TestFull"}
	w.put(lost, w.finding(finding.Medium, "security", "A coupon can be used twice by two requests at once", "checkout/coupon.go"))
}

// addBuilds adds a ready branch, a build at its cap, and the run that found what they fix.
func (w week) addBuilds() {
	diff, err := record.Add(w.t.Context(), w.home.Env.Blobs, "builds/ready/diff", []finding.FileDiff{{Path: "checkout/refund.go", Hunks: "@@ -18,5 +18,5 @@\n" +
		" func Refund(o Order) Cents {\n \ttotal := o.Total()\n-\treturn total - o.Shipping - o.Discount\n+\treturn max(total-o.Shipping-o.Discount, 0) // a coupon can exceed the total\n }\n"}})
	must(w.t, err)
	for state, title := range map[record.BuildState]string{record.BuildReady: "A refund can be negative", record.BuildCapped: "Stock is counted twice after a retry"} {
		f := w.finding(finding.High, "correctness", title, "checkout/refund.go")
		b := &record.Build{Finding: f.Finding, Plan: "Clamp the amount, and add a test.", Limits: record.Limits{Files: 10, Lines: 500, Turns: 20}}
		b.ID, b.Repo, b.State, b.Created, b.Spent, b.Settled = record.NewID(shop, "build", title), shop, state, w.now, money.Dollars(1.84), money.Dollars(1.84)
		b.Approval, b.Why = record.Approval{Most: 25 * money.Dollar, Writer: record.Model{Name: "compatible/script"}}, "It reached the cap of 20 turns."
		if state == record.BuildReady {
			b.Why, b.Summary, b.Change = "", "A refund is never below zero.", record.Change{Paths: []string{"checkout/refund.go"}, Commit: "4be1f07", Branch: "saturday/" + b.ID, Diff: diff}
			b.Tests = record.Tests{Before: record.TestRun{Status: "passed", Passed: 214}, After: record.TestRun{Status: "passed", Passed: 215}}
			for phase := range 6 {
				b.Audits = append(b.Audits, record.Audit{Phase: fmt.Sprint(phase), Angle: "Does it fix the defect?", Agreed: true, Reason: "The amount is clamped."})
			}
		}
		f.State, f.Build, f.Decision = finding.Accepted, b.ID, &record.Decision{Answer: finding.Yes, Route: finding.ToBuild, At: w.now}
		w.put(f, b)
	}
	refused := w.finding(finding.Low, "security", "The seed script builds SQL from a string", "scripts/seed.py")
	refused.State, refused.Decision = finding.Declined, &record.Decision{Answer: finding.No, Note: "It only runs on my machine.", At: w.now}
	told := briefing.Briefing{Repo: shop, Name: "shop", Status: briefing.Briefed, Topic: "correctness", At: w.now, Summary: "Orders can be lost when the disk is full.", Spent: 4 * money.Dollar,
		Findings: []finding.Judged{{Finding: refused.Finding, Verdict: finding.Rejected, Reason: "the owner said no to it: It only runs on my machine."}}}
	key, err := record.Add(w.t.Context(), w.home.Env.Blobs, "briefings", told)
	must(w.t, err)
	w.put(refused, &record.Ledger{Month: record.Month(w.now), Spent: money.Dollars(7.68)}, &record.Run{
		ID: record.RunID(shop, w.now), Repo: shop, Step: record.Ended, Started: w.now, Finished: w.now, Status: told.Status, Topic: told.Topic, Summary: told.Summary, Spent: told.Spent, Briefing: key,
	})
}

// addTrouble adds an email that cannot be sent, and a finding whose build failed.
func (w week) addTrouble() {
	stuck := record.NewEffect(record.SendMail, shop, "briefing", w.now)
	stuck.Due, stuck.Tries, stuck.Error = w.now.Add(time.Hour), 3, "the sender's domain is not verified"
	f := w.finding(finding.High, "correctness", "Tax is rounded on each line", "checkout/tax.go")
	b := &record.Build{Finding: f.Finding, Approval: record.Approval{Most: 25 * money.Dollar, Writer: record.Model{Name: "compatible/script"}}}
	b.ID, b.Repo, b.State, b.Created, b.Why = record.NewID(shop, "failed"), shop, record.BuildFailed, w.now, "It stopped: a test fails with the change."
	b.Tests = record.Tests{Before: record.TestRun{Status: "passed", Passed: 214}, After: record.TestRun{Status: "failed", Passed: 213, Failed: 1}, Red: []string{"TestRefundTotals"}}
	f.Build, f.Outcome = b.ID, fix.Status(b)
	w.put(stuck, f, b)
}
