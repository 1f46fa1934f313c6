package web

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/check/voice/extract"

	"github.com/saturday/saturday/shared/check/voice"
)

const (
	// maxPaste keeps a check well inside a request's time, and maxHits keeps the result readable.
	maxPaste = 100_000
	maxHits  = 200
)

// voicePage is the page that scores pasted prose.
type voicePage struct {
	form
	Text    string
	Report  *voice.Report
	Unshown int
	// Repo names the repository whose overlay applies. It is empty while several are shown.
	Repo    string
	Overlay voice.Overlay
	Over    bool
}

// voicePanel stores nothing, so its POST is answered in place.
func voicePanel(_ context.Context, d *dashboardVisit) (page, error) {
	p := voicePage{form: form{Action: d.to("voice", nil)}, Text: d.field("text")}
	if shown := d.shown(); len(shown) == 1 {
		p.Repo, p.Overlay = d.names[shown[0].ID], shown[0].Voice
	}
	shown := show("Voice", "voice.html", &p)
	if shown.showsTyped = true; len(p.Text) > maxPaste {
		return p.refuse(shown, &formError{http.StatusRequestEntityTooLarge, "That is over 100 kB. Paste a part of it, or run `saturday voice` on the file.", "text"})
	}
	if d.posted() {
		prose, err := extract.Read("That", strings.NewReader(p.Text))
		if err != nil {
			return p.refuse(shown, &formError{http.StatusUnprocessableEntity, err.Error() + ".", "text"})
		}
		report := voice.Builtin().Check(prose, p.Overlay)
		// Bans come first, so that none is among the hits that are left out.
		report.Hits = slices.Concat(hitsThatBan(report, true), hitsThatBan(report, false))
		p.Over = report.Score > p.Overlay.Limit(100)
		p.Unshown = max(len(report.Hits)-maxHits, 0)
		report.Hits = report.Hits[:len(report.Hits)-p.Unshown]
		p.Report = &report
	}
	return shown, nil
}

func hitsThatBan(r voice.Report, ban bool) []voice.Hit {
	return slices.DeleteFunc(slices.Clone(r.Hits), func(h voice.Hit) bool { return h.Ban != ban })
}
