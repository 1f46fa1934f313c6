package fix

import (
	"context"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/adopt"
	"github.com/saturday/saturday/shared/stage/build"
)

// Adoptions reads what a home has adopted, over all that Saturday ships for scouts and builds.
func Adoptions(ctx context.Context, db *record.DB) (adopt.History, error) {
	return adopt.Load(ctx, db, flow.Builtin().With(build.Prompts()...))
}
