package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/blob"
	"github.com/saturday/saturday/shared/search"
	"github.com/saturday/saturday/shared/search/adopt"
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
Every scout and build from this home then uses it; no repository is changed. With no id, list what is adopted.`,
		Example: `  saturday adopt k3fq7w2m5a
  saturday adopt --undo`,
		Args: cobra.MaximumNArgs(1),
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, args []string) error {
			if undo && len(args) > 0 {
				return usagef("--undo takes back the latest adoption, and needs no id")
			}
			if undo || len(args) > 0 {
				if err := p.changeAdoptions(ctx, home, args); err != nil {
					return err
				}
			}
			return p.listAdoptions(home.Adoptions)
		}),
	}
	command.Flags().BoolVar(&undo, "undo", false, "take back the latest adoption")
	return command
}

// changeAdoptions adopts the search in args, or undoes the latest if there is none.
func (p *program) changeAdoptions(ctx context.Context, home *wire.Home, args []string) error {
	unlock, err := home.Lock(ctx, "adopt", func() {})
	if err != nil {
		return err
	}
	defer unlock()
	if err := home.LoadAdoptions(ctx); err != nil {
		return err
	}
	if len(args) > 0 {
		err = adoptWinner(ctx, home, args[0])
	} else {
		_, err = home.Adoptions.Undo()
	}
	if err != nil {
		return err
	}
	return home.Adoptions.Save(ctx, home.Desk.Blobs)
}

func adoptWinner(ctx context.Context, home *wire.Home, id string) error {
	state, err := search.Load(ctx, home.Desk.Blobs, id)
	switch {
	case errors.Is(err, blob.ErrNotFound) || errors.Is(err, blob.ErrBadKey):
		return usagef("there is no search %q; give the id that saturday optimize printed", id)
	case err != nil:
		return err
	case state.Winner() == nil:
		return fmt.Errorf("search %s has no winner that the gate admitted", id)
	}
	err = home.Adoptions.Add(id, home.Desk.Now(), state.Incumbent().Files, state.Winner().Files)
	if errors.Is(err, adopt.ErrForeign) {
		return fmt.Errorf("%w; copy the winner's files from %s yourself", err, searchFile(home, id, winnerDir))
	}
	return err
}

func (p *program) listAdoptions(history *adopt.History) error {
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
