package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

//go:embed templates
var files embed.FS

//go:embed style.css
var styleFile string

var templates = sync.OnceValues(func() (*template.Template, error) {
	return template.New("").Funcs(functions()).ParseFS(files, "templates/*.html")
})

// style has no carriage returns, since a browser drops them before it checks the hash in the content policy.
var style = sync.OnceValue(func() string { return strings.ReplaceAll(styleFile, "\r", "") })

var contentPolicy = sync.OnceValue(func() string {
	sum := sha256.Sum256([]byte(style()))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) +
		"'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
})

func setSecurityHeaders(h http.Header) {
	h.Set("Content-Security-Policy", contentPolicy())
	h.Set("Cache-Control", "no-store")
	// With no-referrer, browsers would hide the origin of our own forms too.
	h.Set("Referrer-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Robots-Tag", "noindex, nofollow")
}

// page is a response: a template with its data, or a redirect.
type page struct {
	Title string
	// Place is the repository that the page is about, and Menu is set on the dashboard.
	Place string
	Menu  *menu
	// Onward is the way forward that ends the page. If it is not set, visit.onward chooses one.
	Onward anchor
	// showsTyped is set if the page puts what was typed back in its form. Otherwise the layout shows it after a refusal.
	showsTyped bool

	status   int
	body     func(*template.Template, io.Writer) error
	location string
}

// menu is the dashboard's navigation.
type menu struct {
	// Places are its parts, and Pages are those of the current part.
	Places, Pages []anchor
	// Choose leads to the list of repositories, if there are several.
	Choose string
}

type anchor struct {
	Label, URL string
	Current    bool
}

// show makes a page of the template with that file name. The template runs when the page is written,
// so data may be a pointer to something that is still being filled in.
func show[T any](title, name string, data T) page {
	return page{Title: title, status: http.StatusOK, body: func(t *template.Template, w io.Writer) error {
		return t.ExecuteTemplate(w, name, data)
	}}
}

// seeOther ends a POST, so that reloading the page repeats nothing.
func seeOther(location string) page { return page{status: http.StatusSeeOther, location: location} }

func (p page) withStatus(status int) page {
	p.status = status
	return p
}

func (p page) about(place string) page {
	p.Place = place
	return p
}

// frame is the data of the layout.
type frame struct {
	page
	Back, Typed string
	Style       template.CSS
	Body        template.HTML
}

// write sends nothing unless the whole page renders. An error means that it did not.
func (p page) write(w http.ResponseWriter, v *visit) error {
	if p.location != "" {
		w.Header().Set("Location", p.location)
		w.WriteHeader(p.status)
		return nil
	}
	t, err := templates()
	if err != nil {
		return err
	}
	var body, whole bytes.Buffer
	if err := p.body(t, &body); err != nil {
		return err
	}
	f := frame{page: p, Back: v.back(), Style: template.CSS(style()), Body: template.HTML(body.String())}
	if f.Onward.Label == "" {
		f.Onward = v.onward(v.request.Context())
	}
	if p.status >= http.StatusBadRequest && !p.showsTyped {
		f.Typed = v.typed()
	}
	if err := t.ExecuteTemplate(&whole, "layout.html", f); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(whole.Len()))
	w.WriteHeader(p.status)
	if v.request.Method != http.MethodHead {
		_, _ = whole.WriteTo(w) // fails only if the visitor has left
	}
	return nil
}
