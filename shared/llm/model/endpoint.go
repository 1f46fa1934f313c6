package model

import (
	"context"
	"net/http"
	"time"
)

// Endpoint tells an adapter which model to ask, and how to reach it. Adapters read nothing from the environment.
type Endpoint struct {
	ID   string       // the provider's name for the model
	URL  string       // the base URL; empty means the provider's own
	Key  string       // empty sends none
	HTTP *http.Client // nil means a plain client
	// Stall is the longest the server may stay silent. Zero means the adapter's default.
	Stall time.Duration
	// Sleep waits between retries, and returns early with the context's error. Nil means real time.
	Sleep func(ctx context.Context, wait time.Duration) error
}
