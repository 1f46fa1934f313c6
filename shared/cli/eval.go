package cli

import (
	"context"

	"github.com/saturday/saturday/shared/eval"
	"github.com/saturday/saturday/shared/trial"
	"github.com/saturday/saturday/shared/wire"
)

// evalOptions scores with the home's models, as its settings now stand, and pays from purse.
func evalOptions(home *wire.Home, purse *trial.Purse) eval.Options {
	return eval.Options{Purse: purse, Models: home.Models(), Mask: home.Mask}
}

// openSuite opens the suite in a folder.
func openSuite(ctx context.Context, name string, o eval.Options) (*eval.Suite, error) {
	return eval.Open(ctx, name, o)
}
