package briefingtest

import (
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
)

// EveryField is a finding with a different word in each text field, including any field that is added later.
func EveryField() (f finding.Finding) {
	fill(reflect.ValueOf(&f).Elem(), "the")
	f.Severity, f.Evidence = finding.Medium, append(f.Evidence, finding.Evidence{Path: "thePath", Line: 7, Quote: "theQuote"})
	return f
}

func fill(v reflect.Value, word string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(word)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), word)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), word)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(value, word+field.Name)
			}
		}
	}
}

// WantView fails the test for each word of the view that the rendered text lacks, in any letter case.
func WantView(t *testing.T, rendered string, view briefing.View) {
	t.Helper()
	for _, word := range words(reflect.ValueOf(view)) {
		if !strings.Contains(strings.ToLower(rendered), strings.ToLower(word)) {
			t.Errorf("%q is not shown in:\n%s", word, rendered)
		}
	}
}

func words(v reflect.Value) (all []string) {
	switch v.Kind() {
	case reflect.String:
		return strings.FieldsFunc(v.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	case reflect.Slice:
		for i := range v.Len() {
			all = append(all, words(v.Index(i))...)
		}
	case reflect.Struct:
		for _, value := range v.Fields() {
			all = append(all, words(value)...)
		}
	}
	return all
}
