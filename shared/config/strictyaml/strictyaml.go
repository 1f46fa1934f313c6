// Package strictyaml reads configuration so that no mistake passes in silence: every error names the file, the
// line and the remedy.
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
	root, err := parse(file, data)
	if err != nil || root == nil {
		return source, err
	}
	d := decoder{Source: source, advice: advice, anchors: anchors(root)}
	return source, d.value(root, reflect.ValueOf(into).Elem(), "")
}
