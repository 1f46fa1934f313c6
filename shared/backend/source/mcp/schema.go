package mcp

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// portable rewrites a tool's schema so that every provider accepts it, since one refused schema fails the whole
// request. The result may allow more than the original did; the server still checks each call.
func portable(original []byte) ([]byte, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(original, &schema); err != nil {
		return nil, err
	}
	flatten(&schema, &schema, 0)
	if schema.Type == "" && len(schema.Properties) > 0 {
		schema.Type, schema.Types = "object", nil
	}
	top := standard(&schema)
	top.AnyOf, top.Enum, top.Const, top.Ref = nil, nil, nil, ""
	if top.Properties == nil {
		top.Properties = map[string]*jsonschema.Schema{} // OpenAI refuses an object without them
	}
	return json.Marshal(top)
}

// flatten gives a schema the properties of its oneOf, anyOf and allOf, which Anthropic refuses at the top level.
func flatten(root, schema *jsonschema.Schema, depth int) {
	const deepest = 4 // references may form a cycle
	all := slices.Clone(schema.AllOf)
	if target := definition(root, schema.Ref); target != nil {
		all = append(all, target)
	}
	for _, branch := range slices.Concat(all, schema.AnyOf, schema.OneOf) {
		if branch == nil || depth == deepest {
			continue
		}
		flatten(root, branch, depth+1)
		if schema.Properties == nil {
			schema.Properties = map[string]*jsonschema.Schema{}
		}
		for name, property := range branch.Properties {
			schema.Properties[name] = either(schema.Properties[name], property)
		}
		if slices.Contains(all, branch) {
			schema.Required = slices.Compact(slices.Sorted(slices.Values(slices.Concat(schema.Required, branch.Required))))
		}
	}
	schema.AllOf, schema.AnyOf, schema.OneOf = nil, nil, nil
}

func definition(root *jsonschema.Schema, ref string) *jsonschema.Schema {
	for prefix, definitions := range map[string]map[string]*jsonschema.Schema{"#/$defs/": root.Defs, "#/definitions/": root.Definitions} {
		for name, schema := range definitions {
			if ref == prefix+name {
				return schema
			}
		}
	}
	return nil
}

// either allows a property in both of the forms that two branches give it.
func either(first, second *jsonschema.Schema) *jsonschema.Schema {
	a, _ := json.Marshal(first) // both were decoded from JSON
	b, _ := json.Marshal(second)
	if first == nil || slices.Equal(a, b) {
		return second
	}
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{first, second}}
}

// standard copies a schema with only the common keywords of JSON Schema.
func standard(s *jsonschema.Schema) *jsonschema.Schema {
	if s == nil {
		return nil
	}
	list := func(schemas []*jsonschema.Schema) (copies []*jsonschema.Schema) {
		for _, schema := range schemas {
			copies = append(copies, standard(schema))
		}
		return copies
	}
	named := func(schemas map[string]*jsonschema.Schema) map[string]*jsonschema.Schema {
		copies := maps.Clone(schemas)
		for name, schema := range copies {
			copies[name] = standard(schema)
		}
		return copies
	}
	return &jsonschema.Schema{
		Type: s.Type, Types: s.Types, Description: s.Description, Enum: s.Enum, Const: s.Const, Default: s.Default,
		Format: s.Format, Pattern: s.Pattern, Minimum: s.Minimum, Maximum: s.Maximum,
		MinLength: s.MinLength, MaxLength: s.MaxLength, MinItems: s.MinItems, MaxItems: s.MaxItems,
		Properties: named(s.Properties), Required: s.Required, AdditionalProperties: standard(s.AdditionalProperties), Not: onlyFalse(s.Not),
		Items: standard(s.Items), AnyOf: list(slices.Concat(s.AnyOf, s.OneOf)), AllOf: list(s.AllOf),
		Ref: s.Ref, Defs: named(s.Defs), Definitions: named(s.Definitions),
	}
}

// onlyFalse keeps the "not" of the schema false, which the library holds as "not: true", and drops any other.
func onlyFalse(not *jsonschema.Schema) *jsonschema.Schema {
	if encoded, _ := json.Marshal(not); string(encoded) == "true" {
		return not
	}
	return nil
}
