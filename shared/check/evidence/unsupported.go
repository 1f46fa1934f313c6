package evidence

import (
	"context"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/check/evidence/citedfacts"
	"github.com/saturday/saturday/shared/domain/finding"
)

// Supports compares a claim's text with the whole of the files and documents that it cites. The pieces must have
// passed Check. The error is a *Failure for the first quotation, figure or version that is in none of them.
func (c Checker) Supports(ctx context.Context, claim string, pieces []finding.Evidence) error {
	var cited citedfacts.Cited
	for _, e := range pieces {
		if e.Source != "" && c.Sources != nil {
			text, _ := c.Sources(e.Source)
			cited.Documents = append(cited.Documents, e.Source, text)
			continue
		}
		cited.Code = append(cited.Code, e.Path, e.Quote, e.NoFile, e.In, strings.ReplaceAll(e.Absent, `\`, ""))
		name := e.Path + e.In
		if _, isFile := c.Code.Stat(name); !isFile {
			continue
		}
		text, err := c.quotable(ctx, name)
		if err != nil && e.Path != "" {
			return err
		}
		cited.Code = append(cited.Code, text)
	}
	fact, found := citedfacts.Unsupported(claim, cited)
	if !found {
		return nil
	}
	return &Failure{Reason: c.Mask.Mask(fmt.Sprintf("the %s does not appear in anything that it cites", fact))}
}
