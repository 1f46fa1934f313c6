// Package ssm is the vault.Vault of a stack: a SecureString parameter PREFIX/NAME for each secret.
//
// Secrets are read one by one, so that a role can be granted ssm:GetParameter on only those it
// uses. Create and Put need ssm:PutParameter.
package ssm

import (
	"context"
	"errors"
	"fmt"
	"path"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/saturday/saturday/shared/backend/awsstack/ssmtext"
	"github.com/saturday/saturday/shared/backend/vault"
)

// cacheLife is how long a secret that another process replaced may still be used.
const cacheLife = 5 * time.Minute

// Vault is the secrets below one prefix.
type Vault struct {
	client *ssm.Client
	prefix string
	now    func() time.Time

	mu    sync.Mutex // held across calls to SSM, so that a slow read cannot cache a value over a newer one
	cache map[vault.Name]cached
}

type cached struct {
	value string
	until time.Time
}

// New returns the vault at a prefix such as /saturday/STACK/secrets.
func New(cfg aws.Config, prefix string, now func() time.Time) *Vault {
	return &Vault{client: ssm.NewFromConfig(cfg), prefix: prefix, now: now, cache: map[vault.Name]cached{}}
}

// Get implements vault.Vault. Neither an absence nor a failure is cached.
func (v *Vault) Get(ctx context.Context, name vault.Name) (string, error) {
	if err := name.Check(); err != nil {
		return "", err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if hit, ok := v.cache[name]; ok && v.now().Before(hit.until) {
		return hit.value, nil
	}
	out, err := v.client.GetParameter(ctx, &ssm.GetParameterInput{Name: new(v.parameter(name)), WithDecryption: new(true)})
	if _, missing := errors.AsType[*types.ParameterNotFound](err); missing {
		return "", fmt.Errorf("%s: %w; run saturday setup", v.parameter(name), vault.ErrNotSet)
	}
	if err != nil {
		return "", fmt.Errorf("read %s: %w", v.parameter(name), err)
	}
	if out.Parameter == nil {
		return "", fmt.Errorf("read %s: the answer holds no parameter", v.parameter(name))
	}
	value, err := ssmtext.Decode(aws.ToString(out.Parameter.Value))
	if err == nil {
		value, err = vault.Prepare(name, value)
	}
	if err != nil {
		return "", fmt.Errorf("read %s: %w", v.parameter(name), err)
	}
	v.cache[name] = cached{value: value, until: v.now().Add(cacheLife)}
	return value, nil
}

// Create implements vault.Vault.
func (v *Vault) Create(ctx context.Context, name vault.Name, value string) error {
	err := v.put(ctx, name, value, false)
	if _, exists := errors.AsType[*types.ParameterAlreadyExists](err); exists {
		return fmt.Errorf("%s: %w", v.parameter(name), vault.ErrExists)
	}
	return err
}

// Put implements vault.Vault.
func (v *Vault) Put(ctx context.Context, name vault.Name, value string) error {
	return v.put(ctx, name, value, true)
}

func (v *Vault) put(ctx context.Context, name vault.Name, value string, overwrite bool) error {
	value, err := vault.Prepare(name, value)
	if err != nil {
		return err
	}
	if value = ssmtext.Encode(value); len(value) > ssmtext.MaxValue {
		return fmt.Errorf("the secret %s contains {{, so SSM must hold it encoded, and it then has %d bytes of the %d allowed; use a shorter one", name, len(value), ssmtext.MaxValue)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.cache, name)
	_, err = v.client.PutParameter(ctx, &ssm.PutParameterInput{
		Name: new(v.parameter(name)), Type: types.ParameterTypeSecureString, Value: &value, Overwrite: &overwrite,
	})
	if err != nil {
		return fmt.Errorf("write %s: %w", v.parameter(name), err)
	}
	return nil
}

func (v *Vault) parameter(name vault.Name) string { return path.Join("/", v.prefix, string(name)) }
