// Package cloud is what every Lambda function starts from: its environment, log, settings and secrets.
//
// Each package below it wires one service, such as storage, mail or GitHub, so that a function links only
// the SDKs that it calls.
package cloud

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambda/messages"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"

	"github.com/saturday/saturday/shared/backend/awsstack/params"
	"github.com/saturday/saturday/shared/backend/metric"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	vaultssm "github.com/saturday/saturday/shared/backend/vault/ssm"
	"github.com/saturday/saturday/shared/config/stack"
)

// Function is one instance of a Lambda function.
type Function struct {
	Stack  stack.Name
	AWS    aws.Config
	Params *params.Params
	Vault  vault.Vault
	// HTTP has no time limit of its own: a model's reply takes minutes, and every call has a deadline.
	HTTP *http.Client
	Log  *slog.Logger
	Now  func() time.Time

	unset []string
}

// Handler answers one event.
type Handler[In, Out any] func(context.Context, In) (Out, error)

// Serve wires a function once, and then answers its events until Lambda stops it. Wiring must make no request.
func Serve[In, Out any](name string, wire func(*Function) (Handler[In, Out], error)) {
	f := &Function{HTTP: &http.Client{}, Log: newLog(os.Stdout).With("function", name), Now: time.Now}
	slog.SetDefault(f.Log) // libraries log there, or through package log
	limitMemory(os.Getenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"))
	handle, err := start(f, wire)
	if err != nil {
		f.Log.Error("cannot start", "error", err)
		os.Exit(1)
	}
	lambda.Start(func(ctx context.Context, event In) (Out, error) {
		ctx = withSubject(ctx)
		answer, err := handle(ctx, event)
		if err != nil {
			f.Failed(ctx, err)
			return answer, messages.InvokeResponse_Error{Type: errorType(err), Message: scrub(err.Error())}
		}
		return answer, nil
	})
}

// limitMemory makes the collector work harder before Lambda would kill the function. Searches size their cache by this limit.
func limitMemory(megabytes string) {
	if size, err := strconv.ParseInt(megabytes, 10, 32); err == nil && size > 0 {
		debug.SetMemoryLimit(size << 20 * 8 / 10)
	}
}

func start[In, Out any](f *Function, wire func(*Function) (Handler[In, Out], error)) (handle Handler[In, Out], err error) {
	sdkLog := logging.LoggerFunc(func(class logging.Classification, format string, values ...any) {
		if class == logging.Warn {
			f.Log.Warn(fmt.Sprintf(format, values...))
		}
	})
	if f.AWS, err = config.LoadDefaultConfig(context.Background(), config.WithLogger(sdkLog)); err != nil {
		return nil, err
	}
	f.Stack = stack.Name(f.Env("SATURDAY_STACK"))
	f.Params, f.Vault = params.New(f.AWS, f.Stack), vaultssm.New(f.AWS, f.Stack.Secrets(), f.Now)
	handle, err = wire(f)
	if len(f.unset) > 0 {
		return nil, fmt.Errorf("template.yaml does not give this function %v", f.unset)
	}
	return handle, err
}

// Env reads a variable that template.yaml must set. Call it while wiring: if it is unset, the function does not start.
func (f *Function) Env(name string) string {
	value := os.Getenv(name)
	if value == "" {
		f.unset = append(f.unset, name)
	}
	return value
}

// Report logs figures as metrics of the stack.
func (f *Function) Report(ctx context.Context, message string, figures ...metric.Figure) {
	metric.Report(ctx, f.Log, string(f.Stack), f.Now(), message, figures...)
}

// Failed logs and counts a failure.
func (f *Function) Failed(ctx context.Context, err error) {
	f.Log.ErrorContext(ctx, "failed", "error", err)
	f.Report(ctx, "counted a failure", metric.Figure{Name: metric.Failures, Value: 1})
}

// UnlessBeforeSetup drops the error of a scheduled event that came before setup. Such an event would otherwise sit in
// the dead-letter queue for two weeks, and its alarm would hide real failures. OverdueAlarm reports the missing setup.
func (f *Function) UnlessBeforeSetup(ctx context.Context, err error) error {
	if !errors.Is(err, params.ErrNoSettings) {
		return err
	}
	f.Log.WarnContext(ctx, "did nothing", "why", err.Error())
	return nil
}

type permanent interface {
	error
	Permanent() bool
}

// Refusal marks an error that only the owner can fix. The caller gets it as stack.Refused.
func Refusal(err error) error { return refusal{err} }

type refusal struct{ error }

func (refusal) Permanent() bool { return true }
func (r refusal) Unwrap() error { return r.error }

// errorType is the name by which a caller knows an error.
func errorType(err error) string {
	lasting, is := errors.AsType[permanent](err)
	_, off := errors.AsType[*switches.OffError](err)
	if (is && lasting.Permanent()) || off || errors.Is(err, params.ErrNoSettings) || errors.Is(err, vault.ErrNotSet) {
		return stack.Refused
	}
	return "Saturday.Failed"
}
