// Package models turns the model that the owner named into an adapter and a price.
package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/anthropic"
	"github.com/saturday/saturday/shared/llm/model/compatible"
	"github.com/saturday/saturday/shared/llm/model/openai"
)

// Named picks each stage's model from the owner's settings.
type Named struct {
	Settings settings.Settings
	Vault    vault.Vault
	HTTP     *http.Client
	// AWS is for a bedrock/ model. If it is nil, the usual configuration is loaded.
	AWS *aws.Config
	// Laptop reads the environment of the owner's own machine. It is nil for a stack, which runs no installed program.
	Laptop func(string) string
}

// For returns the model of a stage, or nil if the owner named none. It does not call the model.
// A mistake in the set-up is a *config.Error.
func (n Named) For(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
	named := n.Settings.For(stage)
	if named.Model == "" {
		return nil, nil
	}
	provider := model.ProviderOf(named.Model)
	endpoint, err := n.endpoint(ctx, named.Model)
	if err != nil {
		return nil, err
	}
	price, priced := n.Price(named.Model)
	switch {
	case provider.Name == "" || endpoint.ID == "":
		return nil, mistake("unknown model %q: write %s", named.Model, model.NameForms())
	case provider.OwnServer && endpoint.URL == "":
		return nil, mistake("%s needs the address of its server: set SATURDAY_MODEL_URL to one like http://127.0.0.1:8080/v1", named.Model)
	case !provider.OwnServer && !priced:
		return nil, mistake("%s has no known price, so no dollar cap could hold: "+
			"check the name, or give its input and output prices under \"prices\" in settings.yaml", named.Model)
	case provider.Auth == model.RequiredKey && endpoint.Key == "":
		return nil, mistake("%s needs a key: set SATURDAY_MODEL_KEY", named.Model)
	}
	adapter, err := n.adapter(ctx, named.Model, endpoint)
	if err != nil {
		return nil, err
	}
	return &model.Choice{Model: adapter, Name: named.Model, Effort: named.Effort, Price: price, Parallel: n.parallel(provider, endpoint)}, nil
}

// parallel is the owner's setting, or else one conversation at a time for a server on this machine, which has one GPU at best.
func (n Named) parallel(provider model.Provider, endpoint model.Endpoint) int {
	const usual = 4
	if address, err := url.Parse(endpoint.URL); err == nil && provider.OwnServer && onThisMachine(address.Hostname()) {
		return cmp.Or(n.Settings.Parallel, 1)
	}
	return cmp.Or(n.Settings.Parallel, usual)
}

func onThisMachine(host string) bool {
	ip := net.ParseIP(host)
	return strings.EqualFold(host, "localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

// Price returns what a model costs, and whether that is known. It needs no key.
func (n Named) Price(name string) (model.Price, bool) {
	if price, set := n.Settings.Prices[name]; set {
		return price, true
	}
	return model.ListPrice(name)
}

// Promised returns the model that a Yes was given for, even if the settings have named another since.
func (n Named) Promised(ctx context.Context, named record.Model) (*model.Choice, error) {
	stages := map[settings.Stage]settings.StageModel{}
	maps.Copy(stages, n.Settings.Stages)
	stages[settings.Build] = settings.StageModel{Model: named.Name, Effort: named.Effort}
	n.Settings.Stages = stages
	return n.For(ctx, settings.Build)
}

func (n Named) adapter(ctx context.Context, name string, endpoint model.Endpoint) (model.Model, error) {
	claude := anthropic.Options{Endpoint: endpoint, HourCache: n.Settings.HourCache()}
	switch model.ProviderOf(name).API {
	case model.Messages:
		return anthropic.New(claude), nil
	case model.BedrockMessages:
		if n.AWS == nil {
			cfg, err := awsconfig.LoadDefaultConfig(ctx)
			if err != nil {
				return nil, mistake("reading the AWS configuration for %s: %v", name, err)
			}
			n.AWS = &cfg
		}
		if n.AWS.Region == "" || n.AWS.Credentials == nil {
			return nil, mistake("%s needs an AWS region and credentials: set AWS_REGION or AWS_PROFILE", name)
		}
		return anthropic.NewBedrock(claude, *n.AWS, time.Now), nil
	case model.ClaudeCode:
		return n.claudeCode(name, endpoint.ID)
	case model.Responses:
		return openai.New(endpoint), nil
	case model.ChatCompletions:
		return compatible.New(compatible.Options{Endpoint: endpoint, MaxTokensField: n.Settings.MaxTokensField, Extra: n.Settings.ModelExtra}), nil
	}
	return nil, fmt.Errorf("%s has no adapter", name)
}

// endpoint gives a model the key and the URL only if they are meant for its provider. The settings hold one of each,
// so when the stages name several providers, the key is for the one that requires a key and the URL is for the owner's server.
func (n Named) endpoint(ctx context.Context, name string) (endpoint model.Endpoint, err error) {
	keyed := n.Settings.Providers(func(p model.Provider) bool { return p.Auth == model.RequiredKey })
	servers := n.Settings.Providers(func(p model.Provider) bool { return p.OwnServer })
	if len(keyed) == 0 {
		keyed = n.Settings.Providers(model.Provider.TakesKey)
	}
	if len(servers) == 0 && n.Settings.ModelURL != "" {
		servers = n.Settings.Providers(func(p model.Provider) bool { return !p.LaptopOnly() })
	}
	switch {
	case len(keyed) > 1:
		return endpoint, mistake("the stages name both %s/ and %s/, but there is one model key; choose one of them", keyed[0], keyed[1])
	case len(servers) > 1:
		return endpoint, mistake("the stages name both %s/ and %s/, but there is one model URL; choose one of them, or remove the URL", servers[0], servers[1])
	}
	provider, id, _ := strings.Cut(name, "/")
	endpoint = model.Endpoint{ID: id, HTTP: n.HTTP}
	if slices.Contains(servers, provider) {
		endpoint.URL = n.Settings.ModelURL
	}
	if slices.Contains(keyed, provider) {
		key, err := n.Vault.Get(ctx, vault.ModelKey)
		if err != nil && !errors.Is(err, vault.ErrNotSet) {
			return endpoint, err
		}
		endpoint.Key = strings.TrimSpace(key)
	}
	return endpoint, nil
}

func mistake(format string, values ...any) error {
	return &config.Error{File: "model", Message: fmt.Sprintf(format, values...)}
}
