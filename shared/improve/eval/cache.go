package eval

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/score"
)

func digest(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

func digestFiles(files []harness.File) string {
	var parts []string
	for _, f := range files {
		parts = append(parts, f.Path, f.Text)
	}
	return digest(parts...)
}

// key identifies a run by everything that it depends on. Only the incumbent's runs are cached.
func (s *Suite) key(h harness.Harness, a *attempt) (key string, cacheable bool) {
	if s.options.Cache == nil || !slices.Equal(h.Files(), harness.New(s.incumbent...).Files()) {
		return "", false
	}
	return "evals/cache/" + digest(s.identity, digestFiles(h.Files()), a.id, s.digests[a.id], strconv.Itoa(a.repeat)) + ".json", true
}

// cachedRun is a run in the cache.
type cachedRun struct {
	score.Run
	// Untraced is set if its trace was left out. It is then no use for a case that has rotated into the tune set.
	Untraced bool `json:"untraced,omitempty"`
}

// readCache sets the attempt's result from the cache. The result keeps its original cost, from which a search estimates
// later runs. The log shows it as free.
func (s *Suite) readCache(ctx context.Context, h harness.Harness, a *attempt) (found bool, err error) {
	key, cacheable := s.key(h, a)
	if !cacheable || s.options.Fresh {
		return false, nil
	}
	data, err := s.options.Cache.Get(ctx, key)
	if errors.Is(err, blob.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	// A damaged entry is only a miss: the run is made again, and replaces it.
	var old cachedRun
	if usable := json.Unmarshal(data, &old) == nil && old.Case == a.id && (!old.Untraced || !s.traced(*a)); !usable {
		return false, nil
	}
	a.result = old.Run
	logged := *a
	logged.result.Spent = 0
	return true, s.log(h, logged, true)
}

// writeCache skips a run that broke, because one outage would otherwise lower the baseline permanently.
func (s *Suite) writeCache(ctx context.Context, h harness.Harness, a *attempt) error {
	key, cacheable := s.key(h, a)
	if !cacheable || a.result.Error != "" {
		return nil
	}
	data, err := json.Marshal(cachedRun{s.storable(*a), !s.traced(*a)})
	if err != nil {
		return err
	}
	return s.options.Cache.Put(ctx, key, data)
}

func (s *Suite) traced(a attempt) bool { return a.split == score.Tune || s.options.AllTraces }

// storable drops the trace of a held-out or test case, since a proposer could find it on disk.
func (s *Suite) storable(a attempt) score.Run {
	if !s.traced(a) {
		a.result.Trace = nil
	}
	return a.result
}

// Version changes whenever a score could: with the scorer, its settings, the models or a case's labels.
func (s *Suite) Version() string {
	parts := []string{s.identity}
	for _, c := range s.cases {
		parts = append(parts, s.digests[c.ID])
	}
	return digest(parts...)
}
