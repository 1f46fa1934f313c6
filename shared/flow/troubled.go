package flow

import "github.com/saturday/saturday/shared/record"

// Troubled reports whether a repository's latest briefing told of a failure. A cap that only slows progress is none.
func Troubled(repo *record.Repo) bool {
	for cause := range repo.Told {
		if cause != causeCap {
			return true
		}
	}
	return false
}
