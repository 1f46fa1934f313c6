package settings

import "github.com/saturday/saturday/shared/domain/money"

// Evolution is the owner's settings for learning from corrections. Zero values mean the defaults.
type Evolution struct {
	// People is how many must have made a correction before it is a team's pattern.
	People int `yaml:"people"`
	// Margin is the most quality, in points, that pruning an instruction may cost.
	Margin int `yaml:"margin"`
	// Budget is the cost that a search is sized to fit.
	Budget money.Amount `yaml:"budget"`
	// Agent is the owner's coding agent, on which edits to its guidance are measured.
	Agent Agent `yaml:"agent"`
}

func (c checker) evolution(e Evolution) error {
	switch {
	case e.People < 0:
		return c.Errorf("evolve.people", "must be 1 or more")
	case e.Margin < 0 || e.Margin > 30:
		return c.Errorf("evolve.margin", "must be from 1 to 30 points")
	}
	return c.agent(e.Agent)
}
