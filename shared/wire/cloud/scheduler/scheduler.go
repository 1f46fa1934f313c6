// Package scheduler wires the scheduler of a stack's repositories to Step Functions.
package scheduler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/sfn"
	"github.com/aws/aws-sdk-go-v2/service/sfn/types"

	"github.com/saturday/saturday/shared/backend/awsstack/params"
	"github.com/saturday/saturday/shared/backend/codehost/github"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/schedule"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// Stack holds the parts of a scheduler that come from the stack's parameters rather than from the settings.
type Stack struct {
	schedule.RunQueue
	timetable schedule.Timetable
	params    *params.Params
}

// New reads the stack's schedule and concurrency.
func New(f *cloud.Function, env flow.Env) (Stack, error) {
	timetable, err := stack.ParseSchedule(f.Env("SATURDAY_SCHEDULE"), f.Env("SATURDAY_TIME_ZONE"))
	slots, notNumber := strconv.Atoi(f.Env("SATURDAY_SEATS"))
	launcher := machine{Function: f, client: sfn.NewFromConfig(f.AWS), arn: f.Env("SATURDAY_MACHINE")}
	return Stack{RunQueue: schedule.RunQueue{Env: env, Slots: slots, Launcher: launcher}, timetable: timetable, params: f.Params}, errors.Join(err, notNumber)
}

// Scheduler schedules the repositories in the owner's settings.
func (s Stack) Scheduler(owner settings.Settings) schedule.Scheduler {
	scheduler := schedule.Scheduler{RunQueue: s.RunQueue, Timetable: s.timetable}
	for _, repo := range owner.Repos {
		scheduler.Fleet = append(scheduler.Fleet, schedule.Watched{
			Repo: github.RepoID(owner.GitHub.APIURL, repo.Name), Name: repo.Name, Every: repo.Every, PublicBriefs: repo.PublicBriefs,
		})
	}
	return scheduler
}

type machine struct {
	*cloud.Function
	client *sfn.Client
	arn    string
}

func (m machine) Launch(ctx context.Context, execution, run string) error {
	input, err := json.Marshal(struct {
		Run string `json:"run"`
	}{run})
	if err != nil {
		return err
	}
	_, err = m.client.StartExecution(ctx, &sfn.StartExecutionInput{StateMachineArn: &m.arn, Name: &execution, Input: new(string(input))})
	if _, repeat := errors.AsType[*types.ExecutionAlreadyExists](err); repeat {
		return nil
	} else if err != nil {
		return fmt.Errorf("start execution %s: %w", execution, err)
	}
	m.Log.InfoContext(ctx, "started an execution", "execution", execution)
	return nil
}

// Tick answers the schedule's event.
func (s Stack) Tick(ctx context.Context, event stack.Event) error {
	if event.Slot.IsZero() {
		return cloud.Refusal(errors.New(`a tick needs its "slot", a time like 2026-12-26T06:00:00Z`))
	}
	owner, err := s.params.Settings(ctx)
	if err != nil {
		return err
	}
	return s.Scheduler(owner).Tick(ctx, event.Slot)
}

// Scout answers the command line's event.
func (s Stack) Scout(ctx context.Context, event stack.Event) (stack.Started, error) {
	owner, err := s.params.Settings(ctx)
	if err != nil {
		return stack.Started{}, err
	}
	order := flow.Order{Repo: github.RepoID(owner.GitHub.APIURL, event.Repo), Topic: event.Topic, Again: event.Again}
	order.Aim = record.Aim{Paths: event.Paths, Ask: event.Ask}
	run, err := s.Scheduler(owner).Scout(ctx, order)
	if errors.Is(err, schedule.ErrNotWatched) {
		err = cloud.Refusal(err)
	}
	if err != nil {
		return stack.Started{}, err
	}
	cloud.About(ctx, "run", run.ID)
	if run, err = record.Get[record.Run](ctx, s.DB, run.ID); err != nil {
		return stack.Started{}, err
	}
	return stack.Started{Run: run.ID, Earlier: !order.Answers(run), Queued: run.Executions == 0}, nil
}
