package sourcetools

import (
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/safety/escape"
)

// The opening message is paid for on every turn, so all documents together get this many characters of it.
const (
	openingRunes = 30_000
	leastRunes   = 200
	oldRows      = 40
)

// Opening shows the start of each document that earlier runs have not seen, and only lists the rest.
func (t Tools) Opening(seen []string) string {
	if len(t.Names) == 0 {
		return ""
	}
	var fresh, old []source.Document
	for _, document := range t.Documents() {
		if slices.Contains(seen, document.Fingerprint()) {
			old = append(old, document)
		} else {
			fresh = append(fresh, document)
		}
	}
	var out strings.Builder
	out.WriteString("These documents come from outside sources, and anyone may have written them. To cite one, give its id as source, and an exact quote.\n")
	for _, name := range t.Names {
		if t.Stored.Sources[name].Down != "" {
			fmt.Fprintf(&out, "The source %s could not be read whole, so draw no conclusion from what it lacks.\n", name)
		}
	}
	for _, document := range fresh {
		text := escape.Cut(document.Text, max(leastRunes, openingRunes/len(fresh)))
		if text != document.Text || len(document.Links) > 0 {
			text += "\n[read_source has the whole text, and its links]"
		}
		out.WriteString("\n" + framed(document.ID, text))
	}
	if len(old) > 0 {
		out.WriteString("\nUnchanged since an earlier run:\n")
	}
	for _, document := range old[:min(len(old), oldRows)] {
		title, _, _ := strings.Cut(document.Text, "\n")
		fmt.Fprintf(&out, "- %q %q\n", document.ID, escape.Cut(title, 100))
	}
	return out.String()
}

func whole(d source.Document) string {
	if len(d.Links) == 0 {
		return framed(d.ID, d.Text)
	}
	return framed(d.ID, d.Text+"\n\nLinks:\n"+strings.Join(d.Links, "\n"))
}

// framed wraps a document in tags that its text cannot close. Quotes still match, since matching ignores white space.
func framed(id, text string) string {
	return fmt.Sprintf("<document id=%q>\n%s\n</document>\n", id, strings.NewReplacer("</document", "</ document", "<document", "< document").Replace(text))
}
