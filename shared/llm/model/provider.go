package model

import (
	"errors"
	"slices"
	"strings"
)

// Provider is the part of a model's name before the slash, with what the rest of Saturday needs to know about it.
type Provider struct {
	Name string
	API  API // picks the adapter, in wire/models
	Auth Auth
	// KeyVariable is where the vendor's own tools look for a key.
	KeyVariable string
	// OwnServer means that the owner gives the server's address, and that on a private network it needs no price.
	OwnServer bool
	listPrice func(id string) (Price, bool)
}

// API is a way of calling a model. Each has an adapter.
type API int

// The APIs.
const (
	Messages API = iota + 1
	BedrockMessages
	Responses
	ChatCompletions
	ClaudeCode
)

// Auth is how a provider identifies the caller.
type Auth int

// The kinds of Auth.
const (
	RequiredKey Auth = iota + 1
	OptionalKey
	AWSCredentials
	// OwnLogin is a login that the provider's program keeps, and that Saturday never sees.
	OwnLogin
)

func providers() []Provider {
	return []Provider{
		{Name: "anthropic", API: Messages, Auth: RequiredKey, KeyVariable: "ANTHROPIC_API_KEY", listPrice: anthropicPrice},
		{Name: "bedrock", API: BedrockMessages, Auth: AWSCredentials, listPrice: bedrockPrice},
		{Name: "openai", API: Responses, Auth: RequiredKey, KeyVariable: "OPENAI_API_KEY"},
		{Name: "claude-code", API: ClaudeCode, Auth: OwnLogin, listPrice: anthropicPrice},
		{Name: "compatible", API: ChatCompletions, Auth: OptionalKey, OwnServer: true},
	}
}

// ProviderOf returns the provider in a name such as "anthropic/claude-opus-5-6", or the zero Provider if it is unknown.
func ProviderOf(name string) Provider {
	prefix, _, _ := strings.Cut(name, "/")
	if at := slices.IndexFunc(providers(), func(p Provider) bool { return p.Name == prefix }); at >= 0 {
		return providers()[at]
	}
	return Provider{}
}

// TakesKey reports whether the model key may be sent to the provider.
func (p Provider) TakesKey() bool { return p.Auth == RequiredKey || p.Auth == OptionalKey }

// LaptopOnly reports whether the provider needs the owner's own machine.
func (p Provider) LaptopOnly() bool { return p.Auth == OwnLogin }

// ErrLaptopOnly is a stack's refusal of such a provider.
var ErrLaptopOnly = errors.New("a stack cannot use Claude Code, whose login stays on your own machine; name a model that takes a key, or one on Bedrock")

// ProviderNames lists the providers.
func ProviderNames() (names []string) {
	for _, p := range providers() {
		names = append(names, p.Name)
	}
	return names
}

// NameForms shows how a model is named, for help and error messages: "anthropic/ID, bedrock/ID or ...".
func NameForms() string {
	names := ProviderNames()
	return strings.Join(names[:len(names)-1], "/ID, ") + "/ID or " + names[len(names)-1] + "/ID"
}
