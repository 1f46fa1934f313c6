package states

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

type object = map[string]json.RawMessage

// scope is what paths read: $ is the data, and $$ the context.
type scope struct{ data, context json.RawMessage }

func (s scope) read(path string) (json.RawMessage, error) {
	names := strings.Split(path, ".")
	value, rooted := object{"$": s.data, "$$": s.context}[names[0]]
	if !rooted {
		return nil, fmt.Errorf("%q is not a path", path)
	}
	for _, name := range names[1:] {
		var fields object
		if json.Unmarshal(value, &fields) != nil || fields[name] == nil {
			return nil, fmt.Errorf("the path %s leads to nothing in %s", path, s.data)
		}
		value = fields[name]
	}
	return value, nil
}

func readAs[T any](s scope, path string) (value T, err error) {
	raw, err := s.read(path)
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal(raw, &value)
}

var mathAdd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^States\.MathAdd\((\S+), (-?\d+)\)$`) })

func (s scope) evaluate(expression string) (json.RawMessage, error) {
	parts := mathAdd().FindStringSubmatch(expression)
	if parts == nil {
		return s.read(expression)
	}
	number, err := readAs[int](s, parts[1])
	step, _ := strconv.Atoi(parts[2]) // the pattern admits only numbers
	return json.RawMessage(strconv.Itoa(number + step)), err
}

// fill works out a payload template, in which a key that ends in .$ holds an expression. With none, the data stands.
func (s scope) fill(template json.RawMessage) (json.RawMessage, error) {
	if template == nil {
		return s.data, nil
	}
	if template[0] != '{' {
		return template, nil
	}
	fields, filled := object{}, object{}
	err := json.Unmarshal(template, &fields)
	for key, value := range fields {
		var expression string
		if name, computed := strings.CutSuffix(key, ".$"); !computed {
			filled[key], err = s.fill(value)
		} else if err = json.Unmarshal(value, &expression); err == nil {
			filled[name], err = s.evaluate(expression)
		}
		if err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(filled)
}

// place puts a result into the data, where a ResultPath says.
func place(data, resultPath, result json.RawMessage) (json.RawMessage, error) {
	switch string(resultPath) {
	case "", `"$"`:
		return result, nil
	case "null":
		return data, nil
	}
	name, rooted := strings.CutPrefix(strings.Trim(string(resultPath), `"`), "$.")
	fields := object{}
	if !rooted || strings.ContainsAny(name, ".[") || json.Unmarshal(data, &fields) != nil {
		return nil, fmt.Errorf("the ResultPath %s is not known here", resultPath)
	}
	fields[name] = result
	return json.Marshal(fields)
}

func (r Rule) holds(s scope) (bool, error) {
	switch {
	case r.IsPresent != nil:
		_, absent := s.read(r.Variable)
		return (absent == nil) == *r.IsPresent, nil
	case r.StringEquals != nil:
		text, err := readAs[string](s, r.Variable)
		return text == *r.StringEquals, err
	case r.NumericGreaterThanEquals != nil:
		number, err := readAs[float64](s, r.Variable)
		return number >= *r.NumericGreaterThanEquals, err
	}
	return false, fmt.Errorf("the rule on %s compares nothing", r.Variable)
}
