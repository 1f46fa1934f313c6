package decide

import (
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
)

func TestAnIssueShowsTheWholeView(t *testing.T) {
	f := briefingtest.EveryField()
	title, body := Issue(f, "9f2c41d", "")
	briefingtest.WantView(t, title+"\n"+body, briefing.FullView(f))
}
