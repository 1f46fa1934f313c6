// Package retry waits in a way that a context can end.
package retry

import (
	"context"
	"time"
)

// For returns nil after d, or the context's error as soon as that ends.
func For(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
