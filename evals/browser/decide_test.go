package browser

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/git/gittest"
)

// brokenLinks is a repository in which the drift census, which needs no model, finds three things.
func brokenLinks(t *testing.T) *gittest.Repo {
	return gittest.New(t, map[string]string{
		"README.md":     "# Shop\n\nSee the [billing guide](docs/billing.md).\n",
		"docs/usage.md": "# Usage\n\nRead about [coupons](coupons.md).\n",
		"docs/admin.md": "# Admin\n\nHow to make [refunds](refunds.md).\n",
	})
}

// card is the XPath of the email's card that mentions a word.
func card(word string) string {
	return fmt.Sprintf(`//td[contains(@class, "card")][contains(., %q)]`, word)
}

func TestFromTheEmailToEachDecision(t *testing.T) {
	o, repo, p := serving(t, ""), gittest.New(t, map[string]string{"README.md": "# Shop\n"}), newPhone(t)

	// An email gives buttons to only one minor broken link, so each breaks before a scout of its own.
	for _, c := range []struct {
		page, about, button, note, says string
		state                           finding.State
	}{
		{"docs/usage.md", "coupons.md", "No", "The site generates that page.", "Your No is remembered", finding.Declined},
		{"docs/admin.md", "refunds.md", "Other", "Move it to the <wiki> & link there.", "Your note is recorded", finding.Noted},
		{"docs/money.md", "billing.md", "Yes", "", "Your Yes is recorded", finding.Accepted},
	} {
		repo.Commit(map[string]string{c.page: "# Usage\n\nRead about [" + strings.TrimSuffix(c.about, ".md") + "](" + c.about + ").\n"})
		run[briefing.Briefing](o, "", "scout", repo.Dir)
		p.open(o.takeMail())
		p.tap(card(c.about), c.button)
		p.shows("What Confirm will do", c.about)
		if c.note != "" {
			p.fill("note", c.note)
		}
		p.tap("", "Confirm")
		p.shows(c.says, c.note)
		decided := run[[]record.Finding](o, "", "findings", repo.Dir, "--state", string(c.state))
		if len(decided) != 1 || !strings.Contains(decided[0].Text(), c.about) || decided[0].Decision.Note != c.note {
			t.Fatalf("after %s, the findings that are %s: %+v", c.button, c.state, decided)
		}
	}

	p.open(o.takeMail())
	p.shows("You said Yes", "billing.md")

	// The rejected link moves down its page, and a new one breaks, so that there is a second email.
	repo.Commit(map[string]string{
		"docs/usage.md": "# Usage\n\nStart here.\n\nThen read about [coupons](coupons.md).\n",
		"docs/ship.md":  "# Shipping\n\nSee the [carriers](carriers.md).\n",
	})
	next := run[briefing.Briefing](o, "", "scout", repo.Dir)
	if !slices.ContainsFunc(next.Findings, func(j finding.Judged) bool { return j.Verdict == finding.Rejected }) {
		t.Errorf("the next scout did not meet the No again: %+v", next.Findings)
	}
	p.open(o.takeMail())
	if p.shows("carriers.md"); strings.Contains(p.text(), "coupons") {
		t.Errorf("the next email raises the No: %s", p.text())
	}

	p.tap("", "Dashboard")
	p.shows("1 finding needs your call")
	p.tap("//nav", "Activity")
	p.tap("//nav", "Rejections")
	p.tap("", "Undo")
	p.shows("Waiting for an answer again", "Yes", "No", "Other")
	p.tap("//footer", "Back")
	p.tap("//nav", "Inbox")
	p.shows("2 findings need your call", "coupons.md")
}

func TestOffLoopbackTheBrowserGivesThePassphraseOnce(t *testing.T) {
	// The server is told that its address is public, as behind a tunnel. Nothing connects to that name.
	o, repo, p := serving(t, "http://saturday.example.test"), brokenLinks(t), newPhone(t)
	run[briefing.Briefing](o, "", "scout", repo.Dir)
	email := o.takeMail()
	p.open(email)
	p.tap(card("billing.md"), "Yes")
	p.shows("saturday passphrase")

	run[struct{}](o, "\ufeffcafé au lait\r\n", "passphrase")
	p.open(email)
	p.tap("", "Pause")
	p.tap("", "Pause")
	p.shows("Saturday is paused")
	p.fill("passphrase", "tea with milk")
	p.tap("", "Resume")
	p.shows("not the passphrase")
	p.fill("passphrase", "café au lait")
	p.tap("", "Resume")
	p.shows("running again")

	p.open(email)
	p.tap(card("billing.md"), "Yes")
	p.tap("", "Confirm")
	p.shows("Your Yes is recorded")

	p.open(run[struct{ URL string }](o, "", "link", repo.Dir, "--for", "90d").URL)
	p.shows("2 findings need your call")
}

func TestAScoutThatCannotStartIsAnAlertAndOneEmail(t *testing.T) {
	o, repo, p := serving(t, ""), gittest.New(t, map[string]string{"README.md": "# Shop\n"}), newPhone(t)
	run[briefing.Briefing](o, "", "scout", repo.Dir)
	repo.Commit(map[string]string{".saturday/config.yaml": "ignor: [x]\n"})
	for range 2 {
		if code := cli.Run(t.Context(), []string{"scout", repo.Dir}, o.process("", io.Discard, io.Discard)); code != 2 {
			t.Fatalf("the scout exited with %d", code)
		}
	}
	p.open(o.takeMail())
	p.shows("could not start", "ignor")
	p.tap("", "Dashboard")
	p.shows("The latest audit did not finish", "ignor")

	repo.Commit(map[string]string{".saturday/config.yaml": "# Nothing is set.\n"})
	run[briefing.Briefing](o, "", "scout", repo.Dir)
	p.tap("//nav", "Inbox")
	p.shows("Nothing needs your call")
}
