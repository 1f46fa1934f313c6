// Package jsonl reads JSON lines as people save them, and names the line of each mistake.
package jsonl

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"io"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/config"
)

// MaxLine is the most bytes that one line may hold.
const MaxLine = 1 << 20

// Read decodes each line that is not blank into a T, and hands it to check. Unknown fields are ignored.
// Every mistake, and every error from check, comes back as a *config.Error.
func Read[T any](file string, in io.Reader, check func(*T) error) ([]T, error) {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(nil, MaxLine)
	var values []T
	line := 1
	for ; scanner.Scan(); line++ {
		// Files that were joined with cat may each start with a byte-order mark.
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
			return nil, &config.Error{File: file, Line: line, Message: err.Error()}
		}
		values = append(values, value)
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return nil, &config.Error{File: file, Line: line, Message: fmt.Sprintf("the line is over the limit of %d bytes", MaxLine)}
	}
	return values, scanner.Err()
}

func decode[T any](text []byte, into *T) error {
	switch {
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return errors.New("this is not UTF-8; save the file as UTF-8")
	case bytes.Contains(text, []byte("}\r{")):
		return errors.New("its lines end in a bare CR; save the file with LF or CRLF line ends")
	case text[0] == '[':
		return errors.New("each line must be one JSON object; for a JSON array, use jq -c '.[]'")
	case text[0] != '{':
		return fmt.Errorf("each line must be one JSON object, and this one starts with %.12q; remove comments and code fences", text)
	}
	err := json.Unmarshal(text, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%q cannot be a JSON %s; it must be %s", fieldName(wrong.Field), wrong.Value, shapeOf(wrong.Type))
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok && !bytes.HasSuffix(text, []byte("}")) {
		return fmt.Errorf("each line must be one whole JSON object (%w); for indented JSON, use jq -c", err)
	} else if ok {
		return fmt.Errorf("this is not JSON (%w); it allows no NaN, Infinity, single quotes or trailing commas", err)
	}
	return err
}

// fieldName leaves out the Go names of embedded structs, which do not appear in the JSON.
func fieldName(path string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(path, "."), token.IsExported), ".")
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Float64:
		return "a number"
	default:
		return "a whole number"
	}
}

// ID is an identifier that other programs write as a string or as a number.
type ID string

// UnmarshalJSON reads a string or a number.
func (id *ID) UnmarshalJSON(data []byte) error {
	var number json.Number
	if json.Unmarshal(data, &number) == nil {
		*id = ID(number)
		return nil
	}
	return json.Unmarshal(data, (*string)(id))
}
