// Package models turns the model that the owner named into an adapter and a price.
package models

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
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
	// Machine is nil on a stack and in its jobs.
	Machine *Machine

	// settledGeneral is whom the general key was for before Promised changed the stages.
	settledGeneral settings.Recipient
}

// For returns the model of a stage, or nil if the owner named none. It does not call the model.
// A mistake in the set-up is a *config.Error.
func (n Named) For(ctx context.Context, stage settings.Stage) (*model.Choice, error) {
	named := n.Settings.For(stage)
	if named.Model == "" {
		return nil, nil
	}
	provider := model.ProviderOf(named.Model)
	endpoint, err := n.endpoint(named.Model)
	if err != nil {
		return nil, err
	}
	price, priced := n.Price(named.Model)
	switch {
	case provider.Name == "" || endpoint.ID == "":
		return nil, mistake("unknown model %q: write %s", named.Model, model.NameForms())
	case provider.OwnServer && endpoint.URL == "":
		return nil, mistake("%s needs the address of its server: set SATURDAY_MODEL_URL to one like http://127.0.0.1:8080/v1", named.Model)
	case provider.OwnServer && !priced && !n.Settings.PrivateModelURL():
		return nil, mistake("%s is not on this machine or a private network and has no price, so no dollar cap could hold: "+
			"add \"prices: {%[1]s: {input: 0, output: 0}}\" to settings.yaml, with the dollars for a million tokens, or zeros if it is free", named.Model)
	case !provider.OwnServer && !priced:
		return nil, mistake("%s has no known price, so no dollar cap could hold: "+
			"check the name, or give its input and output prices under \"prices\" in settings.yaml", named.Model)
	case (provider.API == model.Messages || provider.API == model.BedrockMessages) && (named.Effort == "none" || named.Effort == "minimal"):
		return nil, mistake("%s has no effort %q: the least is low", named.Model, named.Effort)
	}
	if provider.TakesKey() {
		if endpoint.Key, err = n.key(ctx, provider); err != nil {
			return nil, err
		}
	}
	adapter, err := n.adapter(ctx, named.Model, endpoint)
	if err != nil {
		return nil, err
	}
	return &model.Choice{Model: adapter, Name: named.Model, Effort: named.Effort, Price: price, ContextSize: n.ContextSize(named.Model), Parallel: n.parallel(provider, endpoint)}, nil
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
func (n Named) Price(name string) (model.Price, bool) { return n.Settings.Price(name) }

// ContextSize returns the size that the owner stated, if it is meant for this model: their own server's, when they use one.
func (n Named) ContextSize(name string) int {
	if own := n.Settings.Providers(func(p model.Provider) bool { return p.OwnServer }); len(own) > 0 && !model.ProviderOf(name).OwnServer {
		return 0
	}
	return n.Settings.ContextSize
}

// Promised returns the model that a Yes was given for, even if the settings have named another since.
func (n Named) Promised(ctx context.Context, named record.Model) (*model.Choice, error) {
	n.settledGeneral = n.Settings.GeneralKeyRecipient()
	stages := map[settings.Stage]settings.StageModel{}
	maps.Copy(stages, n.Settings.Stages)
	stages[settings.Build] = settings.StageModel{Model: named.Name, Effort: named.Effort}
	n.Settings.Stages = stages
	return n.For(ctx, settings.Build)
}

func (n Named) adapter(ctx context.Context, name string, endpoint model.Endpoint) (model.Model, error) {
	claude := anthropic.Options{Endpoint: endpoint, HourCache: n.Settings.HourCache(), Workspace: n.Settings.Workspace}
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
		return compatible.New(compatible.Options{Endpoint: endpoint, MaxTokensField: n.Settings.MaxTokensField, Extra: n.Settings.ModelExtra, HourCache: n.Settings.HourCache()}), nil
	}
	return nil, fmt.Errorf("%s has no adapter", name)
}

// endpoint gives a model the URL only if that is meant for its provider.
func (n Named) endpoint(name string) (model.Endpoint, error) {
	provider, id, _ := strings.Cut(name, "/")
	if at := n.Settings.AtModelURL(); len(at) > 1 {
		return model.Endpoint{}, mistake("the stages name both %s/ and %s/, but there is one model URL; choose one of them, or remove the URL", at[0], at[1])
	}
	return model.Endpoint{ID: id, URL: n.Settings.Recipient(provider).Address, HTTP: n.HTTP}, nil
}

func mistake(format string, values ...any) error {
	return &config.Error{File: "model", Message: fmt.Sprintf(format, values...)}
}
