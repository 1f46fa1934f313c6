package web

import (
	"cmp"
	"context"
	"strings"

	"github.com/saturday/saturday/shared/safety/signing"
)

// onward is the way forward that ends a page outside the dashboard. Only a visitor who came from the dashboard, or who
// is known to be the owner, gets a link to it. A page for a link that does not hold gives its own advice.
func (v *visit) onward(ctx context.Context) anchor {
	if back := v.back(); back != "" {
		return anchor{Label: "Back to the dashboard", URL: back}
	}
	if !v.link.Expires.After(v.now) || v.actions[v.link.Action] == nil {
		return anchor{}
	}
	if v.link.Action == signing.Dashboard {
		return anchor{Label: "Back to the inbox", URL: v.token}
	}
	if g, err := v.guard(ctx); err == nil && !g.Ask && g.Blocked == "" {
		return anchor{Label: "Open the inbox", URL: v.linkFrom("", v.link.Repo, "", signing.Dashboard)}
	}
	return anchor{Label: "The Dashboard link in your email opens the inbox, with all that waits for you."}
}

// typed is the text that came with a form. A page that refuses the form shows it back.
func (v *visit) typed() string { return strings.TrimSpace(cmp.Or(v.field("note"), v.field("text"))) }
