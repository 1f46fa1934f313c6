// Package settings reads the owner's choices: models, endpoints, prices, caps, recipients and repositories. They
// come from settings.yaml, overridden by SATURDAY_* variables. Secrets are not settings; see the vault package.
package settings

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/llm/model"
)

// Stage is a step of the flow that may have a model of its own.
type Stage string

// The stages that call a model.
const (
	Research   Stage = "research"
	SecondPass Stage = "second_pass"
	Brief      Stage = "brief"
	Build      Stage = "build"
	Audit      Stage = "audit"
	Evolve     Stage = "evolve"
)

// Stages lists every stage, in the flow's order.
func Stages() []Stage { return []Stage{Research, SecondPass, Brief, Build, Audit, Evolve} }

// StageModel is a model, as provider/ID, and how hard it thinks. An empty Model means that none is named.
type StageModel struct {
	Model  string `yaml:"model"`
	Effort string `yaml:"effort"`
}

// Settings are the owner's choices, with the defaults filled in.
type Settings struct {
	Model, Effort  string
	Stages         map[Stage]StageModel
	ModelURL       string                     // of a compatible/ server
	MaxTokensField string                     // that server's name for the reply limit; "" leaves it to the adapter
	ModelExtra     map[string]json.RawMessage // more fields for each request to that server
	ContextSize    int                        // of that server's model, in tokens; 0 is unknown
	Workspace      string                     // at Anthropic, for a key that is not bound to one
	CacheTTL       time.Duration              // of the provider's prompt cache: five minutes or an hour
	Prices         map[string]model.Price     // by provider/ID
	Parallel       int                        // conversations at once; 0 leaves it to the provider
	Caps           repoconfig.Caps
	URL            string // where links point, with no final slash
	LinkLife       time.Duration
	Mail           Mail
	GitHub         GitHub
	Repos          []Repo
	Sources        map[string]Source // by the names that topics use
	Stack          Stack
	ApprovedLint   []repoconfig.Command // may run where there is no sandbox
	Evolution      Evolution
}

// Mail says who briefings come from and go to.
type Mail struct {
	From      string   `yaml:"from"`
	To        []string `yaml:"to"`
	ResendURL string   `yaml:"resend_url"` // "" is Resend's own
}

// GitHub says which GitHub to talk to.
type GitHub struct {
	APIURL string `yaml:"api_url"` // "" is github.com
	// OIDCIssuer signs the identity tokens of its Actions jobs; "" is github.com's.
	OIDCIssuer string `yaml:"oidc_issuer"`
	// PullRequests makes a laptop's builds end in pull requests. A stack's always do.
	PullRequests bool `yaml:"pull_requests"`
}

// Repo is a repository that a stack watches.
type Repo struct {
	Name         string        // owner/name
	Every        time.Duration // between scouts
	PublicBriefs bool          // its briefs are committed even while it is public
}

// Stack is the AWS stack that commands use when none is named.
type Stack struct {
	Name   string `yaml:"name"`
	Region string `yaml:"region"`
}

// For returns the model and effort of a stage: its own, or else the general ones.
func (s Settings) For(stage Stage) StageModel {
	own := s.Stages[stage]
	return StageModel{Model: cmp.Or(own.Model, s.Model), Effort: cmp.Or(own.Effort, s.Effort)}
}

// HourCache reports whether prompts are to be cached for an hour.
func (s Settings) HourCache() bool { return s.CacheTTL == time.Hour }

// Approves reports whether the owner approved exactly this lint command.
func (s Settings) Approves(lint []string) bool {
	return len(lint) > 0 && slices.ContainsFunc(s.ApprovedLint, func(c repoconfig.Command) bool { return slices.Equal([]string(c), lint) })
}

// Providers returns the sorted names of the providers that some stage uses and that pass a test.
func (s Settings) Providers(wanted func(model.Provider) bool) (names []string) {
	for _, stage := range Stages() {
		if p := model.ProviderOf(s.For(stage).Model); p.Name != "" && wanted(p) {
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Price returns the price that the owner set for a model, or else its list price, and whether either is known.
func (s Settings) Price(name string) (model.Price, bool) {
	if price, set := s.Prices[name]; set {
		return price, true
	}
	return model.ListPrice(name)
}
