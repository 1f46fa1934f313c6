package jobapi

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"

	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
)

const (
	// maxPacked is the most that travels either way. Lambda takes 6 MiB, after base64 has added a third.
	maxPacked = 4_000_000
	// maxUnpacked holds a checkpoint and a patch, each at its largest.
	maxUnpacked = fix.MaxCheckpoint + 4*fix.MaxPatch
)

// pack writes a request or an answer as gzipped JSON.
func pack[T any](value T) ([]byte, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := json.NewEncoder(zipper).Encode(value); err != nil {
		return nil, err
	}
	err := zipper.Close()
	return packed.Bytes(), err
}

// unpack reads a request. One with no body is the zero value.
func unpack[T any](packed []byte) (value T, err error) {
	if len(packed) == 0 {
		return value, nil
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil || json.NewDecoder(io.LimitReader(text, maxUnpacked)).Decode(&value) != nil {
		return value, job.ErrBadRequest
	}
	return value, nil
}
