package render

import (
	"net/netip"
	"net/url"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/safety/escape"
)

// bundle is a [briefing.Bundle] with its one button.
type bundle struct {
	Heading, Command string
	Items            []item
	Button           button
}

// newBundle links to the dashboard's page that confirms one answer to several findings, and gives their total cost.
func newBundle(group briefing.Bundle, dashboard string) bundle {
	out := bundle{Heading: label(briefing.Count(len(group.Findings), "small fix ", "small fixes ")+group.About, 90)}
	query := url.Values{"page": {"answer"}, "answer": {"yes"}}
	var ids []string
	for _, f := range group.Findings {
		out.Items = append(out.Items, item{Spans: spans(escape.Cut(briefing.Headline(f), 160))})
		ids = append(ids, f.ID)
		query.Add("pick", "0:"+f.ID)
	}
	out.Button = button{Button{"Yes to all", dashboard + "?" + query.Encode()}, true}
	out.Command = command(dashboard, ids...)
	return out
}

// command says Yes at a terminal. It is empty unless link is a loopback address, which a phone cannot open.
func command(link string, ids ...string) string {
	host := hostOf(link)
	if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
		return ""
	}
	return label("saturday decide "+strings.Join(ids, " ")+" yes", 200)
}

func hostOf(link string) string {
	u, err := url.Parse(link)
	if err != nil {
		return ""
	}
	return u.Hostname()
}
