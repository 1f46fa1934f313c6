package settings

import (
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

const variablePrefix = "SATURDAY_"

// Stray is a variable that is named like one of Saturday's, and that nothing reads.
type Stray struct {
	Name string
	// Nearest is the variable that was probably meant, if there is one.
	Nearest string
}

// Problem says what is wrong. It leaves out the value, which may be a secret.
func (s Stray) Problem() string {
	return s.Name + " is not one of Saturday's variables, and has no effect"
}

// Remedy says what to do.
func (s Stray) Remedy() string {
	if s.Nearest == "" {
		return "unset it, or see docs/configuration.md for the list of variables"
	}
	return "did you mean " + s.Nearest + "?"
}

// Strays finds the stray variables among NAME=VALUE entries, in order of name.
func Strays(environ []string, getenv func(string) string) (strays []Stray) {
	for _, entry := range slices.Sorted(slices.Values(environ)) {
		name, value, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(name)
		suffix, ours := strings.CutPrefix(upper, variablePrefix)
		if !ours || strings.TrimSpace(value) == "" {
			continue
		}
		owners := ownersVariables()
		_, ofSource := vault.ForSource(upper)
		known := ofSource || slices.Contains(owners, suffix) || slices.Contains(innerVariables(), suffix)
		if known && getenv(upper) == value { // Windows ignores case
			continue
		}
		stray := Stray{Name: name}
		if known {
			stray.Nearest = upper
		} else if nearest := config.Nearest(suffix, owners); nearest != "" {
			stray.Nearest = variablePrefix + nearest
		}
		strays = append(strays, stray)
	}
	return strays
}

// Variables lists the variables that override a setting. It records the names that override reads.
func Variables() (names []string) {
	_ = new(document).override(strictyaml.Source{}, func(variable string) string { // with nothing set, nothing can be wrong
		names = append(names, variable)
		return ""
	})
	return names
}

// ownersVariables lists the variables that an owner may set, without the prefix.
func ownersVariables() []string {
	names := Variables()
	for _, secret := range vault.Names() {
		names = append(names, secret.Variable())
	}
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, variablePrefix)
	}
	return append(names, "HOME")
}

// innerVariables lists those that Saturday's own parts use. They are never suggested.
func innerVariables() []string {
	return []string{
		"BUILD", "PROPOSAL", "REPRODUCTION", "GATEKEEPER", // jobs
		"CANDIDATE", "RUN_CAP", "ROUND", "SLOT", // scorers and proposers
		"BROKER", "BUCKET", "MACHINE", "SCHEDULE", "SEATS", "SWEEPER", "TABLE", "TIME_ZONE", // functions
		"TEST_TOOLS", "BENCH_CODE", "BENCH_DOCS", "BENCH_REPO", "NONFINDINGS", "REWORDINGS", "TURNS", // tests and benchmarks
	}
}
