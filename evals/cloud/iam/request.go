package iam

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// Signer returns the access key that signed a request, and the service that it was signed for.
func Signer(r *http.Request) (key, service string) {
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	if credential == "" { // a signed link
		credential = r.URL.Query().Get("X-Amz-Credential")
	}
	if scope := strings.Split(credential, "/"); len(scope) > 3 { // key/date/region/service/…
		return scope[0], scope[3]
	}
	return "", ""
}

// Needs lists the permissions that a request needs.
func Needs(r *http.Request, body []byte) ([]Call, error) {
	_, service := Signer(r)
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	var in input
	if operation != "" {
		if err := json.Unmarshal(body, &in); err != nil {
			return nil, err
		}
	}
	var calls []Call
	switch service + ":" + operation {
	case "dynamodb:GetItem", "dynamodb:Query", "dynamodb:Scan", "dynamodb:PutItem", "dynamodb:DeleteItem":
		calls = []Call{in.on(operation)}
	case "dynamodb:TransactWriteItems":
		calls = in.transaction()
	case "ssm:GetParameter", "ssm:PutParameter", "ssm:DeleteParameter":
		calls = []Call{{Action: "ssm:" + operation, Resource: ARN("ssm", "parameter"+in.Name)}}
	case "states:StartExecution":
		calls = []Call{{Action: "states:StartExecution", Resource: in.StateMachineARN}}
	case "s3:":
		calls = object(r)
	case "lambda:":
		if function, ok := Invoked(r); ok {
			calls = []Call{{Action: "lambda:InvokeFunction", Resource: function}}
		}
	}
	if len(calls) == 0 {
		return nil, fmt.Errorf("what %s %s %s %s needs is not known here", service, operation, r.Method, r.URL.Path)
	}
	return calls, nil
}

// Invoked returns the ARN, with its alias, of the function that a request to Lambda invokes.
func Invoked(r *http.Request) (arn string, ok bool) {
	arn, ok = strings.CutSuffix(strings.TrimPrefix(r.URL.Path, "/2015-03-31/functions/"), "/invocations")
	if !strings.HasPrefix(arn, "arn:") {
		arn = ARN("lambda", "function:"+arn)
	}
	if alias := r.URL.Query().Get("Qualifier"); alias != "" {
		arn += ":" + alias
	}
	return arn, ok
}

type attributes map[string]struct{ S string }

// input has the fields that decide a permission, from any JSON request.
type input struct {
	Name, StateMachineARN, TableName     string
	Key, Item, ExpressionAttributeValues attributes
	TransactItems                        []map[string]input
}

func (in input) on(operation string) Call {
	key := in.Key["pk"].S + in.Item["pk"].S
	if operation == "Query" {
		if key = in.ExpressionAttributeValues[":pk"].S; key == "" {
			key = "(unread)"
		}
	}
	return Call{Action: "dynamodb:" + operation, Resource: ARN("dynamodb", "table/"+in.TableName), LeadingKey: key}
}

// transaction lists the permissions of its writes: IAM has none for the transaction itself. AWS does not say whether
// a write is checked against its own key or all of the transaction's, so this asks for every action on every key.
func (in input) transaction() (calls []Call) {
	var writes []Call
	for _, item := range in.TransactItems {
		for kind, write := range item {
			writes = append(writes, write.on(kind+"Item"))
		}
	}
	for _, write := range writes {
		for _, other := range writes {
			calls = append(calls, Call{Action: write.Action, Resource: write.Resource, LeadingKey: other.LeadingKey})
		}
	}
	return calls
}

// object reads a request for one object. The SDK names its operation in x-id.
func object(r *http.Request) []Call {
	switch operation := r.URL.Query().Get("x-id"); operation {
	case "GetObject", "PutObject", "DeleteObject":
		return []Call{{Action: "s3:" + operation, Resource: "arn:aws:s3:::" + strings.TrimPrefix(r.URL.Path, "/")}}
	}
	return nil
}
