// Package ssmtext lets an SSM parameter hold any text. SSM refuses a value that contains {{ and }}, so such text is
// stored in base64 behind a marker. All other text is stored as it is, and stays readable in the console.
package ssmtext

import (
	"encoding/base64"
	"fmt"
	"strings"
)

// MaxValue is the most bytes in a standard parameter.
const MaxValue = 4096

const marker = "saturday-base64:"

// Encode returns the value to store for a text.
func Encode(text string) string {
	if !strings.Contains(text, "{{") && !strings.HasPrefix(text, marker) {
		return text
	}
	return marker + base64.StdEncoding.EncodeToString([]byte(text))
}

// Decode returns the text of a stored value.
func Decode(value string) (string, error) {
	encoded, marked := strings.CutPrefix(value, marker)
	if !marked {
		return value, nil
	}
	text, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return "", fmt.Errorf("the value is not as Saturday wrote it (%w); restore it from the parameter's history", err)
	}
	return string(text), nil
}
