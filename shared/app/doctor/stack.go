package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	redeploy = "run make deploy"
	mayRead  = "check that your AWS credentials may read it"
	// A run may queue behind others for hours. At a day, the stack's alarm goes off.
	lateAfter, overdueAfter = 6 * time.Hour, 24 * time.Hour
)

// Account reads the parts of a stack that only AWS's own APIs describe.
type Account interface {
	// Subscribers lists who receives the alarms, and who has yet to confirm.
	Subscribers(ctx context.Context) (confirmed, pending []string, err error)
	// Scheduled reports whether a schedule that is enabled calls the researcher.
	Scheduled(ctx context.Context) (bool, error)
}

// Stack is a deployed stack.
type Stack struct {
	Home
	Outputs stack.Outputs
	// BadSettings says why the settings could not be read.
	BadSettings error
	Account     Account
	// GitHub signs in as the App.
	GitHub func(context.Context) (App, error)
	// Workflow, ReproduceWorkflow and SearchWorkflow are the file names of the workflows that build, reproduce and search.
	Workflow, ReproduceWorkflow, SearchWorkflow string
	// Lateness is how long the most overdue repository has waited for a run.
	Lateness func(context.Context, stack.Schedule) (time.Duration, string, error)
}

// Checks lists the checks of a stack.
func (s Stack) Checks() []Check {
	if s.BadSettings != nil {
		return []Check{{"outputs", s.outputs}, Broken("settings", s.BadSettings, "run saturday setup"), {"secrets", s.secrets}, {"alarms", s.alarms}}
	}
	return []Check{
		{"outputs", s.outputs},
		{"settings", s.settings},
		{"secrets", s.secrets},
		{"switches", s.switches},
		{"model", s.model},
		{"bedrock", s.bedrock},
		{"mail", s.mail},
		{"github", s.installations},
		{"workflow", s.workflows},
		{"alarms", s.alarms},
		{"schedule", s.schedule},
		{"budget", s.budget},
		{"runs", s.runs},
		{"effects", s.effects},
		{"configuration", s.configuration},
		{"census", s.lintHarness},
	}
}

func (s Stack) outputs(ctx context.Context) []Result {
	o := s.Outputs
	if slices.Contains([]string{o.URL, o.Table, o.Bucket, o.Researcher, o.Machine, o.Alarms}, "") {
		return failed("some of the stack's outputs are missing", redeploy)
	}
	if _, err := s.DB.Ledger(ctx, record.Month(s.Now())); err != nil {
		return failure(err, "check that the table "+o.Table+" exists, and that your AWS credentials may read it")
	}
	return ok("the table answers; the pages are at %s", o.Pages(s.Settings.URL))
}

func (s Stack) settings(context.Context) (problems []Result) {
	if len(s.Settings.Repos) == 0 {
		problems = failed("no repository is watched", "run saturday setup --repo OWNER/NAME")
	}
	return orOK(problems, "repositories watched: %d", len(s.Settings.Repos))
}

// secrets leaves the model's key to the check of the model, since not every model needs one.
func (s Stack) secrets(ctx context.Context) (results []Result) {
	own := []vault.Name{vault.LinkKeys, vault.SealKeys, vault.PeopleKey, vault.Passphrase, vault.ResendKey, vault.GitHubApp}
	for _, name := range append(own, vault.ForSources(s.Settings.SourceVariables())...) {
		value, err := s.Vault.Get(ctx, name)
		switch {
		case errors.Is(err, vault.ErrNotSet):
			results = append(results, failed(string(name)+" is not set", "run saturday setup")...)
		case err != nil:
			results = append(results, failure(err, mayRead)...)
		case damaged(name, value):
			results = append(results, failed(string(name)+" is damaged", "run saturday setup --replace "+string(name))...)
		default:
			results = append(results, ok("%s is set", name)...)
		}
	}
	return results
}

func damaged(name vault.Name, value string) bool {
	switch name {
	case vault.LinkKeys, vault.SealKeys:
		_, err := signing.ParseKeys(value)
		return err != nil
	case vault.Passphrase:
		return !errors.Is(signing.CheckPassphrase(value, ""), signing.ErrWrongPassphrase)
	}
	return false
}

// bedrock checks the stack's own access to Bedrock. The model check cannot, since it uses the owner's credentials.
func (s Stack) bedrock(context.Context) (results []Result) {
	var inFunctions, inJobs bool
	for _, stage := range settings.Stages() {
		if model.ProviderOf(s.Settings.For(stage).Model).Auth == model.AWSCredentials {
			job := stage == settings.Build || stage == settings.Audit
			inFunctions, inJobs = inFunctions || !job, inJobs || job
		}
	}
	if inFunctions && s.Outputs.Bedrock != "yes" {
		results = failed("a bedrock/ model is named, but the stack's functions may not call Bedrock", "run make deploy GUIDED=1, and answer yes for Bedrock")
	}
	if inJobs {
		results = append(results, warning("builds use a bedrock/ model, and the stack gives a job no AWS credentials",
			"make sure that "+s.Workflow+" assumes a role of yours that may call Bedrock; docs/actions.md says how")...)
	}
	return results
}

func (s Stack) model(ctx context.Context) []Result {
	return s.models(ctx, "run saturday setup --replace model-key, or model-key-PROVIDER if it has a key of its own")
}

func (s Stack) mail(ctx context.Context) []Result {
	return s.resend(ctx, "run saturday setup --replace resend-key", "run saturday setup --mail-to ADDRESS")
}

func (s Stack) alarms(ctx context.Context) []Result {
	confirmed, pending, err := s.Account.Subscribers(ctx)
	switch {
	case err != nil:
		return failure(err, mayRead)
	case len(confirmed) > 0:
		return ok("alarms go to %s", strings.Join(confirmed, ", "))
	case len(pending) > 0:
		return failed(strings.Join(pending, ", ")+" has not confirmed, so no alarm reaches anyone", `follow the link in AWS's email "Subscription Confirmation"`)
	}
	return failed("nobody is subscribed to the alarms", "subscribe an address to "+s.Outputs.Alarms+" in the SNS console")
}

func (s Stack) schedule(ctx context.Context) []Result {
	slots, err := stack.ParseSchedule(s.Outputs.Schedule, s.Outputs.TimeZone)
	if err != nil {
		return failure(err, redeploy)
	}
	if enabled, err := s.Account.Scheduled(ctx); err != nil {
		return failure(err, mayRead)
	} else if !enabled {
		return failed("no enabled schedule calls "+s.Outputs.Researcher, "enable it in the EventBridge Scheduler console; to stop runs, use saturday pause")
	}
	return ok("enabled; the next scheduled time is %s", slots.Next(s.Now()).Format("Mon 2 Jan 2006, 15:04 MST"))
}

func (s Stack) budget(ctx context.Context) []Result {
	slots, err := stack.ParseSchedule(s.Outputs.Schedule, s.Outputs.TimeZone)
	if err != nil {
		return nil
	}
	known, err := record.List[record.Repo](ctx, s.DB, "")
	if err != nil {
		return failure(err, mayRead)
	}
	return Budget(s.Settings, known, slots, s.Now())
}

func (s Stack) runs(ctx context.Context) []Result {
	slots, err := stack.ParseSchedule(s.Outputs.Schedule, s.Outputs.TimeZone)
	if err != nil {
		return nil
	}
	late, repo, err := s.Lateness(ctx, slots)
	detail := fmt.Sprintf("the run of %s is %.0f hours late", repo, late.Hours())
	switch {
	case err != nil:
		return failure(err, mayRead)
	case late >= overdueAfter:
		return failed(detail, "make sure that nothing is paused, then read the log group "+s.Outputs.LogGroup)
	case late >= lateAfter:
		return warning(detail, "if many repositories are queued, deploy with a higher Concurrency")
	}
	return ok("no run is overdue")
}
