package fix

import (
	"context"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/adopt"
	"github.com/saturday/saturday/shared/stage/build"
)

// Adoptions reads the prompt changes that the owner has adopted on top of Saturday's built-in prompts.
func Adoptions(ctx context.Context, db *record.DB) (adopt.History, error) {
	return adopt.Load(ctx, db, flow.Builtin().With(build.Prompts()...))
}
