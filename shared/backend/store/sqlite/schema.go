package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// ErrNewer means that a later release wrote the database. It is left as it is.
var ErrNewer = errors.New("a newer Saturday wrote this database; upgrade Saturday, or set SATURDAY_HOME to another folder")

// migrations lists the changes to the schema. A database's version is how many it has had, so
// entries are only ever appended.
func migrations() []string {
	return []string{
		`CREATE TABLE items (
			pk      TEXT    NOT NULL,
			sk      TEXT    NOT NULL,
			version INTEGER NOT NULL,
			value   BLOB,
			PRIMARY KEY (pk, sk)
		) STRICT`,
	}
}

// migrate applies the steps that the database lacks, all or none.
func (s *Store) migrate(ctx context.Context, steps []string) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		var version int
		if err := tx.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
			return err
		}
		if version > len(steps) {
			return fmt.Errorf("its schema is version %d and this release knows %d: %w", version, len(steps), ErrNewer)
		}
		for ; version < len(steps); version++ {
			step := fmt.Sprintf("%s; PRAGMA user_version = %d", steps[version], version+1)
			if _, err := tx.ExecContext(ctx, step); err != nil {
				return fmt.Errorf("upgrade the schema to version %d: %w", version+1, err)
			}
		}
		return nil
	})
}
