package models_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire/models"
)

const (
	key     = "the-owners-" + "key"
	claude  = "anthropic/claude-opus-5-6"
	bedrock = "bedrock/global.anthropic.claude-opus-5-6"
	gpt     = "openai/gpt"
	llama   = "compatible/llama"
	address = "model_url: http://127.0.0.1:8080/v1\n"
	priced  = "prices: {openai/gpt: {input: 2, output: 8}}\n"
)

// recorder is a transport that keeps the request and sends it nowhere.
type recorder struct{ host, header, body string }

func (r *recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	r.host, r.header, r.body = request.URL.Host, fmt.Sprint(request.Header), string(body)
	return &http.Response{StatusCode: http.StatusTeapot, Body: http.NoBody}, err
}

func research(t *testing.T, yaml, modelKey string) (*model.Choice, *recorder, error) {
	t.Helper()
	testenv.Clear(t)
	t.Setenv("AWS_REGION", "eu-west-1")
	owner, err := settings.Parse("settings.yaml", []byte(yaml), func(string) string { return "" })
	if err != nil {
		t.Fatal(err)
	}
	sent := &recorder{}
	secrets := local.New(t.TempDir(), func(name string) string { return map[string]string{"SATURDAY_MODEL_KEY": modelKey}[name] })
	choice, err := models.Named{Settings: owner, Vault: secrets, HTTP: &http.Client{Transport: sent}}.For(t.Context(), settings.Research)
	if choice != nil {
		_, _ = choice.Model.Reply(t.Context(), model.Request{MaxTokens: 99, Messages: []model.Message{{Role: model.User, Text: "go"}}})
	}
	return choice, sent, err
}

func stages(research, others string) string {
	return fmt.Sprintf("model: %s\nstages: {research: %s}\n", others, research)
}

func TestTheKeyAndAddressReachOnlyTheirProvider(t *testing.T) {
	const own, amazon = "127.0.0.1:8080", "bedrock-runtime.eu-west-1.amazonaws.com"
	for _, c := range []struct {
		yaml, host string
		keyed      bool
	}{
		{stages(claude, claude), "api.anthropic.com", true},
		{stages(gpt, gpt) + priced, "api.openai.com", true},
		{stages(bedrock, bedrock), amazon, false},
		{stages(bedrock, claude), amazon, false},
		{stages(claude, claude) + address, own, true},
		{stages(bedrock, bedrock) + address, own, false},
		{stages(llama, llama) + address, own, true},
		{stages(llama, claude) + address, own, false},
		{stages(llama, gpt) + address, own, false},
		{stages(llama, bedrock) + address, own, true},
		{stages(claude, llama) + address, "api.anthropic.com", true},
		{stages(gpt, llama) + address + priced, "api.openai.com", true},
		{stages(bedrock, llama) + address, amazon, false},
	} {
		_, sent, err := research(t, c.yaml, key)
		if keyed := strings.Contains(sent.header, key); err != nil || sent.host != c.host || keyed != c.keyed {
			t.Errorf("%swent to %q, with the key: %t; %v", c.yaml, sent.host, keyed, err)
		}
	}
}

func TestAMistakeInTheSetUpNamesItsRemedy(t *testing.T) {
	for _, c := range []struct{ yaml, key, want string }{
		{stages(claude, gpt), key, "a key of its own"},
		{stages(claude, claude) + "effort: minimal", key, "the least is low"},
		{stages(claude, bedrock) + address, key, "one model URL"},
		{stages(bedrock, gpt) + address, key, "one model URL"},
		{stages(claude, claude), "", "set SATURDAY_MODEL_KEY"},
		{stages(llama, llama), "", "set SATURDAY_MODEL_URL"},
		{stages(gpt, gpt), key, "no known price"},
		{stages("claude-code/claude-opus-5-6", claude), key, "a stack cannot use Claude Code"},
	} {
		_, _, err := research(t, c.yaml, c.key)
		if mistake, ok := errors.AsType[*config.Error](err); !ok || !strings.Contains(mistake.Message, c.want) {
			t.Errorf("%sgave %v, want %q", c.yaml, err, c.want)
		}
	}
}

func TestEveryProviderHasAnAdapter(t *testing.T) {
	for _, provider := range model.ProviderNames() {
		name := provider + "/m"
		if model.ProviderOf(name).LaptopOnly() { // evals/claudecode runs it
			continue
		}
		_, sent, err := research(t, stages(name, name)+address+"prices: {"+name+": {input: 1, output: 1}}", key)
		if err != nil || !strings.Contains(sent.body, `"model":"m"`) {
			t.Errorf("%s sent %q, %v", name, sent.body, err)
		}
	}
}

func TestAKeyAloneNamesNoModel(t *testing.T) {
	if choice, _, err := research(t, "", key); choice != nil || err != nil {
		t.Errorf("got %+v, %v", choice, err)
	}
}

func TestPrices(t *testing.T) {
	usage := model.Usage{Input: 1_000_000, CacheRead: 1_000_000, Searches: 1}
	for yaml, want := range map[string]money.Amount{
		stages(llama, llama) + address: 0,
		stages(claude, claude):         421 * money.Cent,
		stages(gpt, gpt) + priced:      401 * money.Cent, // what the owner left out is not free
		stages(claude, claude) + "prices: {" + claude + ": {input: 1, output: 1, cache_read: 0.5}}": 151 * money.Cent,
		stages(gpt, gpt) + "prices: {" + gpt + ": {input: 1, output: 1, cache_read: 0, search: 0}}": money.Dollar,
		stages(llama, llama) + address + "prices: {" + llama + ": {input: 0, output: 0}}":           0, // as free as with no price
	} {
		choice, _, err := research(t, yaml, key)
		if err != nil || choice.Price.Cost(usage) != want {
			t.Errorf("%s gave %+v, %v; want a cost of %v", yaml, choice, err, want)
		}
	}
}

func TestSettingsReachTheRequest(t *testing.T) {
	for yaml, want := range map[string]string{
		stages(llama, llama) + address + `model_extra: '{"top_k": 20}'`:            `"top_k":20`,
		stages(claude, claude) + "cache_ttl: 1h":                                   `"ttl":"1h"`,
		stages(llama, llama) + address + "max_tokens_field: max_completion_tokens": `"max_completion_tokens":99`,
	} {
		if _, sent, err := research(t, yaml, key); err != nil || !strings.Contains(sent.body, want) {
			t.Errorf("%s sent %s, %v", yaml, sent.body, err)
		}
	}
}
