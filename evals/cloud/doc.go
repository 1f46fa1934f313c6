// Package cloud tests template.yaml, the state machine and the Lambda functions together, with no AWS account.
// Package rig runs a stack; template, iam and states stand in for CloudFormation, IAM and Step Functions.
package cloud
