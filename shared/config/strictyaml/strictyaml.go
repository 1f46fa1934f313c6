// Package strictyaml reads configuration files. It refuses unknown keys and doubtful values, and every error names
// the file, the line and the remedy.
package strictyaml

import (
	"reflect"
)

// Advice explains keys that people are likely to write but that do not belong in the file. It returns the rest of
// a sentence that begins with the key, or "" for a key it knows nothing about.
type Advice func(key string) string

// Decode fills the fields of a struct that have a yaml tag. What the file leaves out or empty keeps its value.
// A single value may stand where a list is expected.
func Decode[T any](file string, data []byte, into *T) error {
	_, err := Read(file, data, into, nil)
	return err
}

// Read is Decode for callers that go on to check the values. advice may be nil.
func Read[T any](file string, data []byte, into *T, advice Advice) (Source, error) {
	source := Source{file: file, lines: map[string]int{}, keys: map[string]int{}, variables: map[string]string{}}
	text, err := Text(file, data)
	if err != nil {
		return source, err
	}
	lines, err := cleanLines(file, text)
	if err != nil {
		return source, err
	}
	root, err := parse(file, lines)
	if err != nil || root == nil {
		return source, err
	}
	d := decoder{Source: source, text: lines, advice: advice}
	return source, d.value(root, reflect.ValueOf(into).Elem(), "")
}
