package wire

import (
	"context"
	"path/filepath"
	"time"

	"github.com/saturday/saturday/shared/app/doctor"
	"github.com/saturday/saturday/shared/backend/awsstack/account"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/backend/mail/resend"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/flow/prove"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/wire/models"
)

// LaptopChecks lists the checks of this machine, and of the checkout around dir. Unlike Local it creates nothing,
// and what it cannot open becomes a failed check. The caller calls release after running them.
func LaptopChecks(ctx context.Context, system System, root, dir string) (checks []doctor.Check, release func()) {
	h := &Home{Vault: local.New(filepath.Join(root, "secrets"), system.Getenv), system: system}
	h.machine = &models.Machine{Home: root, Getenv: system.Getenv, ReadOnly: true}
	l := doctor.Laptop{Root: root, Mask: Mask(), Sandbox: sandbox.Runner{Getenv: system.Getenv}}
	h.Settings, l.BadSettings = settings.Load(root, system.Getenv)
	backend, release, err := existingRecords(ctx, root)
	if l.BadRecords = err; backend != nil {
		h.Env.DB, h.Env.Switches = record.Open(backend), switches.Stored(backend)
	}
	l.Home, l.Sources = h.forDoctor(dir, h.named()), h.Sources()
	l.AvailableModels = models.Available(system.Getenv)
	l.GitHub = func(token string) doctor.Repositories { return h.withToken(token) }
	l.Trusted = (&LocalHome{Home: h, Dir: root}).trusted
	return l.Checks(), release
}

// StackChecks reads a stack's settings and lists its checks, with those of the checkout around dir.
func (h *RemoteHome) StackChecks(ctx context.Context, dir string) []doctor.Check {
	bad := h.ReadSettings(ctx)
	return doctor.Stack{
		Home: h.forDoctor(dir, h.modelsFor(h.Settings)), Outputs: h.Outputs, BadSettings: bad,
		Account:  account.Account{AWS: h.aws, Outputs: h.Outputs},
		Workflow: fix.Workflow, ReproduceWorkflow: prove.Workflow, SearchWorkflow: learn.Workflow, Lateness: h.lateness,
		GitHub: func(ctx context.Context) (doctor.App, error) {
			app, err := h.app(ctx)
			if err != nil {
				return nil, err
			}
			return installedApp{app, h.githubOptions(h.Settings)}, nil
		},
	}.Checks()
}

func (h *Home) forDoctor(dir string, named models.Named) doctor.Home {
	return doctor.Home{
		Settings: h.Settings, Vault: h.Vault, DB: h.Env.DB, Switches: h.Env.Switches, Now: h.system.Now, Dir: dir,
		Model:  named.For,
		Resend: func(key string) doctor.Resend { return resend.New(h.system.HTTP, h.Settings.Mail.ResendURL, key) },
	}
}

func (h *RemoteHome) lateness(ctx context.Context, slots stack.Schedule) (time.Duration, string, error) {
	s := schedule.Scheduler{RunQueue: schedule.RunQueue{Env: h.Env}, Timetable: slots}
	for _, repo := range h.Settings.Repos {
		s.Fleet = append(s.Fleet, schedule.Watched{Repo: github.RepoID(h.Settings.GitHub.APIURL, repo.Name), Every: repo.Every})
	}
	return s.Lateness(ctx)
}
