package faults

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/cryptotest"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	shopID = "github.com/acme/shop"
	week   = 7 * 24 * time.Hour
	seats  = 4
)

func slot() time.Time { return time.Date(2027, 1, 2, 6, 0, 0, 0, time.UTC) }

// world is all that outlives a process. Only one process runs at a time, so a schedule always plays out the same way.
type world struct {
	t        *testing.T
	now      time.Time
	injector injector

	backend store.Backend
	blobs   blob.Store
	board   switches.Board
	hub     hub
	host    codeHost // the hub, unless a test puts something in between
	resend  *mailtest.Resend
	sender  mail.Sender
	keys    signing.Keys

	fleet schedule.Fleet
	caps  repoconfig.Caps
	cast  map[string]modeltest.Script
	price model.Price
	// surcharge is billed for each reply, and left out of its usage.
	surcharge money.Amount

	executions []*execution
	// busiest is the most executions that were ever under way at once.
	busiest int
	// jobs counts the dispatches that have had their job, and builders the jobs that were given a fresh build.
	jobs, builders int
	// billed is what the model's provider charged, by run or build.
	billed map[string]money.Amount
	// owner is nil where nobody reads the email.
	owner *owner
}

// place is where a world keeps its records and its code.
type place struct {
	name  string
	store func(*testing.T) store.Backend
	hub   func(*world) hub
}

func newWorld(t *testing.T, at place, faults faultPlan) *world {
	cryptotest.SetGlobalRandom(t, 1) // ids follow from nonces, and the order of a sweep from ids
	w := &world{
		t: t, now: slot().Add(-time.Hour), injector: injector{schedule: faults, down: map[op]time.Time{}},
		backend: at.store(t), blobs: blob.Memory(), board: switches.Stored(store.Memory()), keys: signing.NewKeys(),
		fleet: schedule.Fleet{{Repo: shopID, Name: "acme/shop", Every: week}}, caps: repoconfig.DefaultCaps(),
		cast: cast(researcher(defects()...)), price: model.Price{Output: 10 * money.Dollar},
		billed: map[string]money.Amount{}, owner: newOwner(),
	}
	// A reply costs 16 cents, so these leave room for very few to be wasted.
	w.caps.Scout, w.caps.Build, w.caps.Month = 162*money.Cent, 170*money.Cent, 11*money.Dollar
	w.hub = at.hub(w)
	w.host, w.resend = w.hub, mailtest.New(mailtest.Options{Now: w.clock})
	w.sender = resend.New(&http.Client{Transport: inProcess{w.resend}}, "http://127.0.0.1", "key")
	if err := w.board.Set(t.Context(), switches.Merge, true); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *world) clock() time.Time { return w.now }

// db is the records as they truly are, past the injector.
func (w *world) db() *record.DB { return record.Open(w.backend) }

func all[T any, P interface {
	*T
	record.Record
}](w *world) []P {
	return must(record.List[T, P](w.t.Context(), w.db(), ""))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// inProcess answers requests with no socket.
type inProcess struct{ http.Handler }

func (h inProcess) RoundTrip(request *http.Request) (*http.Response, error) {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, request)
	return answer.Result(), nil
}

// unmasked saves the scanner's time, since the story holds no secret.
type unmasked struct{}

func (unmasked) Mask(text string) string { return text }

// given is a secret or a client that is at hand.
func given[T any](value T) func(context.Context) (T, error) {
	return func(context.Context) (T, error) { return value, nil }
}
