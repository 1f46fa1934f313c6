// Package tokenbroker decides who gets which GitHub token on AWS.
//
// The broker function has an alias for each codehost.Role, and a caller's IAM policy names the aliases that it may
// invoke. The role is read from the ARN that Lambda says was invoked; a request has no way to name one.
package tokenbroker

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// Request asks for a token to one repository, named by its id.
type Request struct {
	Repo string `json:"repo"`
}

// Broker gives out tokens.
type Broker struct {
	// Repos are the ids of the repositories in the owner's settings. The App may be installed on more.
	Repos []string
	Mint  func(ctx context.Context, repo string, role codehost.Role) (codehost.Token, error)
}

// Token answers a request that came through the ARN invoked. A refusal is a permanent *codehost.Error.
func (b Broker) Token(ctx context.Context, invoked string, request Request) (codehost.Token, error) {
	role := Role(invoked)
	switch {
	case role == "":
		return codehost.Token{}, &codehost.Error{Final: true, Message: fmt.Sprintf("the broker answers only through one of its aliases, %v", codehost.Roles())}
	case !slices.Contains(b.Repos, request.Repo):
		return codehost.Token{}, &codehost.Error{Final: true, Message: fmt.Sprintf(
			"%.200q is not one of the stack's repositories; add it with saturday setup", request.Repo)}
	}
	return b.Mint(ctx, request.Repo, role)
}

// Role returns the role that an ARN's alias stands for, or "".
func Role(invoked string) codehost.Role {
	const qualifier = 7 // arn:partition:lambda:region:account:function:name:qualifier
	if parts := strings.Split(invoked, ":"); len(parts) == qualifier+1 && slices.Contains(codehost.Roles(), codehost.Role(parts[qualifier])) {
		return codehost.Role(parts[qualifier])
	}
	return ""
}
