package template

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/saturday/saturday/evals/cloud/iam"
)

const noValue = "AWS::NoValue"

type parameter struct {
	Value   string   `yaml:"Default"`
	Pattern string   `yaml:"AllowedPattern"`
	Allowed []string `yaml:"AllowedValues"`
}

// resolver keeps the first error, so that its methods can return plain values.
type resolver struct {
	document
	stack string
	err   error
}

func (r *resolver) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *resolver) setParameters(overrides map[string]string) error {
	for name := range overrides {
		if _, known := r.Parameters[name]; !known {
			return fmt.Errorf("the template has no parameter %s", name)
		}
	}
	for name, p := range r.Parameters {
		p.Value = cmp.Or(overrides[name], p.Value)
		matches, err := regexp.MatchString(p.Pattern, p.Value)
		if err != nil || !matches || p.Value == "" || (p.Allowed != nil && !slices.Contains(p.Allowed, p.Value)) {
			return fmt.Errorf("the parameter %s cannot be %q", name, p.Value)
		}
		r.Parameters[name] = p
	}
	return nil
}

func (r *resolver) properties(node *yaml.Node) (p properties) {
	r.fail(r.resolve(node).Decode(&p))
	return p
}

// resolve returns a copy of a node with each intrinsic function replaced by its value.
func (r *resolver) resolve(node *yaml.Node) *yaml.Node {
	out := *node
	switch {
	case node.Tag == "!Ref" || node.Tag == "!GetAtt":
		out.SetString(r.ref(node.Value))
	case node.Tag == "!Sub" && node.Kind == yaml.ScalarNode:
		out.SetString(os.Expand(node.Value, r.ref))
	case node.Tag == "!If" && len(node.Content) == 3:
		if r.holds(node.Content[0].Value) {
			return r.resolve(node.Content[1])
		}
		return r.resolve(node.Content[2])
	case (strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!")) || strings.HasPrefix(node.Value, "Fn::"):
		r.fail(fmt.Errorf("line %d: %s %s is not known here", node.Line, node.Tag, node.Value))
	default:
		out.Content = nil
		for _, child := range node.Content {
			if child = r.resolve(child); node.Kind != yaml.SequenceNode || child.Value != noValue {
				out.Content = append(out.Content, child)
			}
		}
	}
	return &out
}

func (r *resolver) holds(condition string) bool {
	node := r.Conditions[condition]
	if node.Tag != "!Equals" || len(node.Content) != 2 {
		r.fail(fmt.Errorf("the condition %s is not an !Equals", condition))
		return false
	}
	return r.resolve(node.Content[0]).Value == r.resolve(node.Content[1]).Value
}

// ref returns the value of a parameter, a resource, or a resource's attribute.
func (r *resolver) ref(name string) string {
	pseudo := map[string]string{
		"AWS::StackName": r.stack, "AWS::Region": iam.Region, "AWS::AccountId": iam.Account, "AWS::Partition": "aws",
		"AWS::URLSuffix": "invalid", noValue: noValue, // no name under .invalid resolves
	}
	if value := cmp.Or(pseudo[name], r.Parameters[name].Value); value != "" {
		return value
	}
	id, attribute, _ := strings.Cut(name, ".")
	res, known := r.Resources[id]
	if !known {
		r.fail(fmt.Errorf("nothing is called %s", name))
		return ""
	}
	physical := strings.ToLower(r.stack + "-" + id)
	switch res.Type + "." + attribute {
	case "AWS::Serverless::Function.Arn":
		return iam.ARN("lambda", "function:"+physical)
	case "AWS::Lambda::Alias.":
		p := r.properties(&res.Properties)
		return iam.ARN("lambda", "function:"+p.FunctionName+":"+p.Name)
	case "AWS::Serverless::StateMachine.":
		return iam.ARN("states", "stateMachine:"+r.properties(&res.Properties).Name)
	case "AWS::DynamoDB::Table.Arn":
		return iam.ARN("dynamodb", "table/"+physical)
	case "AWS::S3::Bucket.Arn":
		return "arn:aws:s3:::" + physical
	case "AWS::SQS::Queue.Arn":
		return iam.ARN("sqs", physical)
	case "AWS::SNS::Topic.":
		return iam.ARN("sns", physical)
	case "AWS::IAM::ManagedPolicy.":
		return id
	case res.Type + ".", "AWS::SQS::Queue.QueueName":
		return physical
	}
	r.fail(fmt.Errorf("the attribute %s is not known here", name))
	return ""
}
