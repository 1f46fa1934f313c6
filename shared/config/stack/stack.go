// Package stack is what a deployed stack and the command line must agree on: the names of its SSM parameters,
// the events that its functions take, and the form of its schedule.
package stack

// Name is the name of a CloudFormation stack made from template.yaml.
type Name string

// Root is the path above all of the stack's parameters.
func (n Name) Root() string { return "/saturday/" + string(n) }

// Switches is the prefix for switches/ssm. Setup creates them, so that a deploy never undoes a pause.
func (n Name) Switches() string { return n.Root() + "/switches" }

// Secrets is the prefix for vault/ssm.
func (n Name) Secrets() string { return n.Root() + "/secrets" }

// Settings is the parameter that holds the owner's settings.yaml.
func (n Name) Settings() string { return n.Root() + "/settings" }

// Outputs is the one parameter that belongs to the stack. It holds Outputs as JSON.
func (n Name) Outputs() string { return n.Root() + "/outputs" }

// Outputs says where the parts of a stack are.
type Outputs struct {
	// URL is the address of the pages, with no final slash.
	URL    string `json:"url"`
	Table  string `json:"table"`
	Bucket string `json:"bucket"`
	// Researcher is the name of the function that takes a Scout event.
	Researcher string `json:"researcher"`
	// Machine is the ARN of the state machine, and Alarms that of the SNS topic.
	Machine  string `json:"machine"`
	Alarms   string `json:"alarms"`
	LogGroup string `json:"log_group"`
	// Gatekeeper is the address that jobs call, and the audience of their tokens.
	Gatekeeper string `json:"gatekeeper"`
	// Bedrock is "yes" if the functions may call it.
	Bedrock string `json:"bedrock"`
	// Schedule and TimeZone are for ParseSchedule.
	Schedule string `json:"schedule"`
	TimeZone string `json:"time_zone"`
}
