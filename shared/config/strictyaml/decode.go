package strictyaml

import (
	"cmp"
	"encoding"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/saturday/saturday/shared/config"
)

// maxValues bounds what aliases can expand to. A file of MaxSize cannot reach it without them.
const maxValues = MaxSize

// decoder copies the library's nodes into a Go value. Node.Decode would not do: it keeps no lines for later checks,
// takes no single value for a list, and reads 010 as 8.
type decoder struct {
	Source
	text   []string // the file's lines
	advice Advice
	values int
}

func (d *decoder) value(node *yaml.Node, into reflect.Value, place string) error {
	node = cmp.Or(node.Alias, node)
	switch d.values++; {
	case d.values > maxValues:
		return errorAt(d.file, node.Line, "aliases expand to more than %d values; write the values out", maxValues)
	case node.Style&yaml.TaggedStyle != 0, node.Tag == "!":
		return errorAt(d.file, node.Line, "YAML reads %q as a tag; remove it, or put the value in quotes", node.Tag)
	case isEmpty(node):
		return nil
	}
	d.lines[place] = node.Line
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case kind == reflect.Slice && (!isText || node.Kind == yaml.SequenceNode):
		return d.list(node, into, place)
	case kind == reflect.Map, kind == reflect.Struct && (!isText || node.Kind == yaml.MappingNode):
		return d.mapping(node, into, place)
	}
	return d.scalar(node, into, place)
}

// scalar uses the text as it was typed, so that a name such as 1.10 or no stays what it is.
func (d *decoder) scalar(node *yaml.Node, into reflect.Value, place string) error {
	text, line := node.Value, node.Line
	switch {
	case node.Kind != yaml.ScalarNode:
		return errorAt(d.file, line, "%s takes a single value here, not a list or keys; %s", place, quoteRemedy)
	case strings.HasPrefix(text, "“"), strings.HasPrefix(text, "‘"):
		return errorAt(d.file, line, `%s is in curly quotes, which YAML keeps as part of the value; use straight ones (")`, place)
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		text = strings.TrimSpace(text)
	case node.Style == 0 && node.Anchor == "" && !strings.Contains(d.text[line-1], text):
		if strings.Contains(text, " - ") {
			line++ // the item that is indented too far
		}
		return errorAt(d.file, line, `YAML joins these lines into the one value %q; for a list, start each line with "- " at the same depth`, text)
	}
	if err := setScalar(into, text); err != nil {
		return errorAt(d.file, line, "%s: %v", place, err)
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, into reflect.Value, place string) error {
	if node.Style == 0 && strings.Contains(node.Value, ", ") && !strings.ContainsAny(node.Value, "({") {
		return errorAt(d.file, node.Line, "%s: YAML reads this as one value; write [%s] for several, or put it in quotes", place, node.Value)
	}
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := d.value(item, into.Index(i), Item(place, i)); err != nil {
			return err
		}
		if isEmpty(item) {
			return errorAt(d.file, item.Line, "%s has an empty item; fill it in or remove it", place)
		}
	}
	return nil
}

func (d *decoder) mapping(node *yaml.Node, into reflect.Value, place string) error {
	if node.Kind != yaml.MappingNode {
		hint := ""
		if known, _ := keys(into.Type()); len(known) > 0 {
			hint = "; its keys are " + strings.Join(known, ", ")
		}
		return errorAt(d.file, node.Line, `%s takes lines of "key: value", with a space after the colon%s`, cmp.Or(place, "the file"), hint)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if key.Kind != yaml.ScalarNode || key.Value == "<<" {
			return errorAt(d.file, key.Line, "a key must be a plain word; write each key out")
		}
		if seen[key.Value] {
			return errorAt(d.file, key.Line, "key %q is set twice; keep one", key.Value)
		}
		seen[key.Value] = true
		if err := d.entry(key, pair[1], into, strings.TrimPrefix(place+"."+key.Value, ".")); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) entry(key, value *yaml.Node, into reflect.Value, place string) error {
	d.keys[place] = key.Line
	if into.Kind() == reflect.Map {
		element := reflect.New(into.Type().Elem()).Elem()
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		err := d.value(value, element, place)
		into.SetMapIndex(reflect.ValueOf(key.Value).Convert(into.Type().Key()), element)
		return err
	}
	known, fields := keys(into.Type())
	if i := slices.Index(known, key.Value); i >= 0 {
		return d.value(value, into.Field(fields[i]), place)
	}
	if d.advice != nil && d.advice(key.Value) != "" {
		return errorAt(d.file, key.Line, "%q %s", key.Value, d.advice(key.Value))
	}
	for i, field := range fields { // the key may have lost its indentation
		if inner, _ := keys(into.Field(field).Type()); slices.Contains(inner, key.Value) && config.Nearest(key.Value, known) == "" {
			return errorAt(d.file, key.Line, "unknown key %q here; indent it under %q", key.Value, known[i])
		}
	}
	return errorAt(d.file, key.Line, "unknown key %q; %s", key.Value, config.Suggest(key.Value, known))
}

// keys lists a struct's yaml keys with the index of each one's field.
func keys(t reflect.Type) (names []string, fields []int) {
	if t.Kind() != reflect.Struct {
		return nil, nil
	}
	for i := range t.NumField() {
		if name := t.Field(i).Tag.Get("yaml"); name != "" && name != "-" {
			names, fields = append(names, name), append(fields, i)
		}
	}
	return names, fields
}
