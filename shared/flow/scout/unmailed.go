package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

// addUnmailed repeats the waiting findings whose email never left this machine, once there is a mail service to send it.
func (s Scout) addUnmailed(ctx context.Context, b *runState, stored []*record.Finding, told *briefing.Briefing) (err error) {
	if b.Repeats = nil; !s.Mailer.Delivers(ctx) {
		return nil
	}
	lost := map[string]string{told.Run: ""}
	for _, f := range stored {
		if f.State != finding.Waiting {
			continue
		}
		key, known := lost[f.Run]
		if !known {
			if key, err = s.lostMail(ctx, f.Run, told.Run); err != nil {
				return err
			}
			if lost[f.Run] = key; key != "" && !slices.Contains(b.Repeats, key) && len(b.Repeats) < batch {
				b.Repeats = append(b.Repeats, key)
			}
		}
		if slices.Contains(b.Repeats, key) && !finding.Has(told.Urgent, f.ID) {
			told.Unmailed = append(told.Unmailed, f.Finding)
		}
	}
	return nil
}

// lostMail returns the key of the latest email that held a run's findings, if that reached nobody.
func (s Scout) lostMail(ctx context.Context, key, thisRun string) (string, error) {
	for {
		m, err := record.Find[record.Mail](ctx, s.DB, key)
		switch {
		case m == nil || !m.Undelivered():
			return "", err
		case m.RepeatedIn == "" || m.RepeatedIn == thisRun:
			return key, nil
		}
		key = m.RepeatedIn
	}
}

// markRepeated adds to a transaction that this run's email takes the place of the lost ones.
func (b *runState) markRepeated(ctx context.Context, tx *record.Tx) error {
	for _, key := range b.Repeats {
		m, err := record.Get[record.Mail](ctx, b.DB, key)
		if err != nil {
			return err
		}
		m.RepeatedIn = b.run.ID
		tx.Put(m)
	}
	return nil
}
