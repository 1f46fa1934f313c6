package flow

import (
	"github.com/saturday/saturday/shared/domain/record"
)

// Tell adds the one email that ends a Yes to the transaction that stores the ending.
func (d Env) Tell(tx *record.Tx, o record.Outcome) {
	tx.Put(&o, record.NewEffect(record.TellOutcome, o.Repo, o.Key, d.Now()))
}
