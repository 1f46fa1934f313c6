// Package storetest has the suite that every back end passes.
package storetest

import "github.com/saturday/saturday/shared/backend/store"

// Memory returns an empty back end that lives in this process.
func Memory() store.Backend { return store.Memory() }
