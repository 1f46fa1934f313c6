package stack

import "strings"

// Pages is where links lead, given the url in the owner's settings: the API's address, unless the owner has put a
// domain of their own before it. The settings' default, like any address without TLS, is a laptop's.
func (o Outputs) Pages(own string) string {
	if strings.HasPrefix(strings.ToLower(own), "https://") {
		return own
	}
	return o.URL
}
