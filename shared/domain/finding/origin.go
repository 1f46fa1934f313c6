package finding

import "reflect"

// Origin says what made a finding.
type Origin string

const (
	// FromCode is for a finding of Saturday's own checks, such as a dead link. It needs no second pass,
	// and it is checked again by running the check that made it.
	FromCode Origin = "code"
	// FromModel is for every other finding, including one given to `saturday validate`. It must be proved.
	FromModel Origin = "model"
)

// FillOrigins gives an origin to each finding in *stored that was saved before findings had one.
// At that time, a finding had a key exactly when code had made it.
func FillOrigins[T any](stored *T) { fillOrigins(reflect.ValueOf(stored)) }

func fillOrigins(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		fillOrigins(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			fillOrigins(v.Index(i))
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[Finding]() && !v.IsZero() {
			v.Addr().Interface().(*Finding).fillOrigin()
			return
		}
		for field, value := range v.Fields() {
			if field.IsExported() || field.Anonymous { // the fields that JSON fills
				fillOrigins(value)
			}
		}
	}
}

func (f *Finding) fillOrigin() {
	switch {
	case f.Origin != "":
	case f.Key != "":
		f.Origin = FromCode
	default:
		f.Origin = FromModel
	}
}
