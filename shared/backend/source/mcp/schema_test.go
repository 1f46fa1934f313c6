package mcp

import "testing"

func TestASchemaIsRewrittenSoThatEveryProviderAcceptsIt(t *testing.T) {
	for original, want := range map[string]string{
		`{"type":"object","oneOf":[{"properties":{"id":{"type":"string"}},"required":["id"]},{"properties":{"url":{"type":"string"}},"required":["url"]}]}`: `{"type":"object","properties":{"id":{"type":"string"},"url":{"type":"string"}}}`,
		`{"anyOf":[{"properties":{"kind":{"const":"a"}}},{"properties":{"kind":{"const":"b"}}}]}`:                                                           `{"type":"object","properties":{"kind":{"anyOf":[{"const":"a"},{"const":"b"}]}}}`,
		`{"type":"object","allOf":[{"properties":{"q":{"type":"string","x-order":1,"nullable":true}},"required":["q"]}],"additionalProperties":false}`:      `{"type":"object","properties":{"q":{"type":"string"}},"required":["q"],"additionalProperties":false}`,
		`{"type":"object","$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}}`:                       `{"type":"object","properties":{},"$defs":{"a":{"properties":{},"$ref":"#/$defs/a"}}}`,
	} {
		if got, err := portable([]byte(original)); err != nil || string(got) != want {
			t.Errorf("%s\ngave %s, %v", original, got, err)
		}
	}
}
