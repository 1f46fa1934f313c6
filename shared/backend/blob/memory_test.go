package blob_test

import (
	"testing"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/blob/blobtest"
)

func TestMemoryConforms(t *testing.T) { blobtest.Conform(t, blob.Memory()) }
