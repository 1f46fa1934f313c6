package doctor

import (
	"context"

	"github.com/saturday/saturday/shared/config/settings"
)

// Variables is the check that warns of each mistyped variable. With none, it says nothing.
func Variables(strays []settings.Stray) Check {
	return Check{"variables", func(context.Context) (results []Result) {
		for _, stray := range strays {
			results = append(results, warning(stray.Problem(), stray.Remedy())...)
		}
		return results
	}}
}
