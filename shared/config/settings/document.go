package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/mail"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
)

const week = 7 * 24 * time.Hour

// document is the settings file as it is written.
type document struct {
	Model          string               `yaml:"model"`
	Effort         string               `yaml:"effort"`
	Stages         map[Stage]stageEntry `yaml:"stages"`
	ModelURL       string               `yaml:"model_url"`
	MaxTokensField string               `yaml:"max_tokens_field"`
	ModelExtra     jsonObject           `yaml:"model_extra"`
	ContextSize    int                  `yaml:"context_size"`
	Workspace      string               `yaml:"anthropic_workspace"`
	CacheTTL       string               `yaml:"cache_ttl"`
	Prices         map[string]price     `yaml:"prices"`
	Parallel       int                  `yaml:"parallel"`
	Caps           repoconfig.Caps      `yaml:"caps"`
	URL            string               `yaml:"url"`
	LinkLife       strictyaml.Duration  `yaml:"link_life"`
	Mail           mailEntry            `yaml:"mail"`
	GitHub         GitHub               `yaml:"github"`
	Repos          []repoEntry          `yaml:"repos"`
	Sources        map[string]Source    `yaml:"sources"`
	Stack          Stack                `yaml:"stack"`
	ApprovedLint   []repoconfig.Command `yaml:"approved_lint"`
	Evolution      Evolution            `yaml:"evolve"`
}

func defaults() document {
	return document{CacheTTL: "5m", Caps: repoconfig.DefaultCaps(), URL: "http://127.0.0.1:7878", LinkLife: strictyaml.Duration(2 * week)}
}

// jsonObject is written as JSON in quotes, so that its values reach a server with their types intact.
type jsonObject struct{ fields map[string]json.RawMessage }

func (j *jsonObject) UnmarshalText(text []byte) error {
	if json.Unmarshal(text, &j.fields) != nil {
		return errors.New(`this is not a JSON object; write it like '{"top_k": 20}'`)
	}
	return nil
}

// stageEntry may be written as the model's name alone.
type stageEntry StageModel

func (s *stageEntry) UnmarshalText(text []byte) error {
	s.Model = string(text)
	return nil
}

// repoEntry may be written as owner/name alone.
type repoEntry struct {
	Name         string              `yaml:"name"`
	Every        strictyaml.Duration `yaml:"every"`
	PublicBriefs bool                `yaml:"public_briefs"`
}

func (r *repoEntry) UnmarshalText(text []byte) error {
	r.Name = string(text)
	return nil
}

type mailEntry struct {
	From      string     `yaml:"from"`
	To        recipients `yaml:"to"`
	ResendURL string     `yaml:"resend_url"`
}

// recipients may be written as in a mail header, with commas between them.
type recipients []string

func (r *recipients) UnmarshalText(text []byte) error {
	addresses, err := mail.ParseAddressList(string(text))
	if err != nil {
		return errors.New("this is not a list of email addresses; write it like ana@example.com, ben@example.com")
	}
	*r = nil
	for _, a := range addresses {
		*r = append(*r, a.Address)
	}
	return nil
}

// price is in dollars for a million tokens, or for one search.
type price struct {
	Input          money.Amount  `yaml:"input"`
	Output         money.Amount  `yaml:"output"`
	CacheWrite     *money.Amount `yaml:"cache_write"`
	CacheWriteHour *money.Amount `yaml:"cache_write_hour"`
	CacheRead      *money.Amount `yaml:"cache_read"`
	Search         *money.Amount `yaml:"search"`
}

// complete fills in the prices that the owner left out, erring high so that caps still hold. An explicit zero is kept.
func (p price) complete() model.Price {
	or := func(set *money.Amount, percentOfInput int) money.Amount {
		if set != nil {
			return *set
		}
		return p.Input.Percent(percentOfInput)
	}
	var search money.Amount
	if p.Search != nil {
		search = *p.Search
	} else if p.Input+p.Output > 0 { // a free model stays free in every part
		search = money.Cent
	}
	return model.Price{
		Input: p.Input, Output: p.Output, Search: search,
		CacheWrite: or(p.CacheWrite, 125), CacheWriteHour: or(p.CacheWriteHour, 200), CacheRead: or(p.CacheRead, 100),
	}
}

func (d *document) settings() Settings {
	s := Settings{
		Model: d.Model, Effort: strings.ToLower(d.Effort), Stages: map[Stage]StageModel{},
		ModelURL: d.ModelURL, ModelExtra: d.ModelExtra.fields, MaxTokensField: strings.ToLower(d.MaxTokensField), CacheTTL: 5 * time.Minute,
		Prices: map[string]model.Price{}, Parallel: d.Parallel, Caps: d.Caps,
		ContextSize: d.ContextSize, Workspace: d.Workspace,
		URL: strings.TrimRight(d.URL, "/"), LinkLife: time.Duration(d.LinkLife),
		Mail:   Mail{From: d.Mail.From, To: d.Mail.To, ResendURL: d.Mail.ResendURL},
		GitHub: d.GitHub, Sources: d.Sources, Stack: d.Stack, ApprovedLint: d.ApprovedLint, Evolution: d.Evolution,
	}
	if strings.EqualFold(d.CacheTTL, "1h") {
		s.CacheTTL = time.Hour
	}
	for stage, entry := range d.Stages {
		s.Stages[stage] = StageModel{Model: entry.Model, Effort: strings.ToLower(entry.Effort)}
	}
	for name, p := range d.Prices {
		s.Prices[name] = p.complete()
	}
	for _, r := range d.Repos {
		s.Repos = append(s.Repos, Repo{Name: r.Name, Every: cmp.Or(time.Duration(r.Every), week), PublicBriefs: r.PublicBriefs})
	}
	return s
}
