package codehost

import "context"

// Describer reads a repository's settings.
type Describer interface {
	Repository(ctx context.Context, repo string) (Repository, error)
}

// IsPublic reports whether anyone can read a repository. Ask just before writing to it, since that can change.
func IsPublic(ctx context.Context, host Describer, repo string) (bool, error) {
	r, err := host.Repository(ctx, repo)
	return !r.Private, err
}
