package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/smithy-go/logging"

	"github.com/saturday/saturday/shared/backend/awsstack/params"
	"github.com/saturday/saturday/shared/backend/blob/s3"
	"github.com/saturday/saturday/shared/backend/store/dynamo"
	switchssm "github.com/saturday/saturday/shared/backend/switches/ssm"
	vaultssm "github.com/saturday/saturday/shared/backend/vault/ssm"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
)

// reachLimit is how long a command waits for a stack's first answer.
const reachLimit = 30 * time.Second

// Stack is the part of a home that only a deployed stack has.
type Stack struct {
	Name    stack.Name
	Region  string
	Outputs stack.Outputs

	aws      aws.Config
	params   *params.Params
	switches *switchssm.Board
}

// OnStack opens the home of a deployed stack, with the AWS credentials that the SDK finds. An empty region is
// the SDK's too. The settings are left to ReadSettings, so that a stack with broken ones can still be paused.
func OnStack(ctx context.Context, system System, where settings.Stack) (*Home, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(where.Region), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("the stack %s cannot be reached: %w; check AWS_PROFILE", where.Name, err)
	}
	if cfg.Region == "" {
		return nil, fmt.Errorf("the stack %s cannot be reached: its region is not known; give --region, or set AWS_REGION", where.Name)
	}
	name := stack.Name(where.Name)
	s := &Stack{Name: name, Region: cfg.Region, aws: cfg, params: params.New(cfg, name), switches: switchssm.New(cfg, name.Switches())}
	if err := s.reach(ctx); err != nil {
		return nil, fmt.Errorf("the stack %s in %s cannot be reached: %w", name, s.Region, err)
	}
	return &Home{
		Target: s.place(), Stack: s,
		Env: flow.Env{
			DB: record.Open(dynamo.New(cfg, s.Outputs.Table)), Blobs: s3.New(cfg, s.Outputs.Bucket), Switches: s.switches, Now: system.Now,
		},
		Vault: vaultssm.New(cfg, name.Secrets(), system.Now),
		Mask:  Mask(), system: system, close: func() error { return nil },
	}, nil
}

func (s *Stack) reach(ctx context.Context) (err error) {
	ctx, stop := context.WithTimeout(ctx, reachLimit)
	defer stop()
	if s.Outputs, err = s.params.Outputs(ctx); err != nil && !errors.Is(err, params.ErrNoStack) {
		return fmt.Errorf("%w; check the network, and that you are signed in to AWS", err)
	}
	return err
}

func (s *Stack) place() Target {
	place := StackTarget(settings.Stack{Name: string(s.Name), Region: s.Region})
	if machine, err := arn.Parse(s.Outputs.Machine); err == nil {
		place.Account = machine.AccountID
	}
	return place
}

// ReadSettings gives a stack's home the settings that its functions read. No variable overrides them.
func (h *Home) ReadSettings(ctx context.Context) (err error) {
	if h.Settings, err = h.Stack.params.Settings(ctx); err != nil {
		return err
	}
	h.Settings.URL = h.Stack.Outputs.Pages(h.Settings.URL)
	h.tracker = h.appReader()
	return nil
}

// Scout asks the stack's researcher to start a run.
func (s *Stack) Scout(ctx context.Context, order flow.Order) (started stack.Started, err error) {
	event, err := json.Marshal(stack.Event{Task: stack.Scout, Repo: order.Repo, Topic: order.Topic, Again: order.Again})
	if err != nil {
		return started, err
	}
	out, err := lambda.NewFromConfig(s.aws).Invoke(ctx, &lambda.InvokeInput{FunctionName: &s.Outputs.Researcher, Payload: event})
	if err != nil {
		return started, fmt.Errorf("call the stack's researcher: %w", err)
	}
	var answer struct {
		stack.Started
		ErrorType, ErrorMessage string
	}
	switch err := json.Unmarshal(out.Payload, &answer); {
	case answer.ErrorType == stack.Refused:
		return started, errors.New(answer.ErrorMessage)
	case out.FunctionError != nil:
		return started, fmt.Errorf("the stack's researcher failed: %s; run saturday doctor, or read the log group %s", answer.ErrorMessage, s.Outputs.LogGroup)
	case err != nil || answer.Run == "":
		return started, errors.New("the stack's researcher named no run; upgrade the stack and the command line together")
	}
	return answer.Started, nil
}

// awsConfig is a stack's, so that a bedrock/ model is looked for in its region. It is nil on a laptop.
func (h *Home) awsConfig() *aws.Config {
	if h.Stack == nil {
		return nil
	}
	return &h.Stack.aws
}
