package alike

import (
	"testing"

	"github.com/saturday/saturday/shared/finding"
)

func TestRewording(t *testing.T) {
	x := NewIndex([]finding.Finding{{ID: "no", Body: "Save ignores the error from Close."}})
	if x.Match(finding.Finding{Body: "The Close error is ignored in Save."}).Same == nil {
		t.Error("a rewording was not recognised")
	}
	if x.Match(finding.Finding{Body: "Save creates a world-readable file."}).Same != nil {
		t.Error("a different defect was hidden")
	}
}
