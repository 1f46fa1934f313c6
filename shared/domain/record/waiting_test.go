package record

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/domain/finding"
)

const shop = "example.test/shop"

func wantIndexed(t *testing.T, db *DB) {
	t.Helper()
	stored, err := db.Findings(t.Context(), shop, finding.Waiting)
	groups, indexErr := db.Waiting(t.Context(), shop)
	var want, got []string
	for _, f := range stored {
		want = append(want, fmt.Sprint(f.ID, classOf(f.Finding)))
	}
	for _, g := range groups {
		for _, id := range g.IDs() {
			got = append(got, fmt.Sprint(id, g.Class))
		}
	}
	slices.Sort(want)
	if slices.Sort(got); err != nil || indexErr != nil || !slices.Equal(got, want) {
		t.Fatalf("the index has %d findings, and %d wait, or they differ: %v, %v", len(got), len(want), err, indexErr)
	}
}

func TestTheIndexFollowsRacingWriters(t *testing.T) {
	db := Open(store.Memory())
	var writers sync.WaitGroup
	for seed := range uint64(8) {
		writers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 1))
			for range 40 {
				id, remove := NewID(shop, fmt.Sprint(random.IntN(30))), random.IntN(8) == 0
				state := []finding.State{finding.Waiting, finding.Waiting, finding.Declined}[random.IntN(3)]
				severity := []finding.Severity{finding.Low, finding.High}[random.IntN(2)]
				err := db.Update(t.Context(), func(tx *Tx) error {
					f, err := Find[Finding](t.Context(), db, id)
					if f == nil {
						f = &Finding{}
					}
					f.ID, f.State, f.Severity = id, state, severity
					if tx.Put(f); remove && f.Stored() {
						tx.Delete(f)
					}
					return err
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	wantIndexed(t, db)
}

func TestFindingsAreListedWithNoIndexAndWithOneThatIsTooLarge(t *testing.T) {
	for name, topicLength := range map[string]int{"stored before there was an index": 1, "too large": store.MaxValue / 2} {
		t.Run(name, func(t *testing.T) {
			backend := store.Memory()
			db := Open(backend)
			waiting := func(n string) *Finding {
				return &Finding{State: finding.Waiting, Finding: finding.Finding{ID: NewID(shop, n), Topic: strings.Repeat(n, topicLength)}}
			}
			old := waiting("a")
			value, _ := encode(old)
			if err := backend.Commit(t.Context(), []store.Write{{Partition: "finding", Key: old.ID, Value: value}}); err != nil {
				t.Fatal(err)
			}
			for _, n := range []string{"b", "c"} {
				wantIndexed(t, db)
				if err := db.Update(t.Context(), func(tx *Tx) error { tx.Put(waiting(n)); return nil }); err != nil {
					t.Fatal(err)
				}
			}
			wantIndexed(t, db)
		})
	}
}
