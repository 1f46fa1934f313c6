package fix

import (
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/record"
)

func TestAPullRequestShowsTheWholeView(t *testing.T) {
	f := briefingtest.EveryField()
	briefingtest.WantView(t, pullText(&record.Build{Finding: f}), briefing.FullView(f))
}
