package finding

import (
	"reflect"
	"slices"

	"github.com/saturday/saturday/shared/safety/redact"
)

// Masked returns a copy of f with the secrets in all its text hidden, at any depth.
// Only fields tagged mask:"-" are left alone: those that code looks things up by, such as ids and paths.
func (f Finding) Masked(m redact.Masker) Finding {
	edits := f.Edits
	mask(reflect.ValueOf(&f).Elem(), m)
	if !slices.Equal(f.Edits, edits) {
		f.Edits = nil // a masked edit would write the mask into the file
	}
	return f
}

// mask copies each slice and pointer before it writes through it, so that the original finding is unchanged.
func mask(v reflect.Value, m redact.Masker) {
	if v.IsZero() {
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(m.Mask(v.String()))
	case reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		v.Set(copied)
		mask(v.Elem(), m)
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			mask(v.Index(i), m)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("mask") != "-" {
				mask(value, m)
			}
		}
	}
}
