package doctor

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
)

// models checks each model that is named. newKey is the remedy for a rejected key.
func (h Home) models(ctx context.Context, newKey string) (results []Result) {
	var names []string
	for _, stage := range settings.Stages() {
		choice, err := h.Model(ctx, stage)
		if err != nil {
			return failure(err, "fix the model's settings; docs/configuration.md lists them")
		}
		if choice != nil && !slices.Contains(names, choice.Name) {
			names, results = append(names, choice.Name), append(results, probe(ctx, choice, newKey)...)
		}
	}
	if h.Settings.For(settings.Research).Model == "" {
		results = append(results, warning("no model is named for research, so a run only checks the docs against the code",
			"set SATURDAY_MODEL, or for a stack run saturday setup --model PROVIDER/ID")...)
		for _, hint := range h.AvailableModels {
			results = append(results, ok("%s", hint)...)
		}
	}
	return results
}

// probe fails only if the key is rejected, because a valid key may lack permission to list models.
// Bedrock is asked for a reply, so any lasting refusal from it is a failure.
func probe(ctx context.Context, choice *model.Choice, newKey string) []Result {
	prober, can := choice.Model.(model.Prober)
	if !can {
		return ok("%s is set up; its provider offers no way to test it", choice.Name)
	}
	err := prober.Probe(ctx)
	refusal, _ := errors.AsType[*model.Error](err)
	bedrock := model.ProviderOf(choice.Name).API == model.BedrockMessages
	ownLogin := model.ProviderOf(choice.Name).Auth == model.OwnLogin
	switch {
	case ownLogin && err != nil:
		return failed(choice.Name+" cannot be used: "+err.Error(), "docs/models.md says what Claude Code needs")
	case ownLogin:
		return ok("%s is set up, and Claude Code is signed in", choice.Name)
	case bedrock && refusal != nil && refusal.Status != 0 && !refusal.Passing:
		return failed(choice.Name+" cannot be called: "+err.Error(), "docs/models.md lists what Bedrock needs")
	case bedrock && strings.HasPrefix(choice.Name, "bedrock/anthropic."):
		return warning(choice.Name+" names no inference profile, which recent models need", "start the id with global. or a region's prefix, such as us.")
	case err == nil:
		return ok("%s is set up, and its provider answers", choice.Name)
	case refusal != nil && refusal.Status == http.StatusUnauthorized:
		return failed("the provider of "+choice.Name+" does not accept the key", newKey)
	}
	return warning("the key for "+choice.Name+" could not be tested: "+err.Error(), "some keys and servers list no models; a scout shows whether this one works")
}
