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

	"github.com/saturday/saturday/shared/blob"
	"github.com/saturday/saturday/shared/harness"
	"github.com/saturday/saturday/shared/trial"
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

// key names a run by all that it depends on. Only the incumbent's runs have one: a candidate is always measured afresh.
func (s *Suite) key(h harness.Harness, a attempt) (key string, cacheable bool) {
	if s.options.Cache == nil || !slices.Equal(h.Files(), harness.New(s.incumbent...).Files()) {
		return "", false
	}
	return "evals/cache/" + digest(s.identity, digestFiles(h.Files()), a.id, s.digests[a.id], strconv.Itoa(a.repeat)) + ".json", true
}

func (s *Suite) recall(ctx context.Context, h harness.Harness, a attempt, into *trial.Run) (found bool, err error) {
	key, cacheable := s.key(h, a)
	if !cacheable {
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
	if intact := json.Unmarshal(data, into) == nil && into.Case == a.id; !intact {
		return false, nil
	}
	into.Spent = 0
	return true, s.log(h, *into, true)
}

// remember keeps no run that broke, or one outage would lower the baseline for good.
func (s *Suite) remember(ctx context.Context, h harness.Harness, run trial.Run) error {
	key, cacheable := s.key(h, attempt{run.Case, run.Repeat})
	if !cacheable || run.Error != "" {
		return nil
	}
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	return s.options.Cache.Put(ctx, key, data)
}
