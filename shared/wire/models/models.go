// Package models turns the model that the owner named into an adapter and a price.
package models

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/anthropic"
	"github.com/saturday/saturday/shared/llm/model/compatible"
	"github.com/saturday/saturday/shared/llm/model/openai"
)

// Spec is what the owner's settings say about one model.
type Spec struct {
	Name   string // PROVIDER/ID
	Effort string
	URL    string // replaces the provider's base URL; compatible/ needs one
	// Key returns a provider's key, or "" when none is set. Bedrock is not asked about: it uses AWS credentials.
	Key       func(provider string) (string, error)
	Price     *model.Price // replaces the list price
	HourCache bool         // keep prompts cached for an hour instead of five minutes
	AWS       *aws.Config  // for bedrock/; nil loads the usual AWS configuration, and only then

	MaxTokensField string                     // for compatible/
	Extra          map[string]json.RawMessage // for compatible/: more fields for each request

	HTTP  *http.Client
	Stall time.Duration
	Sleep func(ctx context.Context, wait time.Duration) error
}

// Choose checks a Spec and builds its adapter. It does not call the model, so an error is a fault in the set-up.
func Choose(ctx context.Context, spec Spec) (model.Choice, error) {
	provider, id, _ := strings.Cut(spec.Name, "/")
	if id == "" || !slices.Contains([]string{"anthropic", "bedrock", "openai", "compatible"}, provider) {
		return model.Choice{}, fmt.Errorf("unknown model %q: write anthropic/ID, bedrock/ID, openai/ID or compatible/ID", spec.Name)
	}
	if err := spec.check(provider); err != nil {
		return model.Choice{}, err
	}
	price, err := spec.price(provider)
	if err != nil {
		return model.Choice{}, err
	}
	key, err := spec.key(provider)
	if err != nil {
		return model.Choice{}, err
	}
	endpoint := model.Endpoint{ID: id, URL: spec.URL, Key: key, HTTP: spec.HTTP, Stall: spec.Stall, Sleep: spec.Sleep}
	adapter, err := spec.adapter(ctx, provider, endpoint)
	if err != nil {
		return model.Choice{}, err
	}
	return model.Choice{Model: adapter, Name: spec.Name, Effort: spec.Effort, Price: price}, nil
}

func (s Spec) adapter(ctx context.Context, provider string, endpoint model.Endpoint) (model.Model, error) {
	claude := anthropic.Options{Endpoint: endpoint, HourCache: s.HourCache}
	switch provider {
	case "anthropic":
		return anthropic.New(claude), nil
	case "bedrock":
		if s.AWS == nil {
			cfg, err := config.LoadDefaultConfig(ctx)
			if err != nil {
				return nil, fmt.Errorf("reading the AWS configuration for %s: %w", s.Name, err)
			}
			s.AWS = &cfg
		}
		if s.AWS.Region == "" || s.AWS.Credentials == nil {
			return nil, fmt.Errorf("%s needs an AWS region and credentials: set AWS_REGION or AWS_PROFILE", s.Name)
		}
		return anthropic.NewBedrock(claude, *s.AWS, time.Now), nil
	case "openai":
		return openai.New(endpoint), nil
	}
	return compatible.New(compatible.Options{Endpoint: endpoint, MaxTokensField: s.MaxTokensField, Extra: s.Extra}), nil
}

func (s Spec) check(provider string) error {
	if !slices.Contains([]string{"", "max_tokens", "max_completion_tokens"}, s.MaxTokensField) {
		return fmt.Errorf("the max-tokens field is %q: write max_tokens or max_completion_tokens", s.MaxTokensField)
	}
	if s.URL == "" && provider != "compatible" {
		return nil
	}
	// The URL stays out of the message, since it may hold a password.
	if base, err := url.Parse(s.URL); err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return fmt.Errorf("%s needs the address of its server: set SATURDAY_MODEL_URL to one like http://127.0.0.1:8080/v1", s.Name)
	}
	return nil
}

func (s Spec) price(provider string) (model.Price, error) {
	if s.Price != nil {
		return *s.Price, nil
	}
	price, listed := model.ListPrice(s.Name)
	if !listed && provider != "compatible" {
		return model.Price{}, fmt.Errorf("%s has no known price, so no dollar cap could hold: "+
			"check the name, or give its input and output prices under \"prices\" in settings.yaml", s.Name)
	}
	return price, nil
}

func (s Spec) key(provider string) (key string, err error) {
	if provider == "bedrock" {
		return "", nil
	}
	if s.Key != nil {
		if key, err = s.Key(provider); err != nil {
			return "", fmt.Errorf("reading the key for %s: %w", s.Name, err)
		}
	}
	key = strings.TrimSpace(key)
	if key == "" && provider != "compatible" {
		return "", fmt.Errorf("%s needs a key: set SATURDAY_MODEL_KEY", s.Name)
	}
	return key, nil
}
