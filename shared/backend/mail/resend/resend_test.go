package resend

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/testenv"
)

func start(t *testing.T, options mailtest.Options) (*Sender, *mailtest.Resend) {
	service := mailtest.Serve(t, options)
	return New(&http.Client{}, service.URL, "key"), service
}

// fails sends, and checks all of the error but its words.
func fails(t *testing.T, sender *Sender, want mail.Error) {
	t.Helper()
	_, err := sender.Send(t.Context(), "k", mailtest.Sample())
	got, ok := errors.AsType[*mail.Error](err)
	if !ok || got.Final != want.Final || got.Unknown != want.Unknown || got.RetryAfter != want.RetryAfter {
		t.Errorf("got %#v, want %#v", err, want)
	}
}

func TestConforms(t *testing.T) {
	sender, service := start(t, mailtest.Options{})
	mailtest.Conform(t, sender, func() int { return len(service.Sent()) })
}

func TestRetriesSendOnceUntilTheKeyIsForgotten(t *testing.T) {
	now := time.Now()
	sender, service := start(t, mailtest.Options{Now: func() time.Time { return now }})
	service.Fail(mailtest.RateLimited(time.Second), mailtest.DailyQuota(), mailtest.MonthlyQuota(),
		mailtest.Fault{Status: http.StatusForbidden}, mailtest.Outage(),
		mailtest.Fault{Drop: true, After: true, During: func() { fails(t, sender, mail.Error{Unknown: true}) }})
	for _, want := range []mail.Error{{RetryAfter: time.Second}, {Final: true}, {Final: true}, {Final: true}, {Unknown: true}, {Unknown: true}} {
		fails(t, sender, want)
	}
	for _, want := range []int{1, 2} {
		_, err := sender.Send(t.Context(), "k", mailtest.Sample())
		if err != nil || len(service.Sent()) != want {
			t.Errorf("%d emails, %v; want %d", len(service.Sent()), err, want)
		}
		now = now.Add(24 * time.Hour)
	}
}

func TestSetUpMistakes(t *testing.T) {
	sender, _ := start(t, mailtest.Options{SendOnly: true, Domains: []string{"example.org"}})
	testenv.Want(t, sender.Check(t.Context()), nil)
	fails(t, sender, mail.Error{Final: true})
}

func TestABadKeyIsNamedByEveryCall(t *testing.T) {
	for name, account := range map[string]mailtest.Options{"unknown": {APIKey: "other"}, "inactive": {Inactive: true}} {
		sender, _ := start(t, account)
		_, sending := sender.Send(t.Context(), "k", mailtest.Sample())
		_, _, listing := sender.Verified(t.Context())
		for _, err := range []error{sender.Check(t.Context()), listing, sending} {
			if err == nil || !strings.HasSuffix(err.Error(), "check the Resend API key") {
				t.Errorf("an %s key: %v", name, err)
			}
		}
	}
}
