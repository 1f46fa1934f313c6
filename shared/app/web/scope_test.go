package web_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

const payroll, payrollTitle = "example.test/payroll", "Salaries are rounded down"

func twoRepositories(t *testing.T, base string) *rig {
	r := newRig(t, base)
	r.add(title)
	r.put(&record.Repo{ID: payroll, Name: "payroll"}, waiting(payroll, payrollTitle))
	return r
}

func TestAnEmailedLinkOpensItsRepositoryAloneUntilThePassphraseIsGiven(t *testing.T) {
	r := twoRepositories(t, cloud)
	r.setPassphrase(passphrase)
	failed := record.NewEffect(record.SendMail, "", "welcome", r.now)
	failed.Error = "payroll's email bounced"
	r.put(failed)
	link, phone := r.link("", signing.Dashboard), r.device()

	for _, page := range []string{"", "decided", "builds", "rejections", "patterns", "briefings", "topics", "charts", "voice", "stuck", "repositories"} {
		for _, repo := range []string{"", "all", "unknown", record.Tag(payroll)} {
			phone.get(link+"?"+url.Values{"page": {page}, "repo": {repo}}.Encode()).want(http.StatusOK).lacks("payroll", payrollTitle)
		}
	}
	r.brief(payroll, briefing.Briefing{Repo: payroll})
	past := link + "?page=briefing&run=" + record.RunID(payroll, r.now)
	phone.get(past).want(http.StatusNotFound)
	phone.get(link).want(http.StatusOK, title).follow("Repositories").
		press("Open", "passphrase", "a wrong guess").want(http.StatusForbidden).lacks("payroll").
		press("Open", "passphrase", passphrase).follow("payroll").want(http.StatusOK, payrollTitle)
	phone.get(past).want(http.StatusOK)
	r.device().get(link + "?repo=all").lacks(payrollTitle)
}

func TestALinkWithNoRepositoryOfItsOwn(t *testing.T) {
	r := twoRepositories(t, cloud)
	open := func(repo, subject string) screen {
		return r.device().get(r.linker.URL(r.now, repo, subject, signing.Dashboard))
	}
	open("", "").want(http.StatusOK, "saturday passphrase").lacks(title, payrollTitle)
	open("example.test/removed", "").lacks(title, payrollTitle)
	open("", signing.AllRepos).want(http.StatusOK, title, payrollTitle)
	r.setPassphrase(passphrase)
	open("", "").press("Open", "passphrase", passphrase).want(http.StatusOK, title, payrollTitle)
}

func TestOnLoopbackALinkReadsEverythingButYesAsksForAPassphraseThatIsSet(t *testing.T) {
	r := twoRepositories(t, laptop)
	r.setPassphrase(passphrase)
	browser, f := r.device(), r.add("another")
	browser.get(r.link("", signing.Dashboard)+"?repo=all").want(http.StatusOK, title, payrollTitle)
	form := browser.get(r.link(f.ID, signing.Yes)).press("Confirm").want(http.StatusForbidden, "Enter your passphrase")
	r.wantState(f, finding.Waiting)
	form.press("Confirm", "passphrase", passphrase).want(http.StatusOK, "Your Yes is recorded")
	browser.get(r.link(r.add("a third").ID, signing.Yes)).lacks("Passphrase")
}

func TestConfirmAsksBeforeAHoleIsPublished(t *testing.T) {
	const choice = "Publish the details"
	r := newRig(t, laptop)
	r.builds.pull = true
	r.device().get(r.link(r.add(title).ID, signing.Yes)).lacks(choice)
	for _, ticked := range []string{"", "true"} {
		f := r.add("SQL injection in search " + ticked)
		r.device().get(r.link(f.ID, signing.Yes)).want(http.StatusOK, choice, "do not describe it").press("Confirm", "disclose", ticked).want(http.StatusOK)
		if got := r.latest(f).Decision.Disclose; got != (ticked != "") {
			t.Errorf("with %q, the choice is %v", ticked, got)
		}
	}
}
