package doctor

import (
	"slices"
	"testing"

	"github.com/saturday/saturday/shared/settings"
	"github.com/saturday/saturday/shared/stack"
)

func TestBedrock(t *testing.T) {
	builds := map[settings.Stage]settings.StageModel{settings.Build: {Model: "bedrock/m"}}
	for _, c := range []struct {
		owner   settings.Settings
		allowed string
		want    []Status
	}{
		{settings.Settings{Model: "anthropic/m"}, "no", nil},
		{settings.Settings{Model: "bedrock/m"}, "no", []Status{Failed, Warning}},
		{settings.Settings{Model: "bedrock/m"}, "yes", []Status{Warning}},
		{settings.Settings{Model: "anthropic/m", Stages: builds}, "no", []Status{Warning}},
	} {
		results := Stack{Home: Home{Settings: c.owner}, Outputs: stack.Outputs{Bedrock: c.allowed}}.bedrock(t.Context())
		if !slices.EqualFunc(results, c.want, func(r Result, s Status) bool { return r.Status == s }) {
			t.Errorf("%+v: %+v", c, results)
		}
	}
}
