package repoconfig

import (
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/money"
)

// MaxRun is the most that anyone may let one scout or build spend.
const MaxRun = 800 * money.Dollar

// Caps are the limits on what Saturday does. In a repository's configuration, zero means not set.
type Caps struct {
	Files         int          `yaml:"files" json:"files"`                   // changed by a build
	Lines         int          `yaml:"lines" json:"lines"`                   // changed by a build
	BuildTurns    int          `yaml:"build_turns" json:"build_turns"`       // in one phase of a build
	ResearchTurns int          `yaml:"research_turns" json:"research_turns"` // in one research pass
	Buttons       int          `yaml:"buttons" json:"buttons"`               // findings with buttons in a briefing
	Scout         money.Amount `yaml:"scout" json:"scout"`
	Build         money.Amount `yaml:"build" json:"build"`
	Month         money.Amount `yaml:"month" json:"month"`
}

// DefaultCaps returns the caps of an owner who sets none.
func DefaultCaps() Caps {
	return Caps{
		Files: 10, Lines: 500, BuildTurns: 20, ResearchTurns: 60, Buttons: 7,
		Scout: 10 * money.Dollar, Build: 25 * money.Dollar, Month: 150 * money.Dollar,
	}
}

// Lower applies a repository's caps to the owner's. A repository can lower a cap, never raise it.
func (c Caps) Lower(repo Caps) Caps {
	return Caps{
		Files:         lower(c.Files, repo.Files),
		Lines:         lower(c.Lines, repo.Lines),
		BuildTurns:    lower(c.BuildTurns, repo.BuildTurns),
		ResearchTurns: lower(c.ResearchTurns, repo.ResearchTurns),
		Buttons:       lower(c.Buttons, repo.Buttons),
		Scout:         lower(c.Scout, repo.Scout),
		Build:         lower(c.Build, repo.Build),
		Month:         c.Month, // it covers all repositories
	}
}

func lower[T int | money.Amount](owner, repo T) T {
	if repo <= 0 {
		return owner
	}
	return min(owner, repo)
}

// Check refuses any cap that source sets, under the key "caps", to zero or less or above its ceiling.
func (c Caps) Check(source strictyaml.Source) error {
	for _, limit := range []struct {
		place  string
		value  int64
		perRun bool
	}{
		{"caps.files", int64(c.Files), false},
		{"caps.lines", int64(c.Lines), false},
		{"caps.build_turns", int64(c.BuildTurns), false},
		{"caps.research_turns", int64(c.ResearchTurns), false},
		{"caps.buttons", int64(c.Buttons), false},
		{"caps.scout", int64(c.Scout), true},
		{"caps.build", int64(c.Build), true},
		{"caps.month", int64(c.Month), false},
	} {
		switch {
		case !source.Sets(limit.place):
		case limit.value <= 0:
			return source.Errorf(limit.place, "%s must be above zero, and cannot be unlimited; remove it to get the default, or stop Saturday with `saturday pause`", limit.place)
		case limit.perRun && limit.value > int64(MaxRun):
			return source.Errorf(limit.place, "%s is above the ceiling of %s a run; lower it", limit.place, MaxRun)
		}
	}
	return nil
}
