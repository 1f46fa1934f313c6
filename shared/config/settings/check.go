package settings

import (
	"cmp"
	"maps"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/llm/model"
)

var repoName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][\w-]*/[\w.-]*[\w-][\w.-]*$`) })

// checker validates the settings. Each method returns the first mistake it finds.
type checker struct{ strictyaml.Source }

func (d *document) check(source strictyaml.Source) error {
	c := checker{source}
	return cmp.Or(
		c.model("model", d.Model),
		c.effort("effort", d.Effort),
		c.stages(d.Stages),
		c.oneOf("max_tokens_field", d.MaxTokensField, "max_tokens", "max_completion_tokens"),
		c.contextSize(d.ContextSize),
		c.oneOf("cache_ttl", d.CacheTTL, "5m", "1h"),
		c.prices(d.Prices),
		c.parallel(d.Parallel),
		d.Caps.Check(source),
		c.url("model_url", d.ModelURL),
		c.url("url", d.URL),
		c.url("mail.resend_url", d.Mail.ResendURL),
		c.url("github.api_url", d.GitHub.APIURL),
		c.url("github.oidc_issuer", d.GitHub.OIDCIssuer),
		c.mail(d.Mail),
		c.repos(d.Repos),
		c.commands(d),
		c.sources(d.Sources),
		c.evolution(d.Evolution),
	)
}

func (c checker) oneOf(place, value string, known ...string) error {
	if value == "" || slices.Contains(known, strings.ToLower(value)) {
		return nil
	}
	return c.Errorf(place, "%s cannot be %q; %s", place, value, config.Suggest(value, known))
}

func (c checker) parallel(n int) error {
	const most = 32
	if c.Sets("parallel") && (n < 1 || n > most) {
		return c.Errorf("parallel", "parallel is how many conversations run at once; give a number from 1 to %d", most)
	}
	return nil
}

// Efforts lists how hard a model can be asked to think, least first.
func Efforts() []string { return []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"} }

func (c checker) contextSize(tokens int) error {
	const least = 8_000 // the instructions, the tools, the smallest slice and a short reply
	if tokens != 0 && tokens < least {
		return c.Errorf("context_size", "context_size is in tokens, and Saturday needs at least %d; start the server with a larger context", least)
	}
	return nil
}

func (c checker) effort(place, value string) error {
	return c.oneOf(place, value, Efforts()...)
}

func (c checker) model(place, name string) error {
	providers := model.ProviderNames()
	switch provider, id, _ := strings.Cut(name, "/"); {
	case name == "":
	case id == "":
		return c.Errorf(place, "%q is not a model's full name; write %s", name, model.NameForms())
	case !slices.Contains(providers, provider):
		return c.Errorf(place, "unknown provider %q; %s", provider, config.Suggest(provider, providers))
	}
	return nil
}

func (c checker) stages(stages map[Stage]stageEntry) error {
	var known []string
	for _, stage := range Stages() {
		known = append(known, string(stage))
	}
	for _, stage := range slices.Sorted(maps.Keys(stages)) {
		place := "stages." + string(stage)
		if !slices.Contains(known, string(stage)) {
			return c.Errorf(place, "unknown stage %q; %s", stage, config.Suggest(string(stage), known))
		}
		if err := cmp.Or(c.model(place+".model", stages[stage].Model), c.effort(place+".effort", stages[stage].Effort)); err != nil {
			return err
		}
	}
	return nil
}

func (c checker) prices(prices map[string]price) error {
	for _, name := range slices.Sorted(maps.Keys(prices)) {
		place := "prices." + name
		if err := c.model(place, name); err != nil && !strings.HasPrefix(name, CodexAgent+"/") {
			return err
		}
		if !c.Sets(place+".input") || !c.Sets(place+".output") {
			return c.Errorf(place, "the price of %q is incomplete; give both input and output, in dollars for a million tokens", name)
		}
	}
	return nil
}

// url never repeats the value, which may hold a password.
func (c checker) url(place, value string) error {
	if value == "" && !c.Sets(place) {
		return nil
	}
	switch u, err := url.Parse(value); {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return c.Errorf(place, "%s is not a web address; write it whole, starting with https:// or http://", place)
	case u.User != nil:
		return c.Errorf(place, "%s holds a user name or password; remove it, and give the key in the environment", place)
	case place == "url" && strings.ContainsAny(value, "?#"):
		return c.Errorf(place, "url is the start of every link; remove the ? or # and what follows it")
	}
	return nil
}

func (c checker) mail(m mailEntry) error {
	if _, err := mail.ParseAddress(m.From); err != nil && m.From != "" {
		return c.Errorf("mail.from", "%q is not an email address; write it like Saturday <saturday@example.com>", m.From)
	}
	for i, to := range m.To {
		if _, err := mail.ParseAddress(to); err != nil {
			return c.Errorf(strictyaml.Item("mail.to", i), "%q is not one email address; write it like ana@example.com", to)
		}
	}
	return nil
}

func (c checker) repos(repos []repoEntry) error {
	seen := map[string]bool{}
	for i, r := range repos {
		place, name := strictyaml.Item("repos", i), strings.ToLower(r.Name)
		switch {
		case !repoName().MatchString(name):
			return c.Errorf(place, "%q is not a repository's name; write it as owner/name, with no host", r.Name)
		case seen[name]:
			return c.Errorf(place, "%s is listed twice; keep one", r.Name)
		}
		seen[name] = true
	}
	return nil
}

func (c checker) commands(d *document) error {
	for i, command := range d.ApprovedLint {
		if err := command.Check(); err != nil {
			return c.Errorf(strictyaml.Item("approved_lint", i), "approved_lint: %v", err)
		}
	}
	return nil
}
