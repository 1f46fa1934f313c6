package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/improve/adopt"
	"github.com/saturday/saturday/shared/improve/optimize"
	"github.com/saturday/saturday/shared/wire"
)

// adoptedFile is a line of the list of adoptions.
type adoptedFile struct {
	Path    string    `json:"path"`
	Search  string    `json:"search"`
	At      time.Time `json:"at"`
	Ignored string    `json:"ignored,omitempty"` // why it is not in use
}

func (p *program) adopt() *cobra.Command {
	var undo bool
	command := &cobra.Command{
		Use:   "adopt [SEARCH]",
		Short: "Use the prompts or topics that won a search, list them, or undo that",
		Long: `Adopt the winner of a search, by the id that optimize printed. Only a winner that the gate admitted can be adopted.
Every scout and build of this home then uses it; no repository is changed. With no id, list what is adopted.

On a stack it is adopted on this machine too, so that the next search starts from it.`,
		Example: `  saturday adopt k3fq7w2m5a
  saturday adopt --undo`,
		Args: takes(0, 1),
	}
	run := func(ctx context.Context, home *wire.Home, here *wire.LocalHome, args []string) error {
		if undo && len(args) > 0 {
			return usagef("--undo takes back the latest adoption, and needs no id")
		}
		if undo || len(args) > 0 {
			if err := p.changeAdoptions(ctx, home, here, args); err != nil {
				return err
			}
		}
		return p.listAdoptions(ctx, home)
	}
	command.RunE = p.byHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
		return run(ctx, home.Home, home, args)
	}, func(ctx context.Context, home *wire.RemoteHome, args []string) error {
		if !undo && len(args) == 0 {
			return p.listAdoptions(ctx, home.Home)
		}
		here, err := wire.Local(ctx, p.System)
		if err != nil {
			return err
		}
		return errors.Join(run(ctx, home.Home, here, args), here.Close())
	})
	command.Flags().BoolVar(&undo, "undo", false, "take back the latest adoption")
	return command
}

// changeAdoptions adopts the search in args, or undoes the latest adoption if args is empty. A change to a stack is also
// made on this machine, because searches run here and start from this machine's adoptions.
func (p *program) changeAdoptions(ctx context.Context, home *wire.Home, here *wire.LocalHome, args []string) (err error) {
	change := undoLatest()
	if len(args) > 0 {
		if change, err = adoptWinner(ctx, here, args[0]); err != nil {
			return err
		}
	}
	switch err = change.make(ctx, home); {
	case errors.Is(err, adopt.ErrForeign):
		return fmt.Errorf("%w; copy the winner's files from %s yourself", err, searchFile(here, args[0], winnerDir))
	case errors.Is(err, adopt.ErrStale) && here.Home != home:
		return fmt.Errorf("%w; compare saturday adopt with saturday adopt --local, make them agree, and search again if need be", err)
	case errors.Is(err, adopt.ErrStale):
		return fmt.Errorf("%w; search again", err)
	case err != nil || here.Home == home:
		return err
	}
	if err := change.make(ctx, here.Home); err != nil && !errors.Is(err, adopt.ErrInUse) {
		p.remark("This machine's own adoptions are as they were: %v.", err)
	}
	return nil
}

// adoptionChange is one change to a history, which can be made in more than one home.
type adoptionChange func(*record.Tx, adopt.History) error

func (change adoptionChange) make(ctx context.Context, home *wire.Home) error {
	return home.Env.DB.Update(ctx, func(tx *record.Tx) error {
		history, err := fix.Adoptions(ctx, home.Env.DB)
		if err != nil {
			return err
		}
		return change(tx, history)
	})
}

// undoLatest undoes the latest adoption. Applied to a second home, it undoes only that same search.
func undoLatest() adoptionChange {
	var undone string
	return func(tx *record.Tx, history adopt.History) error {
		latest := history.Latest()
		switch {
		case latest == nil:
			return errors.New("nothing is adopted, so there is nothing to undo")
		case undone != "" && latest.Search != undone:
			return fmt.Errorf("the latest adoption is now of search %s", latest.Search)
		}
		undone = latest.Search
		tx.Delete(latest)
		return nil
	}
}

func adoptWinner(ctx context.Context, here *wire.LocalHome, id string) (adoptionChange, error) {
	state, err := optimize.Load(ctx, here.Env.Blobs, id)
	switch {
	case errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrBadKey):
		return nil, usagef("there is no search %q on this machine; give the id that saturday optimize printed", id)
	case err != nil:
		return nil, err
	case state.Winner() == nil:
		return nil, fmt.Errorf("search %s has no winner that the gate admitted", id)
	}
	return func(tx *record.Tx, history adopt.History) error {
		return history.Add(tx, id, here.Env.Now(), state.Incumbent().Files, state.Winner().Files)
	}, nil
}

func (p *program) listAdoptions(ctx context.Context, home *wire.Home) error {
	history, err := fix.Adoptions(ctx, home.Env.DB)
	if err != nil {
		return err
	}
	files := []adoptedFile{}
	var rows [][]string
	for _, a := range history.Adoptions {
		for _, f := range a.Files {
			file, state := adoptedFile{Path: f.Path, Search: a.Search, At: a.At}, ""
			if err := history.Check(f); err != nil {
				file.Ignored, state = err.Error(), "ignored: "+err.Error()
			}
			files, rows = append(files, file), append(rows, []string{f.Path, "search " + a.Search, a.At.Format(time.DateOnly), state})
		}
	}
	switch {
	case p.json:
		return emit(p, files)
	case len(files) == 0:
		p.say("Nothing is adopted: the built-in prompts and topics are in use.")
	default:
		p.say("Adopted, latest last:")
		p.table(rows)
	}
	return nil
}
