package browser

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/saturday/saturday/shared/testenv"
)

const phoneWidth = 390

// phone is a tab of headless Chromium, as wide as a phone.
type phone struct {
	t    *testing.T
	tab  context.Context
	taps *int
}

func newPhone(t *testing.T) phone {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Tool(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true), chromedp.StartTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 4*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(phoneWidth, 844)))
	return phone{t, ctx, new(0)}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func evaluate[T any](p phone, script string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.tab, chromedp.Evaluate[T](script))
	must(p.t, err)
	return value
}

func (p phone) open(address string) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.tab, chromedp.Navigate(address)))
}

// tap clicks the link or button with a label, within what an XPath selects, and waits for the next page.
func (p phone) tap(within, label string) {
	p.t.Helper()
	path := fmt.Sprintf(`%s//*[self::a or self::button][starts-with(., %q)]`, within, label)
	if evaluate[int](p, fmt.Sprintf(`document.evaluate(%q, document).numberValue`, "count("+path+")")) != 1 {
		p.t.Fatalf("there is not exactly one %s in: %s", path, p.text())
	}
	*p.taps++
	_, err := chromedp.RunResponse(p.tab, chromedp.Click(chromedp.Search(path)))
	must(p.t, err)
}

func (p phone) fill(id, text string) {
	p.t.Helper()
	must(p.t, chromedp.Do(p.tab, chromedp.SendKeys(chromedp.CSS("#"+id), text)))
}

func (p phone) text() string { return evaluate[string](p, `document.body.innerText`) }

// shows checks that the page says each phrase, fits the screen, and has a style sheet that its own policy allows.
func (p phone) shows(phrases ...string) {
	p.t.Helper()
	text := p.text()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			p.t.Fatalf("the page lacks %q: %s", phrase, text)
		}
	}
	if width := evaluate[int](p, `document.documentElement.scrollWidth`); width > phoneWidth {
		p.t.Errorf("the page is %d pixels wide: %s", width, text)
	}
	if evaluate[int](p, `document.styleSheets.length`) != 1 {
		p.t.Errorf("the page has no style: %s", text)
	}
}
