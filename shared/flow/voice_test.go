package flow_test

import (
	"context"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestTheCommitsBansReachTheBriefer(t *testing.T) {
	files := shop()
	files[".saturday/voice.yaml"] = "words: [kindly]\n"
	r := newRig(t, files)
	r.researcher = reports("store.go", closeIgnored())
	steps := r.steps()
	steps.Models = func(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
		if stage != settings.Brief {
			return r.models(ctx, stage)
		}
		return &model.Choice{Model: modeltest.Script(func(request model.Request) modeltest.Turn {
			if strings.Contains(shown(request), "Banned word") {
				return modeltest.Turn{Text: "Orders can be lost."}
			}
			return modeltest.Turn{Text: "Kindly note that orders can be lost."}
		})}, nil
	}
	told := must(steps.Run(t.Context(), must(r.Start(t.Context(), r.order("correctness"))).ID))
	if told.Summary != "Orders can be lost." {
		t.Errorf("the summary is %q", told.Summary)
	}
}
