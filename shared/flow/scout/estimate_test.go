package scout

import (
	"testing"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
)

func TestASliceFitsTheStatedContext(t *testing.T) {
	for tokens, want := range map[int]int{0: maxSliceBytes, 1_000_000: maxSliceBytes, 16_000: 14_000} {
		if got := sliceBytes(model.Choice{ContextSize: tokens}, money.Dollar); got != want {
			t.Errorf("a context of %d tokens gets slices of %d bytes, want %d", tokens, got, want)
		}
	}
}
