// Package ssm is the switches.Board of a stack: a parameter PREFIX/NAME for each switch, holding
// "on" or "off". The parameters live outside the stack, so that a deploy never undoes a pause.
//
// On needs ssm:GetParameter; Set and Create need ssm:PutParameter.
package ssm

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/saturday/saturday/shared/backend/switches"
)

// Board is the switches below one prefix.
type Board struct {
	client *ssm.Client
	prefix string
}

// New returns the board at a prefix such as /saturday/STACK/switches, which must hold no secrets.
func New(cfg aws.Config, prefix string) *Board {
	return &Board{client: ssm.NewFromConfig(cfg), prefix: prefix}
}

// On implements switches.Board. A switch that was never created is off.
func (b *Board) On(ctx context.Context, name switches.Name) (bool, error) {
	if err := name.Check(); err != nil {
		return false, err
	}
	out, err := b.client.GetParameter(ctx, &ssm.GetParameterInput{Name: new(b.parameter(name))})
	if _, missing := errors.AsType[*types.ParameterNotFound](err); missing {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("read %s: %w", b.parameter(name), err)
	}
	if out.Parameter == nil {
		return false, fmt.Errorf("read %s: the answer holds no parameter", b.parameter(name))
	}
	on, err := switches.ParseWord(aws.ToString(out.Parameter.Value))
	if err != nil {
		return false, fmt.Errorf("read %s: %w", b.parameter(name), err)
	}
	return on, nil
}

// Set implements switches.Board.
func (b *Board) Set(ctx context.Context, name switches.Name, on bool) error {
	if err := name.Check(); err != nil {
		return err
	}
	return b.put(ctx, name, on, true)
}

// Create makes the switches that are absent, as Name.StartsOn says, and returns their names.
// It changes none that exists.
func (b *Board) Create(ctx context.Context) (created []switches.Name, err error) {
	for _, name := range switches.Names() {
		err := b.put(ctx, name, name.StartsOn(), false)
		if _, exists := errors.AsType[*types.ParameterAlreadyExists](err); exists {
			continue
		}
		if err != nil {
			return created, err
		}
		created = append(created, name)
	}
	return created, nil
}

func (b *Board) put(ctx context.Context, name switches.Name, on, overwrite bool) error {
	_, err := b.client.PutParameter(ctx, &ssm.PutParameterInput{
		Name: new(b.parameter(name)), Type: types.ParameterTypeString, Value: new(switches.Word(on)), Overwrite: &overwrite,
	}, retryWrites)
	if err != nil {
		return fmt.Errorf("write %s: %w", b.parameter(name), err)
	}
	return nil
}

// retryWrites keeps a pause from being lost to SSM's low write rate or to a racing write.
func retryWrites(o *ssm.Options) {
	o.Retryer = retry.AddWithMaxAttempts(retry.AddWithErrorCodes(o.Retryer, "TooManyUpdates"), 5)
}

func (b *Board) parameter(name switches.Name) string { return path.Join("/", b.prefix, string(name)) }
