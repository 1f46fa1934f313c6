package stack

import "strings"

// Pages returns the base address of links: the url in the owner's settings if that is https, and otherwise the API's own
// address. A plain http url, such as the default, is meant for a laptop.
func (o Outputs) Pages(own string) string {
	if strings.HasPrefix(strings.ToLower(own), "https://") {
		return own
	}
	return o.URL
}
