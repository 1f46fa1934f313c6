// Package jsonl reads JSON lines as people save them, and names the line of each mistake.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/strictyaml"
)

// MaxLine is the most bytes that one line may hold.
const MaxLine = 1 << 20

// Read decodes each line that is not blank into a T, and hands it to check. Unknown fields are ignored.
// Every mistake, and every error from check, comes back as a *strictyaml.Error.
func Read[T any](file string, in io.Reader, check func(*T) error) ([]T, error) {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, MaxLine)
	var values []T
	line := 1
	for ; scanner.Scan(); line++ {
		// Files that were joined with cat have a mark at the start of each.
		text := bytes.TrimSpace(bytes.TrimPrefix(scanner.Bytes(), []byte("\ufeff")))
		if len(text) == 0 {
			continue
		}
		var value T
		err := decode(text, &value)
		if err == nil {
			err = check(&value)
		}
		if err != nil {
			return nil, &strictyaml.Error{File: file, Line: line, Message: err.Error()}
		}
		values = append(values, value)
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, &strictyaml.Error{File: file, Line: line, Message: fmt.Sprintf("the line is over the limit of %d bytes", MaxLine)}
	}
	return values, scanner.Err()
}

func decode[T any](text []byte, into *T) error {
	switch {
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return errors.New("this is not UTF-8; save the file as UTF-8")
	case text[0] != '{':
		return errors.New("each line must be one JSON object; for a JSON array, use jq -c '.[]'")
	}
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("each line must be one whole JSON object (%w); for indented JSON, use jq -c", err)
	}
	return err
}

// ID is an identifier that other programs write as a string or as a number.
type ID string

// UnmarshalJSON reads either.
func (id *ID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*id = ID(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}
