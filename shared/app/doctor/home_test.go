package doctor

import (
	"net/http"
	"slices"
	"testing"

	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
)

func TestMail(t *testing.T) {
	for name, c := range map[string]struct {
		account mailtest.Options
		from    string
		want    []Status
	}{
		"verified":         {mailtest.Options{Domains: []string{"example.com"}}, "Saturday <s@Example.com>", []Status{OK, OK}},
		"not verified":     {mailtest.Options{Domains: []string{"example.org"}}, "s@example.com", []Status{OK, Failed}},
		"may only send":    {mailtest.Options{SendOnly: true}, "s@example.com", []Status{OK, OK}},
		"Resend's own":     {mailtest.Options{}, "", []Status{OK, Warning}},
		"key is not known": {mailtest.Options{APIKey: "another"}, "", []Status{Failed}},
	} {
		service := mailtest.Serve(t, c.account)
		laptop := Laptop{Home: Home{
			Settings: settings.Settings{Mail: settings.Mail{From: c.from, To: []string{"owner@example.com"}}},
			Vault:    local.New(t.TempDir(), func(string) string { return "key" }),
			Resend:   func(key string) Resend { return resend.New(&http.Client{}, service.URL, key) },
		}}
		results := laptop.mail(t.Context())
		if !slices.EqualFunc(results, c.want, func(r Result, s Status) bool { return r.Status == s && (s == OK) == (r.Remedy == "") }) {
			t.Errorf("%s: %+v", name, results)
		}
	}
}
