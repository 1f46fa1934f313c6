package brief

import (
	"encoding/json"
	"fmt"

	"github.com/saturday/saturday/shared/check/voice"
)

// maxVoiceScore is the highest voice score that a summary may have, unless the overlay sets another.
const maxVoiceScore = 50

// styleProblems lists the voice check's objections to a summary. It is empty for one that passes.
func styleProblems(summary string, overlay voice.Overlay) []string {
	report, limit := voice.Builtin().Check(voice.Plain(summary), overlay), overlay.Limit(maxVoiceScore)
	if report.Passes(limit) {
		return nil
	}
	var out []string
	if report.Score > limit {
		out = append(out, "It reads like machine prose. Use short, plain words.")
	}
	for _, hit := range report.Hits {
		out = append(out, fmt.Sprintf("%s %q: %s", hit.Rule, hit.Text, hit.Reason))
	}
	return out
}

// rewrite follows the question when a draft has failed. It is JSON too, since the bans are a repository's text.
func rewrite(draft string, faults []string) string {
	out, _ := json.Marshal(struct { // strings always encode
		Draft  string   `json:"draft"`
		Faults []string `json:"faults"`
	}{draft, faults[:min(len(faults), maxShown)]})
	return "\nYour first draft failed a check of its style. Write the paragraph again without these faults.\n" + string(out)
}
