package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
)

// Models often write "12" for 12, one item for a list, or JSON inside a string. Where only one meaning is possible,
// the arguments are converted to fit the schema. Anything else is left for the decoder to refuse.

// fitter converts one call's arguments.
type fitter struct {
	// readOnly means that a misread call changes nothing, so any unknown argument can be ignored.
	readOnly bool
	ignored  []string
}

// decode reads a call's arguments into the struct that the schema describes.
func decode[A any](f *fitter, schema *jsonschema.Schema, arguments string) (parsed A, _ error) {
	text := strings.Trim(strings.TrimPrefix(strings.TrimSpace(arguments), "```json"), "` \r\n")
	var first json.RawMessage
	if err := json.NewDecoder(strings.NewReader(cmp.Or(text, "{}"))).Decode(&first); err != nil {
		return parsed, err
	}
	fitted, err := f.fit(schema, gjson.ParseBytes(first))
	if err != nil {
		return parsed, err
	}
	return parsed, json.NewDecoder(bytes.NewReader(fitted)).Decode(&parsed)
}

// isStruct tells a struct, which allows no other properties, from a map.
func isStruct(schema *jsonschema.Schema) bool {
	return schema.AdditionalProperties != nil && schema.AdditionalProperties.Not != nil
}

func typeOf(schema *jsonschema.Schema) string {
	if at := slices.IndexFunc(schema.Types, func(name string) bool { return name != "null" }); at >= 0 {
		return schema.Types[at]
	}
	return schema.Type
}

func (f *fitter) fit(schema *jsonschema.Schema, value gjson.Result) (json.RawMessage, error) {
	kind := typeOf(schema)
	if kind != "string" && kind != "" && value.Type == gjson.String {
		value = unquoted(value, kind)
	}
	switch {
	case value.Type == gjson.Null:
		return []byte("null"), nil
	case kind == "array" && schema.Items != nil:
		items := []json.RawMessage{}
		for _, item := range value.Array() { // of one item, if the value is no list
			fitted, err := f.fit(schema.Items, item)
			if err != nil {
				return nil, err
			}
			items = append(items, fitted)
		}
		return json.Marshal(items)
	case kind != "" && value.IsArray() && len(value.Array()) == 1:
		return f.fit(schema, value.Array()[0])
	case kind == "object" && value.IsObject() && isStruct(schema):
		return f.fitObject(schema, value)
	case kind == "string" && value.Type != gjson.String && value.Type != gjson.JSON:
		return json.Marshal(value.Raw)
	case kind == "integer" && value.Type == gjson.Number && value.Num == float64(value.Int()):
		return strconv.AppendInt(nil, value.Int(), 10), nil
	}
	return []byte(value.Raw), nil
}

// unquoted returns the value inside a string that stands where another kind of value belongs.
func unquoted(value gjson.Result, kind string) gjson.Result {
	text := strings.TrimSpace(value.Str)
	if kind == "boolean" {
		text = strings.ToLower(text)
	}
	inner := gjson.Parse(text)
	if text == "" || gjson.Valid(text) && (kind != "array" || inner.Type == gjson.JSON || inner.Type == gjson.Null) {
		return inner
	}
	return value
}

func (f *fitter) fitObject(schema *jsonschema.Schema, object gjson.Result) (json.RawMessage, error) {
	given, names := object.Map(), slices.Sorted(maps.Keys(schema.Properties))
	fields := map[string]json.RawMessage{}
	var unknown []string
	for _, key := range slices.Sorted(maps.Keys(given)) {
		at := slices.IndexFunc(names, func(name string) bool {
			return name == key || !given[name].Exists() && plainName(name) == plainName(key)
		})
		if at < 0 {
			unknown = append(unknown, key)
			continue
		}
		var err error
		if fields[names[at]], err = f.fit(schema.Properties[names[at]], given[key]); err != nil {
			return nil, err
		}
	}
	for _, key := range unknown {
		if len(names) == 0 && given[key].String() != "" { // the model has taken this for another kind of tool
			return nil, errors.New("unknown field " + strconv.Quote(key) + "; it takes no arguments")
		}
		// It may be an argument under the wrong name. To ignore "new_text" would make an edit delete its old text.
		misnamed := slices.ContainsFunc(names, func(name string) bool {
			return fields[name] == nil && (slices.Contains(schema.Required, name) || !f.readOnly && couldBe(given[key], schema.Properties[name]))
		})
		if misnamed {
			return nil, errors.New("unknown field " + strconv.Quote(key) + "; the fields are " + strings.Join(names, ", "))
		}
	}
	f.ignored = append(f.ignored, unknown...)
	return json.Marshal(fields)
}

func plainName(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
}

// couldBe reports whether a value says something, and is of the type that a property has.
func couldBe(value gjson.Result, property *jsonschema.Schema) bool {
	switch kind := typeOf(property); value.Type {
	case gjson.String:
		return kind == "string" && value.Str != ""
	case gjson.Number:
		return kind == "integer" || kind == "number"
	case gjson.True:
		return kind == "boolean"
	case gjson.JSON:
		return kind == "array" || kind == "object"
	default:
		return false
	}
}

// note tells the model what was ignored, so that it does not take the result for more than it is.
func (f *fitter) note() string {
	if len(f.ignored) == 0 {
		return ""
	}
	return fmt.Sprintf("\n(These are not arguments of this tool, and were ignored: %s.)", strings.Join(f.ignored, ", "))
}
