package browser

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page, light and dark, in this folder")

// tick taps the checkbox of the finding with a title.
func (p phone) tick(title string) {
	p.t.Helper()
	*p.taps++
	must(p.t, chromedp.Do(p.tab, chromedp.Click(chromedp.Search(fmt.Sprintf(`//li[contains(., %q)]/label`, title)))))
}

func (p phone) inView(selector string) bool {
	return evaluate[bool](p, fmt.Sprintf(`(r => r.height > 0 && r.top >= 0 && r.bottom <= innerHeight)(document.querySelector(%q).getBoundingClientRect())`, selector))
}

func TestTwentyMinorFindingsAreClearedInAFewTaps(t *testing.T) {
	w, p := newWeek(serving(t, "")), newPhone(t)
	t.Chdir(t.TempDir()) // outside a checkout, the commands cover every repository
	w.addGrave()
	w.addMinor(22)
	p.open(w.dashboard())
	if p.inView("#several") {
		t.Error("the answers are shown before anything is selected")
	}

	// Two are answered from far down the list, and the page comes back at that spot.
	p.tick("Step 15 of")
	p.tick("Step 16 of")
	if !p.inView("#several") {
		t.Error("the answers are not in reach")
	}
	p.tap("//form", "No")
	p.tap("", "Confirm")
	if p.shows("Your No is remembered"); !p.inView(".notice") || !p.inView(".notice + li") || evaluate[int](p, `Math.round(scrollY)`) < 500 ||
		!strings.Contains(evaluate[string](p, `document.querySelector(".notice + li").innerText`), "Step 17 of") {
		t.Errorf("the page did not return to the spot: %s", p.text())
	}

	*p.taps = 1 // the link in the email
	p.open(w.dashboard())
	p.tap("//nav", "low")
	p.tap("", "Select all 20")
	p.tap("//form", "No")
	p.shows("Say No to 20 findings?", "It costs nothing")
	p.tap("", "Confirm")
	p.shows("For each of 20 findings", "2 findings need your call")
	if refused := run[[]record.Finding](w.owner, "", "findings", "--state", string(finding.Declined)); len(refused) != 22 || *p.taps > 10 {
		t.Errorf("%d findings are refused after %d taps", len(refused), *p.taps)
	}
	t.Log("taps:", *p.taps)
}

func TestEveryPageFitsAPhone(t *testing.T) {
	w, p := newWeek(serving(t, "")), newPhone(t)
	t.Chdir(t.TempDir()) // outside a checkout, the commands cover every repository
	w.addGrave()
	w.addMinor(4)
	w.addBuilds()
	w.put(w.finding(finding.Medium, "correctness", "`Save` تتجاهل\u200f الخطأ من `file.Close()` دائما", "store/orders.go"))
	p.open(w.dashboard())

	// Right-to-left text starts at the right, and its code still reads from the left.
	const positions = `[...document.querySelectorAll("h3 code")].map(c => Math.round(c.getBoundingClientRect().right))`
	if right := evaluate[[]int](p, positions); len(right) != 2 || right[0] <= right[1] || strings.Contains(p.text(), `\u200f`) {
		t.Errorf("the code spans end at %v in: %s", right, p.text())
	}
	if rows := evaluate[int](p, `new Set([...document.querySelectorAll(".places a")].map(a => a.offsetTop)).size`); rows != 1 {
		t.Errorf("the places take %d rows", rows)
	}
	p.look("inbox", "2 things need you", "7 findings need your call")
	p.tick("A coupon can")
	p.tick("Step 1 of")
	p.look("selection")
	p.tap("//form", "No")
	p.look("confirm-several", "Say No to 2 findings?")
	p.tap("", "Confirm")
	p.look("answered", "Your No is remembered")
	for _, step := range []struct{ name, within, label, says string }{
		{"confirm", "//details[@open]", "Yes", "What Confirm will do"},
		{"", "//footer", "Back", ""},
		{"extend", "//ul[@class='alerts']/li[1]", "", "Extend this build?"},
		{"", "//footer", "Back", ""},
		{"build", "//ul[@class='alerts']/li[2]", "", "a coupon can exceed the total"},
		{"builds", "//nav", "Builds", "A branch is ready"},
		{"decided", "//nav", "Decided", "See the build"},
		{"rejections", "//nav", "Rejections", "Undo this No"},
		{"undone", "//article[1]", "Undo", "Waiting for an answer again"},
		{"confirm-other", "//main", "Other", "Your note"},
		{"", "//footer", "Back", ""},
		{"runs", "//nav", "Runs", "Orders can be lost"},
		{"run", "//main", "", "already said No"},
		{"topics", "//nav", "Insights", "$4.00"},
		{"spend", "//nav", "Spend", "$7.68"},
		{"patterns", "//nav", "Patterns", "1 correction"},
		{"switches", "//nav", "Controls", "autoship"},
		{"switch", "//li[1]", "Turn off", "Pause Saturday?"},
		{"paused", "//main", "Pause", "Saturday is paused"},
		{"", "//footer", "Back", ""},
		{"voice", "//nav", "Voice", "Score it"},
		{"repositories", "//nav", "Repositories", "6 waiting"},
	} {
		p.tap(step.within, step.label)
		p.look(step.name, step.says)
	}

	w.addTrouble()
	p.open(w.dashboard() + "?topic=correctness")
	p.look("trouble", "Saturday is paused", "1 task has failed", "a test fails with the change")
	p.tap("", "See the build")
	p.look("failed-build", "The fix did not pass the tests", "TestRefundTotals")
	p.tap("//nav", "Inbox")
	p.tap("", "Select all")
	p.tap("//form", "Yes")
	p.look("confirm-several-yes", "Say Yes to 7 findings?")
	p.open(w.dashboard() + "?page=stuck")
	p.look("stuck", "not verified")
	p.open(w.dashboard() + "x")
	p.look("altered", "has been altered")
}

// look is shows, and saves pictures of the page if the flag asks for them.
func (p phone) look(name string, phrases ...string) {
	p.t.Helper()
	if p.shows(phrases...); *screenshots == "" || name == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(p.tab, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		must(p.t, err)
		picture, err := chromedp.Run(p.tab, chromedp.FullScreenshot(100))
		must(p.t, err)
		must(p.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+scheme+".png"), picture, 0o600))
	}
}
