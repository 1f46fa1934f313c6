package settings

import (
	"maps"
	"slices"
)

// SourceVariables lists the variables that hold the sources' secrets, each once.
func (s Settings) SourceVariables() (variables []string) {
	for _, source := range s.Sources {
		if variables = slices.AppendSeq(variables, maps.Values(source.Env)); source.Auth != "" {
			variables = append(variables, source.Auth)
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}
