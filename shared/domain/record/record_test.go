package record

import (
	"bytes"
	"encoding/json"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/money"
)

func TestRacingHoldsNeverPassTheMonthsCap(t *testing.T) {
	db := Open(store.Memory())
	var workers sync.WaitGroup
	for i := range 50 {
		workers.Go(func() {
			err := db.Update(t.Context(), func(tx *Tx) error {
				ledger, err := db.Ledger(t.Context(), "2027-01")
				if err == nil {
					ledger.Hold(string(rune('A'+i)), 10*money.Dollar, 155*money.Dollar)
					tx.Put(ledger)
				}
				return err
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	if ledger, err := db.Ledger(t.Context(), "2027-01"); err != nil || ledger.Committed() != 155*money.Dollar || len(ledger.Held) != 16 {
		t.Errorf("got %+v, %v; want $155 held by 16", ledger, err)
	}
}

func TestHoldAndSettleCanBeRepeated(t *testing.T) {
	var ledger Ledger
	for range 2 {
		ledger.Hold("run", 10*money.Dollar, 150*money.Dollar)
	}
	held := ledger.Committed()
	for range 2 {
		ledger.Settle("run", 3*money.Dollar)
	}
	if held != 10*money.Dollar || ledger.Committed() != 3*money.Dollar {
		t.Errorf("held %s, then %s; want $10, then $3", held, ledger.Committed())
	}
}

func TestScoutsToCome(t *testing.T) {
	saturday, week := time.Date(2027, 1, 9, 6, 0, 0, 0, time.UTC), 7*24*time.Hour
	repos := []*Repo{{Every: week, Scheduled: saturday}, {Slot: saturday}, {Every: 2 * week}}
	// The 16th, 23rd and 30th; none for the one scouted by hand; now and the 24th for the one that never ran.
	if got := ScoutsToCome(repos, money.Dollar, saturday.Add(24*time.Hour)); got != 5*money.Dollar {
		t.Errorf("got %s, want $5", got)
	}
	for _, c := range []struct {
		latest []money.Amount
		want   money.Amount
	}{
		{latest: []money.Amount{900, 100, 300, 0, 0, 200}, want: 5 * 300}, // the dearest of the last five, for the new one too
		{latest: []money.Amount{0, 0, 0, 0, 0}, want: 1000},               // one whole cap
		{latest: []money.Amount{4000}, want: 5 * 1000},                    // the cap has been lowered since
	} {
		for _, cost := range c.latest {
			repos[0].NoteCost(cost)
		}
		if got := ScoutsToCome(repos, 1000, saturday.Add(24*time.Hour)); got != c.want {
			t.Errorf("after %d: got %d, want %d", c.latest, got, c.want)
		}
	}
}

func TestOldFormatsAreMigratedAndNewerOnesRefused(t *testing.T) {
	rename := func(from, to string) migration {
		return func(_ string, data json.RawMessage) (json.RawMessage, error) {
			return bytes.ReplaceAll(data, []byte(from), []byte(to)), nil
		}
	}
	steps := []migration{rename("period", "when"), rename("when", "month")}
	for _, stored := range []string{
		`{"format":1,"data":{"period":"2027-01"}}`, `{"format":2,"data":{"when":"2027-01"}}`, `{"format":3,"data":{"month":"2027-01"}}`,
	} {
		if got, err := unwrap[Ledger]("ledger", []byte(stored), steps); err != nil || got.Month != "2027-01" {
			t.Errorf("%s gave %+v, %v", stored, got, err)
		}
	}
	for stored, want := range map[string]string{`{"format":4,"data":{}}`: "newer Saturday", `{"data":{}}`: "damaged", `{"for`: "damaged"} {
		if _, err := unwrap[Ledger]("ledger", []byte(stored), steps); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", stored, err, want)
		}
	}
	if len(migrations()) != Format-1 {
		t.Errorf("format %d needs %d migrations, and there are %d", Format, Format-1, len(migrations()))
	}
}
