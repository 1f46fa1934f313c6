package strictyaml

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"github.com/saturday/saturday/shared/config"
)

// maxValues bounds what aliases can expand to. A file of MaxSize cannot reach it without them.
const maxValues = MaxSize

// decoder walks the syntax tree beside the Go value. The library's own decoder forgets lines and converts
// between types in silence.
type decoder struct {
	Source
	advice  Advice
	anchors map[string][]*ast.AnchorNode
	values  int
}

func (d *decoder) fail(node ast.Node, format string, args ...any) error {
	return &config.Error{File: d.file, Line: lineOf(node), Message: fmt.Sprintf(format, args...)}
}

func (d *decoder) value(node ast.Node, into reflect.Value, place string) error {
	node, err := d.resolve(node)
	if err != nil || node == nil || node.Type() == ast.NullType {
		return err
	}
	d.lines[place] = lineOf(node)
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case kind == reflect.Slice && (!isText || node.Type() == ast.SequenceType):
		return d.list(node, into, place)
	case kind == reflect.Map, kind == reflect.Struct && (!isText || node.Type() == ast.MappingType):
		return d.mapping(node, into, place)
	}
	text, ok := scalar(node)
	if !ok {
		return d.fail(node, "%s takes a single value here, not a list or keys; %s", place, quoteRemedy)
	}
	if strings.HasPrefix(text, "“") || strings.HasPrefix(text, "‘") {
		return d.fail(node, `%s is in curly quotes, which YAML keeps as part of the value; use straight ones (")`, place)
	}
	if strings.Contains(unquoted(node), "\n") {
		return d.fail(node, `YAML joins these lines into the one value %q; for a list, start each line with "- " at the same depth`, text)
	}
	if err := setScalar(into, text); err != nil {
		return d.fail(node, "%s: %v", place, err)
	}
	return nil
}

// resolve follows anchors and aliases to the value they stand for.
func (d *decoder) resolve(node ast.Node) (ast.Node, error) {
	for node != nil {
		if d.values++; d.values > maxValues {
			return nil, d.fail(node, "aliases expand to more than %d values; write the values out", maxValues)
		}
		switch n := node.(type) {
		case *ast.AnchorNode:
			node = n.Value
		case *ast.AliasNode:
			name := n.Value.GetToken().Value
			if len(d.anchors[name]) != 1 {
				return nil, d.fail(n, "YAML reads a leading * as an alias, and this names no single anchor; if it is a pattern, put it in quotes: %q", "*"+name)
			}
			node = d.anchors[name][0]
		case *ast.TagNode:
			return nil, d.fail(n, "YAML reads %q as a tag; remove it, or put the value in quotes", n.GetToken().Value)
		default:
			return node, nil
		}
	}
	return nil, nil
}

func (d *decoder) list(node ast.Node, into reflect.Value, place string) error {
	if text := unquoted(node); strings.Contains(text, ", ") && !strings.ContainsAny(text, "({") {
		return d.fail(node, "%s: YAML reads this as one value; write [%s] for several, or put it in quotes", place, text)
	}
	items := []ast.Node{node}
	if sequence, ok := node.(*ast.SequenceNode); ok {
		items = sequence.Values
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		at := Item(place, i)
		if err := d.value(item, into.Index(i), at); err != nil {
			return err
		}
		if d.lines[at] == 0 {
			return d.fail(item, "%s has an empty item; fill it in or remove it", place)
		}
	}
	return nil
}

func (d *decoder) mapping(node ast.Node, into reflect.Value, place string) error {
	mapping, ok := node.(*ast.MappingNode)
	if !ok {
		subject := place
		if place == "" {
			subject = "the file"
		}
		return d.fail(node, `%s takes lines of "key: value", with a space after the colon%s`, subject, keyList(into.Type()))
	}
	seen := map[string]bool{}
	for _, pair := range mapping.Values {
		key, ok := scalar(pair.Key)
		if !ok {
			return d.fail(pair.Key, "a key must be a plain word; write each key out")
		}
		if seen[key] {
			return d.fail(pair.Key, "key %q is set twice; keep one", key)
		}
		seen[key] = true
		at := strings.TrimPrefix(place+"."+key, ".")
		d.keys[at] = lineOf(pair.Key)
		if err := d.entry(pair, key, into, at); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) entry(pair *ast.MappingValueNode, key string, into reflect.Value, place string) error {
	if into.Kind() == reflect.Map {
		element := reflect.New(into.Type().Elem()).Elem()
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		err := d.value(pair.Value, element, place)
		into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), element)
		return err
	}
	known, fields := keys(into.Type())
	if i := slices.Index(known, key); i >= 0 {
		return d.value(pair.Value, into.Field(fields[i]), place)
	}
	if d.advice != nil {
		if advice := d.advice(key); advice != "" {
			return d.fail(pair.Key, "%q %s", key, advice)
		}
	}
	if config.Nearest(key, known) == "" {
		if parent := parentOf(key, into.Type()); parent != "" {
			return d.fail(pair.Key, "unknown key %q here; indent it under %q", key, parent)
		}
	}
	return d.fail(pair.Key, "unknown key %q; %s", key, config.Suggest(key, known))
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

// parentOf finds the section that holds a key which has lost its indentation.
func parentOf(key string, t reflect.Type) string {
	names, fields := keys(t)
	for i, field := range fields {
		if inner, _ := keys(t.Field(field).Type); slices.Contains(inner, key) {
			return names[i]
		}
	}
	return ""
}

func keyList(t reflect.Type) string {
	names, _ := keys(t)
	if len(names) == 0 {
		return ""
	}
	return "; its keys are " + strings.Join(names, ", ")
}
