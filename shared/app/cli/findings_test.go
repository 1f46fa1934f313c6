package cli

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/briefing/briefingtest"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

func TestFindingsInFullShowTheWholeView(t *testing.T) {
	var out strings.Builder
	f := briefingtest.EveryField()
	p := program{Process: Process{Out: &out}}
	p.listFindings([]*record.Finding{{Finding: f, State: finding.Waiting}}, true, false)
	briefingtest.WantView(t, out.String(), briefing.FullView(f))
}
