// Package iam holds a request to AWS against a role's policy, as IAM would. It knows only what template.yaml
// uses, and refuses the rest rather than guess: a statement or a request that it cannot read is never allowed.
package iam

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The Lambda emulator's account and region, which it cannot be told to change.
const (
	Account = "012345678912"
	Region  = "us-east-1"
)

// ARN names a resource in that account and region.
func ARN(service, resource string) string {
	return "arn:aws:" + service + ":" + Region + ":" + Account + ":" + resource
}

// Call is one permission that a request needs.
type Call struct {
	Action, Resource string
	// LeadingKey is the partition, for DynamoDB.
	LeadingKey string
}

func (c Call) String() string {
	return strings.TrimSpace(c.Action + " " + c.Resource + " " + c.LeadingKey)
}

// Policy is all that a role may do.
type Policy []Statement

// Statement allows actions on resources.
type Statement struct {
	Sid       string `yaml:"Sid"`
	Effect    string `yaml:"Effect"`
	Action    list   `yaml:"Action"`
	Resource  list   `yaml:"Resource"`
	Condition struct {
		All struct {
			LeadingKeys list `yaml:"dynamodb:LeadingKeys"`
		} `yaml:"ForAllValues:StringEquals"`
	} `yaml:"Condition"`
}

// list may be written as its one item.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = list{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// Parse reads a policy document whose references have been resolved.
func Parse(node *yaml.Node) (Policy, error) {
	text, err := yaml.Marshal(node)
	if err != nil {
		return nil, err
	}
	var document struct {
		Version   string `yaml:"Version"`
		Statement Policy `yaml:"Statement"`
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&document); err != nil {
		return nil, fmt.Errorf("the policy at line %d: %w", node.Line, err)
	}
	if slices.ContainsFunc(document.Statement, func(s Statement) bool { return s.Effect != "Allow" }) {
		return nil, fmt.Errorf("the policy at line %d has an effect other than Allow", node.Line)
	}
	return document.Statement, nil
}

// Allows reports whether any statement allows the call.
func (p Policy) Allows(c Call) bool {
	return slices.ContainsFunc(p, func(s Statement) bool {
		keys := s.Condition.All.LeadingKeys
		// ForAllValues also holds for a request with no key, which is why no role is given Scan.
		return s.Action.matches(c.Action) && s.Resource.matches(c.Resource) && (keys == nil || c.LeadingKey == "" || slices.Contains(keys, c.LeadingKey))
	})
}

func (l list) matches(name string) bool {
	return slices.ContainsFunc(l, func(pattern string) bool {
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		return regexp.MustCompile("^" + expression + "$").MatchString(name)
	})
}
