package settings

import (
	"cmp"
	"strings"

	"github.com/saturday/saturday/shared/config/strictyaml"
)

// override lets each variable that is set replace what the file says. An empty variable is not set.
func (d *document) override(source strictyaml.Source, getenv func(string) string) error {
	env := environment{source, getenv}
	errs := []error{
		set(env, "MODEL", "model", &d.Model),
		set(env, "EFFORT", "effort", &d.Effort),
		set(env, "MODEL_URL", "model_url", &d.ModelURL),
		set(env, "MAX_TOKENS_FIELD", "max_tokens_field", &d.MaxTokensField),
		set(env, "CONTEXT_SIZE", "context_size", &d.ContextSize),
		set(env, "ANTHROPIC_WORKSPACE", "anthropic_workspace", &d.Workspace),
		set(env, "CACHE_TTL", "cache_ttl", &d.CacheTTL),
		set(env, "PARALLEL", "parallel", &d.Parallel),
		set(env, "SCOUT_CAP", "caps.scout", &d.Caps.Scout),
		set(env, "BUILD_CAP", "caps.build", &d.Caps.Build),
		set(env, "MONTH_CAP", "caps.month", &d.Caps.Month),
		set(env, "FILES_CAP", "caps.files", &d.Caps.Files),
		set(env, "LINES_CAP", "caps.lines", &d.Caps.Lines),
		set(env, "RESEARCH_TURNS_CAP", "caps.research_turns", &d.Caps.ResearchTurns),
		set(env, "BUILD_TURNS_CAP", "caps.build_turns", &d.Caps.BuildTurns),
		set(env, "BUTTONS_CAP", "caps.buttons", &d.Caps.Buttons),
		set(env, "URL", "url", &d.URL),
		set(env, "LINK_LIFE", "link_life", &d.LinkLife),
		set(env, "MAIL_FROM", "mail.from", &d.Mail.From),
		set(env, "MAIL_TO", "mail.to", &d.Mail.To),
		set(env, "RESEND_URL", "mail.resend_url", &d.Mail.ResendURL),
		set(env, "GITHUB_API_URL", "github.api_url", &d.GitHub.APIURL),
		set(env, "PULL_REQUESTS", "github.pull_requests", &d.GitHub.PullRequests),
		set(env, "AGENT", "evolve.agent", &d.Evolution.Agent.Name),
		set(env, "STACK", "stack.name", &d.Stack.Name),
		set(env, "REGION", "stack.region", &d.Stack.Region),
	}
	for _, stage := range Stages() {
		entry, name := d.Stages[stage], string(stage)
		errs = append(errs,
			set(env, strings.ToUpper(name)+"_MODEL", "stages."+name+".model", &entry.Model),
			set(env, strings.ToUpper(name)+"_EFFORT", "stages."+name+".effort", &entry.Effort))
		if entry == (stageEntry{}) {
			continue
		}
		if d.Stages == nil {
			d.Stages = map[Stage]stageEntry{}
		}
		d.Stages[stage] = entry
	}
	return cmp.Or(errs...)
}

type environment struct {
	source strictyaml.Source
	getenv func(string) string
}

func set[T any](env environment, suffix, place string, into *T) error {
	variable := variablePrefix + suffix
	text := strings.TrimSpace(env.getenv(variable))
	if text == "" {
		return nil
	}
	return strictyaml.Override(env.source, place, variable, text, into)
}
