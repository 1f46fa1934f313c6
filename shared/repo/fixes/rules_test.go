package fixes

import (
	"maps"
	"strings"
	"testing"
)

const till = `def charge(order):
    log.info("charging")
    rows = query("SELECT id FROM orders")
    if not rows:
        raise Missing("there are no orders")
    save(order)
    check(order)
    return order.net_price * 2
`

// want checks that the story's one fix is left out for a reason, or is a case if the reason is empty.
func (s story) want(reason Reason) {
	s.t.Helper()
	cases, leftOut := 1, map[Reason]int{}
	if reason != "" {
		cases, leftOut[reason] = 0, 1
	}
	if found := s.later(); len(found.Fixes) != cases || !maps.Equal(found.LeftOut, leftOut) {
		s.t.Errorf("got %+v, want the reason %q", found, reason)
	}
}

func TestTheShapeOfADiff(t *testing.T) {
	t.Parallel()
	steps := func(n int) string { return strings.Repeat("    step(order)\n", n) + "    save(" }
	for name, c := range map[string]struct {
		old, text string
		want      Reason
	}{
		"a message":       {"there are no orders", "no order was found", OnlyText},
		"logging":         {`log.info("charging")`, `log.debug("charging", order)`, OnlyText},
		"a comment":       {"* 2", "* 2  # with tax", OnlyText},
		"a query":         {"FROM orders", "FROM orders WHERE open", ""},
		"the order":       {"    save(order)\n    check(order)", "    check(order)\n    save(order)", ""},
		"a long fix":      {"    save(", steps(maxGrowth), ""},
		"mostly new code": {"    save(", steps(maxGrowth + 1), Addition},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStory(t, map[string]string{"till.py": till})
			s.change("Fix the charge", "till.py", c.old, c.text)
			s.want(c.want)
		})
	}
}

func TestACaseNeedsASignOfFailure(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		message string
		tested  bool
		want    Reason
	}{
		{"fix(till): charge the net price", false, NoFailure},
		{"fix(till): charge the net price", true, ""},
		{"fix: charge the net price\n\nThe total was wrong.", false, ""},
		{"fix: charge the net price\n\nFixes #12", false, ""},
		{"fix: charge the net price\n\n* fix: first try\n* fix spacing", false, NoFailure},
		{"fix: prevent a double charge", false, ""},
		{"Do not double the price", true, NoFailure},
		{"fix: allow single prices\n\nUsers got the wrong idea. Fixes #12", true, NoFailure},
		{"fix: remove the factor that made totals wrong", false, ""},
		{"Fix wrong totals and add a discount", true, NoFailure},
	} {
		t.Run(c.message, func(t *testing.T) {
			t.Parallel()
			s := newStory(t, map[string]string{"till.py": till})
			files := map[string]string{"till.py": strings.Replace(till, " * 2", "", 1)}
			if c.tested {
				files["test_till.py"] = "assert charge(one) == 1\n"
			}
			s.Commit(files)
			s.Git("commit", "--amend", "-qm", c.message)
			s.want(c.want)
		})
	}
}

func TestAFixThatUsesALaterNameIsLeftOut(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]Reason{"gift_card": LaterCause, "tax_rate": "", "brand_new": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStory(t, map[string]string{"till.py": till, "rates.py": "tax_rate = 2\n"})
			s.change("Add gift cards", "till.py", "def charge", "gift_card = tax_rate\ndef charge")
			s.change("Fix the charge", "till.py", "* 2", "* "+name)
			s.want(want)
		})
	}
}

func TestAFixWhoseTitleNamesLaterCodeIsLeftOut(t *testing.T) {
	t.Parallel()
	for title, want := range map[string]Reason{"Fix the charge for a voucher": LaterCause, "Fix the charge for an order": ""} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			s := newStory(t, map[string]string{"till.py": till})
			s.change("Add vouchers", "till.py", "def charge", "voucher = 5\ndef charge")
			s.change(title, "till.py", " * 2", "")
			s.want(want)
		})
	}
}

func TestAFixThatBlamesALaterCommitIsLeftOut(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]Reason{
		"A regression from LATER.":   LaterCause,
		"This was introduced in #7.": LaterCause,
		"A regression from BASE.":    "",
		"A regression, seen in #71.": "",
		"Tested together with #7.":   "",
	} {
		t.Run(body, func(t *testing.T) {
			t.Parallel()
			s := newStory(t, map[string]string{"till.py": till, "cart.py": cart})
			later := s.change("Double in the cart (#7)", "cart.py", "return sum", "return 2 * sum")
			ids := strings.NewReplacer("LATER", later[:8], "BASE", s.base[:8])
			s.change("Fix the charge\n\n"+ids.Replace(body), "till.py", " * 2", "")
			s.want(want)
		})
	}
}
