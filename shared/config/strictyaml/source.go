package strictyaml

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	"github.com/saturday/saturday/shared/config"
)

// Source remembers where each value was written, for the checks that follow decoding.
// A value's place is written like "caps.files" or "ignore[2]".
type Source struct {
	file      string
	lines     map[string]int    // of values
	keys      map[string]int    // lines of keys, also those with no value
	variables map[string]string // that overrode a value
}

// Item returns the place of a list's item.
func Item(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

// Sets reports whether the file or a variable gave a value.
func (s Source) Sets(place string) bool { return s.lines[place] > 0 || s.variables[place] != "" }

// Line returns the line of a value, or else of the nearest section around it, or else 0.
func (s Source) Line(place string) int {
	for ; place != ""; place = place[:max(0, strings.LastIndexAny(place, ".["))] {
		if line := cmp.Or(s.keys[place], s.lines[place]); line > 0 {
			return line
		}
	}
	return 0
}

// Errorf returns an *Error that points at where a value came from.
func (s Source) Errorf(place, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	if variable := s.variables[place]; variable != "" {
		return &config.Error{File: variable, Message: message}
	}
	return &config.Error{File: s.file, Line: s.Line(place), Message: message}
}

// Override replaces a value with the text of an environment variable, read as it would be in the file.
// Later errors about that place name the variable.
func Override[T any](s Source, place, variable, text string, into *T) error {
	s.variables[place] = variable
	if err := setScalar(reflect.ValueOf(into).Elem(), text); err != nil {
		return s.Errorf(place, "%v", err)
	}
	return nil
}
