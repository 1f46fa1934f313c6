// Package template reads template.yaml as CloudFormation would for one stack: with its parameters, conditions and
// references worked out. It knows only the intrinsic functions that the template uses, and refuses any other.
package template

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/saturday/saturday/evals/cloud/iam"
)

// Template is the parts of a stack that can be run without AWS. Maps are by logical id.
type Template struct {
	Functions map[string]Function
	Machine   Machine
	Table     Table
	Bucket    string
	// Parameters are the SSM parameters that the stack owns, by name.
	Parameters map[string]string
	Alarms     map[string]Alarm
}

// Function is a Lambda function, with the template's globals applied.
type Function struct {
	Name, ARN string
	Timeout   int
	MemoryMB  int
	Env       map[string]string
	Policy    iam.Policy
	Aliases   []string
	Events    map[string]Event
}

// Event is a schedule or a route.
type Event struct {
	Type       string `yaml:"Type"`
	Properties struct {
		Name     string `yaml:"Name"`
		Schedule string `yaml:"ScheduleExpression"`
		TimeZone string `yaml:"ScheduleExpressionTimezone"`
		Input    string `yaml:"Input"`
		Method   string `yaml:"Method"`
		Path     string `yaml:"Path"`
	} `yaml:"Properties"`
}

// Machine is the state machine. File is its definition, in which each ${KEY} is replaced from Substitutions.
type Machine struct {
	ARN, File     string
	Substitutions map[string]string
	Policy        iam.Policy
}

// Table is the DynamoDB table.
type Table struct {
	Name string
	Keys []Key
}

// Key is a string attribute of the table's primary key.
type Key struct {
	Name string `yaml:"AttributeName"`
	Type string `yaml:"KeyType"`
}

// Alarm is a CloudWatch alarm.
type Alarm struct {
	Namespace  string  `yaml:"Namespace"`
	Metric     string  `yaml:"MetricName"`
	Comparison string  `yaml:"ComparisonOperator"`
	Threshold  float64 `yaml:"Threshold"`
	Missing    string  `yaml:"TreatMissingData"`
	Dimensions []struct {
		Name  string `yaml:"Name"`
		Value string `yaml:"Value"`
	} `yaml:"Dimensions"`
	Actions []string `yaml:"AlarmActions"`
}

type document struct {
	Parameters map[string]parameter `yaml:"Parameters"`
	Conditions map[string]yaml.Node `yaml:"Conditions"`
	Globals    struct {
		Function yaml.Node `yaml:"Function"`
	} `yaml:"Globals"`
	Resources map[string]*resource `yaml:"Resources"`
}

type resource struct {
	Type       string    `yaml:"Type"`
	Condition  string    `yaml:"Condition"`
	Properties yaml.Node `yaml:"Properties"`
}

// properties has the fields that are read from any type of resource.
type properties struct {
	Name        string `yaml:"Name"`
	Value       string `yaml:"Value"`
	Timeout     int    `yaml:"Timeout"`
	MemorySize  int    `yaml:"MemorySize"`
	Environment struct {
		Variables map[string]string `yaml:"Variables"`
	} `yaml:"Environment"`
	Policies       []yaml.Node       `yaml:"Policies"`
	PolicyDocument yaml.Node         `yaml:"PolicyDocument"`
	Events         map[string]Event  `yaml:"Events"`
	FunctionName   string            `yaml:"FunctionName"`
	DefinitionURI  string            `yaml:"DefinitionUri"`
	Substitutions  map[string]string `yaml:"DefinitionSubstitutions"`
	KeySchema      []Key             `yaml:"KeySchema"`
	Alarm          Alarm             `yaml:",inline"`
}

// Read works out a template for a stack. Overrides replace the defaults of its parameters.
func Read(text []byte, stack string, overrides map[string]string) (*Template, error) {
	r := &resolver{stack: stack}
	if err := yaml.Unmarshal(text, &r.document); err != nil {
		return nil, err
	}
	if err := r.setParameters(overrides); err != nil {
		return nil, err
	}
	t := &Template{Functions: map[string]Function{}, Parameters: map[string]string{}, Alarms: map[string]Alarm{}}
	for _, id := range slices.Sorted(maps.Keys(r.Resources)) {
		if condition := r.Resources[id].Condition; condition == "" || r.holds(condition) {
			r.add(t, id)
		}
	}
	return t, r.err
}

func (r *resolver) add(t *Template, id string) {
	p := r.properties(&r.Resources[id].Properties)
	switch r.Resources[id].Type {
	case "AWS::Serverless::Function":
		env := map[string]string{}
		maps.Copy(env, r.properties(&r.Globals.Function).Environment.Variables)
		maps.Copy(env, p.Environment.Variables)
		t.Functions[id] = Function{
			Name: r.ref(id), ARN: r.ref(id + ".Arn"), Timeout: p.Timeout, MemoryMB: p.MemorySize, Env: env, Policy: r.policy(p), Aliases: r.aliases(id), Events: p.Events,
		}
	case "AWS::Serverless::StateMachine":
		t.Machine = Machine{ARN: r.ref(id), File: p.DefinitionURI, Substitutions: p.Substitutions, Policy: r.policy(p)}
	case "AWS::DynamoDB::Table":
		t.Table = Table{Name: r.ref(id), Keys: p.KeySchema}
	case "AWS::S3::Bucket":
		t.Bucket = r.ref(id)
	case "AWS::SSM::Parameter":
		t.Parameters[p.Name] = p.Value
	case "AWS::CloudWatch::Alarm":
		t.Alarms[id] = p.Alarm
	}
}

func (r *resolver) aliases(function string) (names []string) {
	for _, res := range r.Resources {
		if res.Type != "AWS::Lambda::Alias" {
			continue
		}
		if p := r.properties(&res.Properties); p.FunctionName == r.ref(function) {
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return names
}

// policy joins a role's inline statements and those of the stack's managed policies that it names.
func (r *resolver) policy(p properties) (policy iam.Policy) {
	for _, entry := range p.Policies {
		if entry.Kind == yaml.ScalarNode {
			managed, known := r.Resources[entry.Value]
			if !known {
				r.fail(fmt.Errorf("line %d: %s is not a policy of this stack; write its statements out", entry.Line, entry.Value))
				continue
			}
			entry = r.properties(&managed.Properties).PolicyDocument
		}
		statements, err := iam.Parse(&entry)
		r.fail(err)
		policy = append(policy, statements...)
	}
	return policy
}
