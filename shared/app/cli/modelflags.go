package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/wire"
)

// modelFlags are the flags of a command that can spend money on a model.
type modelFlags struct {
	model, effort, dollars string
}

func (f *modelFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.model, "model", "", model.NameForms()+", for every stage")
	flags.StringVar(&f.effort, "effort", "", "how hard the model thinks: "+strings.Join(settings.Efforts(), ", "))
	completeFlag(command, "effort", words(settings.Efforts()...))
	flags.StringVar(&f.dollars, "cap", "", "the most `dollars` that this may spend")
}

// apply overrides the home's settings with the flags, and stores --cap in limit. It fails if the model of any of
// the given stages cannot be used, so that the command stops before it records anything.
func (f modelFlags) apply(ctx context.Context, home *wire.Home, limit *money.Amount, stages ...settings.Stage) error {
	if f.dollars != "" {
		amount, err := money.Parse(f.dollars)
		if err != nil || amount == 0 || amount > repoconfig.MaxRun {
			return usagef("--cap %s: give an amount of dollars above 0 and up to %s", f.dollars, repoconfig.MaxRun)
		}
		*limit = amount
	}
	effort := strings.ToLower(f.effort)
	if effort != "" && !slices.Contains(settings.Efforts(), effort) {
		return usagef("--effort %s: %s", f.effort, config.Suggest(effort, settings.Efforts()))
	}
	chosen := map[settings.Stage]settings.StageModel{}
	for _, stage := range settings.Stages() {
		set := home.Settings.For(stage)
		chosen[stage] = settings.StageModel{Model: cmp.Or(f.model, set.Model), Effort: cmp.Or(effort, set.Effort)}
	}
	home.Settings.Stages = chosen
	for _, stage := range stages {
		if _, err := home.Models()(ctx, stage); err != nil {
			return err
		}
	}
	return nil
}
