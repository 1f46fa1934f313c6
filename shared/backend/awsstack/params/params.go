// Package params reads and writes a stack's settings and outputs in SSM.
//
// Reading needs ssm:GetParameter, on the settings parameter and on what is below it. Writing needs
// ssm:PutParameter and ssm:DeleteParameter.
package params

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/saturday/saturday/shared/config/stack"
)

var (
	// ErrNoStack means that no stack of that name is deployed in the region.
	ErrNoStack = errors.New("no such stack is deployed in this account and region; check both, or run make deploy")
	// ErrNoSettings means that the stack has not been set up.
	ErrNoSettings = errors.New("the stack has no settings; run saturday setup")
)

// Params is the parameters of one stack.
type Params struct {
	client *ssm.Client
	stack  stack.Name
}

// New returns the parameters of a stack.
func New(cfg aws.Config, name stack.Name) *Params {
	return &Params{client: ssm.NewFromConfig(cfg), stack: name}
}

// Outputs reads where the stack's parts are.
func (p *Params) Outputs(ctx context.Context) (outputs stack.Outputs, err error) {
	text, err := p.get(ctx, p.stack.Outputs(), ErrNoStack)
	if err != nil {
		return outputs, err
	}
	if err := json.Unmarshal([]byte(text), &outputs); err != nil {
		return outputs, fmt.Errorf("%s is not as the stack wrote it (%w); restore it from the parameter's history", p.stack.Outputs(), err)
	}
	return outputs, nil
}

func (p *Params) get(ctx context.Context, name string, ifMissing error) (string, error) {
	out, err := p.client.GetParameter(ctx, &ssm.GetParameterInput{Name: &name})
	if _, missing := errors.AsType[*types.ParameterNotFound](err); missing || (err == nil && out.Parameter == nil) {
		return "", fmt.Errorf("%s: %w", name, ifMissing)
	}
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	return aws.ToString(out.Parameter.Value), nil
}

func (p *Params) put(ctx context.Context, name, value string) error {
	_, err := p.client.PutParameter(ctx,
		&ssm.PutParameterInput{Name: &name, Type: types.ParameterTypeString, Value: &value, Overwrite: new(true)},
		func(o *ssm.Options) { // SSM takes only a few writes a second
			o.Retryer = retry.AddWithMaxAttempts(retry.AddWithErrorCodes(o.Retryer, "TooManyUpdates"), 5)
		})
	if err != nil {
		return fmt.Errorf("write %s: %w", name, err)
	}
	return nil
}
