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
	"github.com/saturday/saturday/shared/flow/decision"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/wire/models"
)

// reachLimit is how long a command waits for a stack's first answer.
const reachLimit = 30 * time.Second

// RemoteHome is a stack deployed on AWS. The stack does the work; this process reads its records and stores answers.
type RemoteHome struct {
	*Home
	Name    stack.Name
	Region  string
	Outputs stack.Outputs

	aws      aws.Config
	params   *params.Params
	switches *switchssm.Board
}

// OnStack opens the home of a deployed stack, with the AWS credentials that the SDK finds. An empty region means
// the SDK's default. It does not call ReadSettings, so that a stack with broken settings can still be paused.
func OnStack(ctx context.Context, system System, where settings.Stack) (*RemoteHome, error) {
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(where.Region), config.WithLogger(logging.Nop{}))
	if err != nil {
		return nil, fmt.Errorf("the stack %s cannot be reached: %w; check AWS_PROFILE", where.Name, err)
	}
	if cfg.Region == "" {
		return nil, fmt.Errorf("the stack %s cannot be reached: its region is not known; give --region, or set AWS_REGION", where.Name)
	}
	name := stack.Name(where.Name)
	h := &RemoteHome{Name: name, Region: cfg.Region, aws: cfg, params: params.New(cfg, name), switches: switchssm.New(cfg, name.Switches())}
	if err := h.readOutputs(ctx); err != nil {
		return nil, fmt.Errorf("the stack %s in %s cannot be reached: %w", name, h.Region, err)
	}
	h.Home = &Home{
		Target: StackTarget(settings.Stack{Name: where.Name, Region: h.Region}),
		Env: flow.Env{
			DB: record.Open(dynamo.New(cfg, h.Outputs.Table)), Blobs: s3.New(cfg, h.Outputs.Bucket), Switches: h.switches, Now: system.Now,
		},
		Vault: vaultssm.New(cfg, name.Secrets(), system.Now), Mask: Mask(), system: system,
	}
	if machine, err := arn.Parse(h.Outputs.Machine); err == nil {
		h.Target.Account = machine.AccountID
	}
	return h, nil
}

func (h *RemoteHome) readOutputs(ctx context.Context) (err error) {
	ctx, stop := context.WithTimeout(ctx, reachLimit)
	defer stop()
	if h.Outputs, err = h.params.Outputs(ctx); err != nil && !errors.Is(err, params.ErrNoStack) {
		return fmt.Errorf("%w; check the network, and that you are signed in to AWS", err)
	}
	return err
}

// ReadSettings loads the settings that the stack's functions use. No environment variable overrides them.
func (h *RemoteHome) ReadSettings(ctx context.Context) (err error) {
	if h.Settings, err = h.params.Settings(ctx); err != nil {
		return err
	}
	h.Settings.URL = h.Outputs.Pages(h.Settings.URL)
	return nil
}

// Decider stores the owner's answers. It has no effect handlers, because the stack's sweeper acts on them.
func (h *RemoteHome) Decider() decision.Decider {
	reader := h.appReader()
	return decision.Decider{Env: h.Env, Builds: fix.InActions(h.Env, h.Settings, reader), Tracker: reader, Effects: flow.Effects{Env: h.Env}}
}

// RequireRepo returns an error unless the stack watches the checkout's repository.
func (h *RemoteHome) RequireRepo(ctx context.Context, checkout *git.Repo) error {
	_, err := h.Env.DB.Repo(ctx, checkout.ID())
	if errors.Is(err, record.ErrNotFound) {
		return fmt.Errorf("%s does not watch %s; add it to its repositories, or use --local", h.Target, checkout.ID())
	}
	return err
}

// modelsFor looks for a bedrock/ model in the stack's region.
func (h *RemoteHome) modelsFor(owner settings.Settings) models.Named {
	return models.Named{Settings: owner, Vault: h.Vault, HTTP: h.system.HTTP, AWS: &h.aws}
}

// Scout asks the stack's researcher to start a run.
func (h *RemoteHome) Scout(ctx context.Context, order flow.Order) (started stack.Started, err error) {
	event, err := json.Marshal(stack.Event{Task: stack.Scout, Repo: order.Repo, Topic: order.Topic, Again: order.Again, Paths: order.Aim.Paths, Ask: order.Aim.Ask})
	if err != nil {
		return started, err
	}
	out, err := lambda.NewFromConfig(h.aws).Invoke(ctx, &lambda.InvokeInput{FunctionName: &h.Outputs.Researcher, Payload: event})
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
		return started, fmt.Errorf("the stack's researcher failed: %s; run saturday doctor, or read the log group %s", answer.ErrorMessage, h.Outputs.LogGroup)
	case err != nil || answer.Run == "":
		return started, errors.New("the stack's researcher named no run; upgrade the stack and the command line together")
	}
	return answer.Started, nil
}
