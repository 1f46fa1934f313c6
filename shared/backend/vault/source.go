package vault

import "strings"

// ForSource returns the secret of an outside source by its variable: SATURDAY_SOURCE_SLACK is source-slack.
// No other variable is accepted, so that no source can be handed one of Saturday's own keys.
func ForSource(variable string) (Name, bool) {
	n := Name(strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(variable, "SATURDAY_"), "_", "-")))
	return n, n.ofSource() && n.Variable() == variable
}

// ForSources returns the secrets of those variables that ForSource accepts.
func ForSources(variables []string) (names []Name) {
	for _, variable := range variables {
		if name, ok := ForSource(variable); ok {
			names = append(names, name)
		}
	}
	return names
}

func (n Name) ofSource() bool {
	rest, ok := strings.CutPrefix(string(n), "source-")
	return ok && rest != "" && strings.Trim(rest, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
