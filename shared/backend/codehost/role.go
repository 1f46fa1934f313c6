package codehost

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// Role is a purpose for which a token is given only the permissions it needs.
type Role string

// The roles.
const (
	Read    Role = "read"    // studies code and recent activity; writes nothing
	Brief   Role = "brief"   // commits briefs
	Approve Role = "approve" // rechecks evidence, opens issues, starts and watches workflows
	Publish Role = "publish" // commits, opens pull requests, reads their checks, merges
)

// Roles lists the roles.
func Roles() []Role { return []Role{Read, Brief, Approve, Publish} }

// Access is a level of permission.
type Access string

// The levels that Saturday asks for.
const (
	ReadAccess  Access = "read"
	WriteAccess Access = "write"
)

// Covers reports whether holding a is enough for need.
func (a Access) Covers(need Access) bool { return a == need || a == WriteAccess && need == ReadAccess }

// Permissions gives the access to each subject, under GitHub's names.
type Permissions map[string]Access

// Permissions returns all that a role may do, or nil if there is no such role. No role has "workflows", so
// GitHub itself refuses a change to a workflow file.
func (r Role) Permissions() Permissions {
	const read, write = ReadAccess, WriteAccess
	switch r {
	case Read:
		return Permissions{"metadata": read, "contents": read, "issues": read, "pull_requests": read, "actions": read}
	case Brief:
		return Permissions{"metadata": read, "contents": write}
	case Approve:
		return Permissions{"metadata": read, "contents": read, "issues": write, "actions": write}
	case Publish:
		return Permissions{"metadata": read, "contents": write, "pull_requests": write, "checks": read, "statuses": read, "actions": read}
	}
	return nil
}

// AppPermissions returns the smallest set of permissions that covers every role.
func AppPermissions() Permissions {
	all := Permissions{}
	for _, role := range Roles() {
		for subject, access := range role.Permissions() {
			if !all[subject].Covers(access) {
				all[subject] = access
			}
		}
	}
	return all
}

// Lacks lists what need has and p does not, each as "subject: access".
func (p Permissions) Lacks(need Permissions) []string {
	var missing []string
	for _, subject := range slices.Sorted(maps.Keys(need)) {
		if !p[subject].Covers(need[subject]) {
			missing = append(missing, subject+": "+string(need[subject]))
		}
	}
	return missing
}

// Token is a short-lived token for one repository.
type Token struct {
	Value   string    `json:"value"`
	Expires time.Time `json:"expires"`
}

// String keeps the value out of logs.
func (t Token) String() string { return "a token that expires at " + t.Expires.Format(time.RFC3339) }

// tokenMargin is the life that a token must have left to be used again.
const tokenMargin = 15 * time.Minute

// CacheTokens returns a source of tokens that calls mint only when a repository's token nears its end.
func CacheTokens(now func() time.Time, mint func(ctx context.Context, repo string) (Token, error)) func(ctx context.Context, repo string) (string, error) {
	var mu sync.Mutex
	tokens := map[string]Token{}
	return func(ctx context.Context, repo string) (string, error) {
		mu.Lock()
		token := tokens[repo]
		mu.Unlock()
		if token.Expires.After(now().Add(tokenMargin)) {
			return token.Value, nil
		}
		token, err := mint(ctx, repo)
		if err != nil {
			return "", err
		}
		mu.Lock()
		defer mu.Unlock()
		tokens[repo] = token
		return token.Value, nil
	}
}
