// Package render writes Saturday's emails, as HTML for a phone and as plain text.
// The same input gives the same bytes. Sender and recipients are left to the caller.
package render

import (
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/signing"
)

// Links gives the signed address for an action. The subject is a finding's id, or empty for the dashboard and the pause link.
type Links func(subject string, action signing.Action) string

// Note is a short message that is no briefing, such as an alarm. Its texts may be untrusted.
type Note struct {
	Subject    string
	Heading    string
	Paragraphs []string
	// The first of the Buttons is highlighted.
	Buttons []Button
	At      time.Time
}

// Button is a link to an address that Saturday chose.
type Button struct {
	Label string
	URL   string
}

// Briefing writes the email for a run, and returns the ids of the findings that it gives a Yes.
// At most that many get buttons of their own, the most severe first. The rest are bundled or counted.
func Briefing(b briefing.Briefing, buttons int, url Links) (message mail.Message, offered []string, err error) {
	calls := b.Calls()
	heading := headline(b, calls)
	subject := label(b.Name, 40) + ": " + strings.ToLower(heading[:1]) + heading[1:]
	if len(calls) > 0 && calls[0].Severity == finding.Urgent {
		subject = "Urgent in " + subject
	} else if len(calls)+len(b.Shipped)+len(b.IncompleteReasons) == 0 && b.News() != "" {
		subject = label(b.Name, 40) + ": " + label(strings.ReplaceAll(b.News(), "`", ""), 90)
	}
	message, err = fit(subject, b.At, len(b.Offer(buttons).Cards), func(limit sizeLimits) page {
		p := newPage(heading, b.At, url)
		p.Name = label(b.Name, 60)
		p.Opening = limit.prose(b.Summary, 2*limit.runes)
		p.Preview = label(strings.ReplaceAll(b.Summary, "`", ""), 140)
		p.Incomplete = some(b.IncompleteReasons, limit.items, moreItems, func(t briefing.IncompleteReason) item { return limit.item(t.Text) })
		offer := b.Offer(limit.cards)
		if limit.items <= 1 {
			offer.Bundles = nil
		}
		for _, f := range offer.Cards {
			p.Cards = append(p.Cards, limit.card(b.TagRepeat(briefing.ShortView(f, limit.snippets)), url))
		}
		for _, bundle := range offer.Bundles {
			p.Bundles = append(p.Bundles, newBundle(bundle, p.Dashboard))
		}
		offered = offer.IDs()
		p.Waiting = waiting(b, len(calls), len(offered))
		p.Lists = limit.lists(b.Lists())
		p.Foot = limit.foot(b)
		return p
	})
	return message, offered, err
}

// Finding writes an email with fresh links for one finding, in the repository of that name.
func Finding(f finding.Finding, repo string, at time.Time, url Links) (mail.Message, error) {
	return fit("Fresh links: "+label(strings.ReplaceAll(briefing.Headline(f), "`", ""), 70), at, 1, func(limit sizeLimits) page {
		p := newPage("Here are fresh links", at, url)
		p.Name = label(repo, 60)
		p.Preview = "Someone opened an expired link and asked for new ones. If that was not you, you can ignore this email."
		p.Opening = limit.prose(p.Preview, len(p.Preview))
		p.Cards = []card{limit.card(briefing.ShortView(f, limit.snippets), url)}
		return p
	})
}

// Notice writes the email for a note.
func Notice(n Note, url Links) (mail.Message, error) {
	return fit(label(n.Subject, 120), n.At, 0, func(limit sizeLimits) page {
		p := newPage(label(n.Heading, 160), n.At, url)
		for _, text := range n.Paragraphs[:min(len(n.Paragraphs), 2*limit.items)] {
			p.Opening = append(p.Opening, limit.prose(text, 2*limit.runes)...)
		}
		if len(n.Paragraphs) > 0 {
			p.Preview = label(strings.ReplaceAll(n.Paragraphs[0], "`", ""), 140)
		}
		for i, b := range n.Buttons[:min(len(n.Buttons), limit.items)] {
			p.Buttons = append(p.Buttons, button{Button{label(b.Label, 40), b.URL}, i == 0})
		}
		return p
	})
}

func headline(b briefing.Briefing, calls []finding.Finding) string {
	switch {
	case len(calls) > 0:
		return briefing.Count(len(calls), "finding needs", "findings need") + " your call"
	case b.Capped():
		return "The audit is partial"
	case b.Status == briefing.Incomplete || len(b.IncompleteReasons) > 0:
		return "The audit did not finish"
	case b.Status == briefing.Paused:
		return "The audit is paused"
	case len(b.Shipped) > 0:
		return briefing.Count(len(b.Shipped), "fix was", "fixes were") + " merged"
	case len(b.Sections) > 0 && b.Sections[0].Heading != "":
		return label(b.Sections[0].Heading, 80)
	default:
		return "Nothing new needs your call"
	}
}

// waiting counts what the email does not show.
func waiting(b briefing.Briefing, calls, shown int) string {
	var sentences []string
	switch {
	case shown == 0 && calls > 0:
		sentences = append(sentences, briefing.Count(calls, "finding needs", "findings need")+" your call.")
	case shown < calls:
		sentences = append(sentences, briefing.Count(calls-shown, "more finding needs", "more findings need")+" your call.")
	}
	if backlog := b.Backlog(); backlog != "" {
		sentences = append(sentences, backlog+".")
	}
	return strings.Join(sentences, " ")
}

// dated keeps Gmail from threading one week's email under the last, where it would fold the repeated text away.
func dated(subject string, at time.Time) string {
	return fmt.Sprintf("%s (%s)", subject, at.Format("2 Jan 2006"))
}

// label is untrusted text on one short line.
func label(s string, runes int) string { return escape.Mail(escape.Cut(escape.Line(s), runes)) }
