package rig

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	dynamotypes "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"github.com/saturday/saturday/evals/cloud/states"
	"github.com/saturday/saturday/evals/cloud/template"
	"github.com/saturday/saturday/shared/backend/awsstack/params"
	"github.com/saturday/saturday/shared/config/stack"
	"github.com/saturday/saturday/shared/testenv/moto"
)

// Stack is a deployed template.yaml.
type Stack struct {
	Name     stack.Name
	Template *template.Template
	Outputs  stack.Outputs
	// Endpoint serves every AWS service, and AWS is the owner's way in, which no policy limits.
	Endpoint string
	AWS      aws.Config
	// Slot is when the schedule last fired: by default, two days ago.
	Slot time.Time
	// Meanwhile, if set, is called whenever an execution waits. It must not call Settle.
	Meanwhile func()

	t          *testing.T
	rig        *Rig
	scratch    string
	toMoto     *httputil.ReverseProxy
	definition *states.Definition
	lambdas    lambdas
	logs       logs

	mu         sync.Mutex
	changed    sync.Cond
	executions []*Execution
	denials    []string
	// events counts the asynchronous invocations that have not ended.
	events int
}

// Deploy makes a stack as "make deploy" leaves it: with no settings, secrets or switches. Parameters may be nil.
func (r *Rig) Deploy(t *testing.T, parameters map[string]string) *Stack {
	t.Helper()
	s := &Stack{Name: stack.Name(fmt.Sprint("saturday", r.stacks.Add(1))), t: t, rig: r, scratch: t.TempDir()}
	s.changed.L = &s.mu
	// No test then straddles a slot, whenever it is run.
	fired := time.Now().UTC().AddDate(0, 0, -2)
	values := map[string]string{"Schedule": fmt.Sprintf("cron(0 %d ? * %s *)", fired.Hour(), strings.ToUpper(fired.Weekday().String()[:3]))}
	maps.Copy(values, parameters)
	s.Template = Template(t, string(s.Name), values)

	var err error
	s.definition, err = states.Parse(Definition(t, s.Template.Machine))
	must(t, err)
	target, err := url.Parse(r.moto)
	must(t, err)
	s.toMoto = httputil.NewSingleHostReverseProxy(target)
	s.toMoto.ModifyResponse = s.hideMissing
	server := httptest.NewServer(http.HandlerFunc(s.serveAWS))
	s.Endpoint, s.AWS = server.URL, moto.Config(server.URL)
	t.Cleanup(server.Close)
	t.Cleanup(s.finish)

	s.create(t.Context())
	s.Outputs, err = params.New(s.AWS, s.Name).Outputs(t.Context())
	must(t, err)
	schedule, err := stack.ParseSchedule(s.Outputs.Schedule, s.Outputs.TimeZone)
	must(t, err)
	s.Slot = schedule.Last(time.Now())
	return s
}

func (s *Stack) create(ctx context.Context) {
	table := &dynamodb.CreateTableInput{TableName: &s.Template.Table.Name, BillingMode: dynamotypes.BillingModePayPerRequest}
	for _, key := range s.Template.Table.Keys {
		table.KeySchema = append(table.KeySchema, dynamotypes.KeySchemaElement{AttributeName: &key.Name, KeyType: dynamotypes.KeyType(key.Type)})
		table.AttributeDefinitions = append(table.AttributeDefinitions,
			dynamotypes.AttributeDefinition{AttributeName: &key.Name, AttributeType: dynamotypes.ScalarAttributeTypeS})
	}
	_, err := dynamodb.NewFromConfig(s.AWS).CreateTable(ctx, table)
	must(s.t, err)
	_, err = s3.NewFromConfig(s.AWS).CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &s.Template.Bucket})
	must(s.t, err)
	for name, value := range s.Template.Parameters {
		_, err := ssm.NewFromConfig(s.AWS).PutParameter(ctx, &ssm.PutParameterInput{Name: &name, Value: &value, Type: ssmtypes.ParameterTypeString})
		must(s.t, err)
	}
}

// Fire delivers the event of a function's schedule, as EventBridge Scheduler would at a slot.
func (s *Stack) Fire(id string, slot time.Time) *states.Error {
	function := s.Template.Functions[id]
	for _, event := range function.Events {
		if event.Type != "ScheduleV2" {
			continue
		}
		input := strings.ReplaceAll(event.Properties.Input, "<aws.scheduler.scheduled-time>", slot.UTC().Format(time.RFC3339))
		if input == "" {
			input = `{"version": "0", "detail-type": "Scheduled Event", "source": "aws.scheduler", "detail": "{}"}`
		}
		_, failure := s.invoke(function.ARN, json.RawMessage(input))
		return failure
	}
	return &states.Error{Name: "NoSchedule", Cause: id + " has none in the template"}
}

// Tick fires the schedule for the latest slot, and waits for the runs that follow.
func (s *Stack) Tick() []*Execution { return s.fireAndSettle("Researcher", s.Slot) }

// Sweep fires the sweeper, and waits for any runs that it starts.
func (s *Stack) Sweep() []*Execution { return s.fireAndSettle("Sweeper", time.Now()) }

func (s *Stack) fireAndSettle(id string, slot time.Time) []*Execution {
	s.t.Helper()
	if failure := s.Fire(id, slot); failure != nil {
		s.t.Fatalf("%s: %v", id, failure)
	}
	return s.Settle()
}

// check fails the test on an error, from any goroutine.
func (s *Stack) check(err error) {
	if err != nil {
		s.t.Error(err)
	}
}

func (s *Stack) finish() {
	s.Settle()
	for _, denial := range s.Denials() {
		s.t.Errorf("not allowed by template.yaml: %s", denial)
	}
	if s.t.Failed() {
		s.t.Logf("the functions' logs:\n%s", strings.Join(s.Logs(), "\n"))
	}
	s.lambdas.mu.Lock()
	defer s.lambdas.mu.Unlock()
	for _, in := range s.lambdas.instances {
		in.stop()
	}
}
