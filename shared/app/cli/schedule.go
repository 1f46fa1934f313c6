package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/app/timer"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/wire"
)

type scheduleOptions struct {
	at, with                         string
	print, remove, serve, run, ifDue bool
}

func (p *program) schedule() *cobra.Command {
	var o scheduleOptions
	command := &cobra.Command{
		Use:   "schedule [DIR]",
		Short: "Scout a checkout every week on this machine",
		Long: `Install a weekly scout as a systemd user timer, a launchd agent or a cron line. It catches up after sleep.

Each run fetches origin's default branch and audits that, without touching the working tree. The schedule keeps this shell's
SATURDAY_ variables, and secrets among them are stored in Saturday's home. Run this again after you change them.`,
		Example: `  saturday schedule --serve          weekly, and keep the pages behind the email's buttons running
  saturday schedule --at 'mon 07:30' --print
  saturday schedule --remove`,
		Args: takes(0, 1),
	}
	flags := command.Flags()
	flags.StringVar(&o.at, "at", "sat 06:00", "the `day and time`, in this machine's zone")
	flags.StringVar(&o.with, "with", "", "the `scheduler`: systemd, launchd or cron (default: the one that suits this machine)")
	flags.BoolVar(&o.serve, "serve", false, "also keep saturday serve running")
	flags.BoolVar(&o.print, "print", false, "show what would be installed, and change nothing")
	flags.BoolVar(&o.remove, "remove", false, "end the schedule")
	flags.BoolVar(&o.run, "run", false, "do now what the schedule does")
	flags.BoolVar(&o.ifDue, "if-due", false, "with --run: only if there has been no run since the latest --at")
	command.MarkFlagsMutuallyExclusive("print", "remove", "run")
	command.RunE = func(command *cobra.Command, args []string) error {
		when, err := timer.ParseWeekly(o.at)
		switch {
		case err != nil:
			return usagef("--at: %v", err)
		case o.run:
			return p.runScheduled(command.Context(), dirArgument(args), when, o.ifDue)
		}
		return p.atLocalHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			return p.changeSchedule(ctx, home, dirArgument(args), when, o)
		})(command, args)
	}
	return command
}

type scheduleResult struct {
	Repo      string       `json:"repo"`
	Scheduler string       `json:"scheduler"`
	At        string       `json:"at,omitempty"`
	Installed bool         `json:"installed"`
	Command   []string     `json:"command,omitempty"`
	Files     []timer.File `json:"files,omitempty"`
}

// jobName is the same for one repository of one home, so that installing again replaces the job.
func jobName(home *wire.LocalHome, what string) string {
	return "saturday-" + record.Tag(home.Dir+"\n"+what)
}

func serveJobName(home *wire.LocalHome) string { return jobName(home, "") + "-serve" }

func (p *program) changeSchedule(ctx context.Context, home *wire.LocalHome, dir string, when timer.Weekly, o scheduleOptions) error {
	scheduler, err := timer.Choose(ctx, o.with, p.Getenv)
	if err != nil {
		return usageError{err}
	}
	order, checkout, err := scheduledOrder(ctx, home, dir)
	if o.remove && order.Repo != "" { // the checkout may be gone
		return p.removeSchedule(ctx, home, scheduler, order.Repo)
	} else if err != nil {
		return err
	}
	unattended := home.Unattended(p.Environ)
	jobs, err := scheduleJobs(home, scheduler, unattended, order, when, o)
	if err != nil {
		return err
	}
	result := scheduleResult{Repo: order.Repo, Scheduler: scheduler.Name(), At: when.String(), Installed: !o.print, Command: jobs[0].Command}
	var texts []string
	for _, job := range jobs {
		for _, file := range scheduler.Files(job) {
			result.Files, texts = append(result.Files, file), append(texts, "# "+cmp.Or(file.Path, "crontab")+"\n"+file.Text)
		}
	}
	if o.print {
		return printResult(p, result, "%s", strings.TrimSpace(strings.Join(texts, "\n")))
	}
	if _, err := checkout.DefaultBranch(ctx); err != nil {
		return fmt.Errorf("origin cannot be reached, so nothing was scheduled: %w", err)
	}
	if err := p.install(ctx, home, scheduler, unattended, jobs); err != nil {
		return err
	}
	if err := schedule.Weekly(ctx, home.Env, order); err != nil {
		return err
	}
	p.adviseOnSchedule(ctx, home, scheduler, o)
	return printResult(p, result, "%s will be scouted every %s, by %s. To try it now, run: saturday schedule --run", order.Name, when, scheduler.Name())
}

func scheduleJobs(home *wire.LocalHome, scheduler timer.Scheduler, u wire.Unattended, order flow.Order, when timer.Weekly, o scheduleOptions) ([]timer.Job, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if strings.Contains(program, "=") { // env would take it for a variable
		return nil, fmt.Errorf("the program's path, %s, has an = in it; install it elsewhere", program)
	}
	start := slices.Concat([]string{"/usr/bin/env"}, u.Variables, []string{program})
	weekly := timer.Job{
		Name: jobName(home, order.Repo), When: &when, Log: filepath.Join(home.Dir, "schedule.log"),
		Command: slices.Concat(start, []string{"schedule", "--run", order.Dir}),
	}
	if scheduler.Polls() {
		weekly.Command = append(weekly.Command, "--if-due", "--at", when.String())
	}
	jobs := []timer.Job{weekly}
	if o.serve {
		jobs = append(jobs, timer.Job{Name: serveJobName(home), Log: filepath.Join(home.Dir, "serve.log"), Command: slices.Concat(start, []string{"serve", "--local"})})
	}
	return jobs, weekly.Check()
}

func (p *program) install(ctx context.Context, home *wire.LocalHome, scheduler timer.Scheduler, u wire.Unattended, jobs []timer.Job) error {
	for _, name := range slices.Sorted(maps.Keys(u.Secrets)) {
		if err := home.Vault.Put(ctx, name, u.Secrets[name]); err != nil {
			return err
		}
		p.remark("Stored the %s in %s, where only you can read it.", name, filepath.Join(home.Dir, "secrets"))
	}
	for _, job := range jobs {
		if err := scheduler.Install(ctx, job); err != nil {
			return fmt.Errorf("%w\nChoose another scheduler with --with, or see what to install by hand with --print", err)
		}
	}
	return nil
}

func (p *program) adviseOnSchedule(ctx context.Context, home *wire.LocalHome, scheduler timer.Scheduler, o scheduleOptions) {
	if home.Settings.For(settings.Research).Model == "" {
		p.remark("No model is named, so it will check only the docs. Set SATURDAY_MODEL and run this again.")
	}
	if !home.Mailer().Delivers(ctx) {
		p.remark("Emails will only be files in %s. To get them, set SATURDAY_RESEND_KEY and SATURDAY_MAIL_TO and run this again.", filepath.Join(home.Dir, "outbox"))
	}
	switch {
	case !o.serve:
		p.remark("An email's buttons work only while saturday serve runs. To keep it running, add --serve.")
	case scheduler.Name() == "cron":
		p.remark("Cron starts saturday serve at the next boot. Until then, start it yourself.")
	}
	if scheduler.Name() == "systemd" {
		p.remark("It runs while you are logged in. To run it at other times too: loginctl enable-linger")
	}
}

func (p *program) removeSchedule(ctx context.Context, home *wire.LocalHome, scheduler timer.Scheduler, repo string) error {
	found, err := scheduler.Remove(ctx, jobName(home, repo))
	if err != nil {
		return err
	}
	result := scheduleResult{Repo: repo, Scheduler: scheduler.Name()}
	others, err := schedule.Unschedule(ctx, home.Env, repo)
	if err == nil && others == 0 {
		_, err = scheduler.Remove(ctx, serveJobName(home))
	}
	switch {
	case err != nil:
		return err
	case !found:
		return printResult(p, result, "%s has no schedule for %s. If you chose another scheduler, name it with --with.", scheduler.Name(), repo)
	}
	return printResult(p, result, "%s is no longer scheduled.", repo)
}
