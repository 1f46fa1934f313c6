package faults

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/money"
)

// keyless sends with no idempotency key to speak of.
type keyless struct{ mail.Sender }

func (k keyless) Send(ctx context.Context, _ string, m mail.Message) (string, error) {
	return k.Sender.Send(ctx, rand.Text(), m)
}

// blind never finds an issue that it opened.
type blind struct{ codeHost }

func (blind) FindIssue(context.Context, string, string, time.Time) (string, error) { return "", nil }

// boastful says that it merged, and does not.
type boastful struct{ codeHost }

func (boastful) Merge(context.Context, string, codehost.Merge) (codehost.MergeResult, error) {
	return codehost.MergeResult{Outcome: codehost.Merged}, nil
}

// torn leaves some writes out of each commit.
type torn struct {
	store.Backend
	drops func(store.Write) bool
}

func (t torn) Commit(ctx context.Context, all []store.Write) error {
	return t.Backend.Commit(ctx, slices.DeleteFunc(slices.Clone(all), t.drops))
}

func tear(drops func(store.Write) bool) func(*world) {
	return func(w *world) { w.backend = torn{w.backend, drops} }
}

func TestEachInvariantCanFail(t *testing.T) {
	calls := rehearse(t, onSQLite())
	lose := func(service, name string) faultPlan {
		return faultPlan{{slices.IndexFunc(calls, func(o op) bool { return o.service == service && o.name == name }), lost}}
	}
	for _, c := range []struct {
		name     string
		sabotage func(*world)
		faults   faultPlan
		want     string
	}{
		{"no idempotency key", func(w *world) { w.sender = keyless{w.sender} }, lose("mail", "send"), "doubled: the email"},
		{"no look-up", func(w *world) { w.host = blind{w.host} }, lose("github", "OpenIssue"), "doubled: \"Workflow"},
		{"a merge that never was", func(w *world) { w.host = boastful{w.host} }, nil, "untold: an email says"},
		{"an effect apart from its decision", tear(func(w store.Write) bool { return strings.HasPrefix(w.Key, "accept") }), nil, "lost:"},
		{"an outcome that is not kept", tear(func(w store.Write) bool { return strings.HasPrefix(w.Key, "outcome") }), nil, "untold: how the Yes"},
		{"a hold that is never settled", tear(func(w store.Write) bool { return w.Partition == "ledger" && w.Version > 0 }), nil, "pending: the ledger"},
		{"a bill above the usage", func(w *world) { w.surcharge = 10 * money.Cent }, nil, "cap:"},
		{"spend that is not recorded", func(w *world) { w.surcharge = money.Cent }, nil, "ledger:"},
		{"claims that vanish", func(w *world) { w.cast = cast(researcher()) }, nil, "quiet:"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, onSQLite(), c.faults)
			c.sabotage(w)
			w.play()
			if breaches := w.audit(); !slices.ContainsFunc(breaches, func(b string) bool { return strings.HasPrefix(b, c.want) }) {
				t.Errorf("no breach starts with %q: %q", c.want, breaches)
			}
		})
	}
}
