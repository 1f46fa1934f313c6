package cloud

import (
	"bytes"
	"errors"
	"strings"
	"testing"
)

func TestLogNamesTheRunAndHoldsNoCredential(t *testing.T) {
	var out bytes.Buffer
	ctx := withSubject(t.Context())
	About(ctx, "run", "abc-1")
	newLog(&out).With("function", "f").ErrorContext(ctx, "see https://api.example/l/AaetHIDDEN2BWYyoq0DQ-k_YXN",
		"error", errors.New(`Get "https://codeload.example/acme/shop?token=HIDDEN": EOF`), "url", "https://ana:HIDDEN@model.example/v1")
	for _, want := range []string{`"run":"abc-1"`, `"timestamp"`, "api.example/l/…", `acme/shop?…\": EOF`, "model.example/v1"} {
		if line := out.String(); !strings.Contains(line, want) || strings.Contains(line, "HIDDEN") {
			t.Errorf("want %s and nothing hidden in %s", want, line)
		}
	}
}
