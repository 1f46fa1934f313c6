// Package vault is the contract for secrets. The adapters are vault/local and vault/ssm;
// vault/vaulttest has the suite they pass. No error holds a secret's value.
package vault

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/safety/signing"
)

// Name is a secret. Its text is also the name of its file or parameter.
type Name string

// The secrets.
const (
	LinkKeys    Name = "link-keys"    // sign the links in emails
	SealKeys    Name = "seal-keys"    // sign audited patches
	PeopleKey   Name = "people-key"   // hides who made a correction
	Passphrase  Name = "passphrase"   // lets a device approve and resume
	ResendKey   Name = "resend-key"   // sends email
	ModelKey    Name = "model-key"    // calls the model, unless its provider has a key of its own
	GitHubToken Name = "github-token" // reaches GitHub from a laptop
	GitHubApp   Name = "github-app"   // signs in as the GitHub App
)

// MaxValue is the most bytes in a secret, which is what a standard SSM parameter holds.
const MaxValue = 4096

var (
	// ErrNotSet means that the secret has no value.
	ErrNotSet = errors.New("the secret is not set")
	// ErrExists means that Create found a value and left it.
	ErrExists = errors.New("the secret is already set")
)

// Vault holds secrets, without the white space around them. It is safe for concurrent use.
type Vault interface {
	// Get returns a secret, or ErrNotSet.
	Get(ctx context.Context, name Name) (string, error)
	// Create sets a secret that has no value. Of racing callers, all but one get ErrExists.
	Create(ctx context.Context, name Name, value string) error
	// Put sets or replaces a secret.
	Put(ctx context.Context, name Name, value string) error
}

// Names lists the secrets.
func Names() []Name {
	return []Name{LinkKeys, SealKeys, PeopleKey, Passphrase, ResendKey, ModelKey, GitHubToken, GitHubApp,
		ModelKeyOf("anthropic"), ModelKeyOf("openai"), ModelKeyOf("compatible")}
}

// ModelKeyOf is the key that is for one provider only.
func ModelKeyOf(provider string) Name { return ModelKey + "-" + Name(provider) }

// Variable is the environment variable that supplies the secret on a laptop, such as SATURDAY_MODEL_KEY.
func (n Name) Variable() string {
	return "SATURDAY_" + strings.ToUpper(strings.ReplaceAll(string(n), "-", "_"))
}

// Check refuses a name that is neither one of Names nor a source's.
func (n Name) Check() error {
	if !slices.Contains(Names(), n) && !n.ofSource() {
		return fmt.Errorf("there is no secret called %q", n)
	}
	return nil
}

// Trim drops what an editor or a paste adds around a secret.
func Trim(value string) string { return strings.TrimSpace(strings.TrimPrefix(value, "\ufeff")) }

// Prepare returns a value as it is to be stored, or why it cannot be.
func Prepare(name Name, value string) (string, error) {
	if err := name.Check(); err != nil {
		return "", err
	}
	value = Trim(value)
	if value == "" || len(value) > MaxValue || !utf8.ValidString(value) {
		return "", fmt.Errorf("the secret %s must be text of 1 to %d bytes; it has %d", name, MaxValue, len(value))
	}
	return value, nil
}

// Optional returns a secret, or "" if it is not set.
func Optional(ctx context.Context, v Vault, name Name) (string, error) {
	value, err := v.Get(ctx, name)
	if errors.Is(err, ErrNotSet) {
		return "", nil
	}
	return value, err
}

// SigningKeys reads LinkKeys or SealKeys.
func SigningKeys(ctx context.Context, v Vault, name Name) (signing.Keys, error) {
	text, err := v.Get(ctx, name)
	if err != nil {
		return signing.Keys{}, err
	}
	return signing.ParseKeys(text)
}
