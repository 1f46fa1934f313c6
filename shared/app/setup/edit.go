package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

// Edit gives one setting a value. Key is a path such as mail.to, and an empty Value removes it.
type Edit struct{ Key, Value string }

func (e Edit) apply(text string) (string, error) {
	path := strings.Split(e.Key, ".")
	if slices.Contains(path, "") {
		return "", usagef("%q is not a setting; write it like caps.month=200", e.Key)
	}
	return rewrite(text, path[0], func(parent *yaml.Node) error {
		for _, key := range path[:len(path)-1] {
			if parent = child(parent, key, yaml.MappingNode); parent.Kind != yaml.MappingNode {
				return usagef("%s holds a value, not keys; to reshape it, edit the file and give it with --settings", key)
			}
		}
		key := path[len(path)-1]
		value := child(parent, key, yaml.ScalarNode)
		*value = yaml.Node{Kind: yaml.ScalarNode, Value: e.Value, LineComment: value.LineComment}
		if at := slices.Index(parent.Content, value); e.Value == "" {
			parent.Content = slices.Delete(parent.Content, at-1, at+1)
		}
		return nil
	})
}

// editRepos adds and drops repositories. One that is listed already keeps its options.
func editRepos(text string, watch, drop []string) (string, error) {
	return rewrite(text, "repos", func(top *yaml.Node) error {
		list := child(top, "repos", yaml.SequenceNode)
		if list.Kind != yaml.SequenceNode {
			only := *list
			*list = yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{&only}}
		}
		find := func(name string) int {
			return slices.IndexFunc(list.Content, func(entry *yaml.Node) bool {
				if entry.Kind == yaml.MappingNode {
					entry = child(entry, "name", yaml.ScalarNode)
				}
				return strings.EqualFold(entry.Value, name)
			})
		}
		for _, name := range watch {
			if find(name) < 0 {
				list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name})
			}
		}
		for _, name := range drop {
			if at := find(name); at >= 0 {
				list.Content = slices.Delete(list.Content, at, at+1)
			}
		}
		return nil
	})
}

// child returns the value of a key in a mapping, and makes one of the given kind if there is none.
func child(mapping *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if value := mapping.Content[i+1]; mapping.Content[i].Value == key {
			if value.Tag == "!!null" {
				*value = yaml.Node{Kind: kind}
			}
			return value
		}
	}
	value := &yaml.Node{Kind: kind}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}

// rewrite changes the lines of one top-level key, as a mapping of that key alone. Every other byte stays.
func rewrite(text, key string, change func(top *yaml.Node) error) (string, error) {
	body, marked := strings.CutPrefix(text, "\ufeff")
	before, block, after := cutBlock(body, key)
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(block, "\r\n", "\n")), &doc); err != nil {
		return "", usagef("the setting %s cannot be edited (%v); change it by hand", key, err)
	}
	top := &yaml.Node{Kind: yaml.MappingNode}
	if len(doc.Content) > 0 && doc.Content[0].Kind == yaml.MappingNode {
		top = doc.Content[0]
	}
	if err := change(top); err != nil {
		return "", err
	}
	var out bytes.Buffer
	if before != "" && !strings.HasSuffix(before, "\n") {
		out.WriteString("\n")
	}
	if len(top.Content) > 0 {
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		if err := errors.Join(encoder.Encode(top), encoder.Close()); err != nil {
			return "", err
		}
	}
	if block = out.String(); strings.Contains(text, "\r\n") {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	if marked {
		before = "\ufeff" + before
	}
	return before + block + after, nil
}

// cutBlock finds a top-level key's lines, without the comments after them. A missing key goes at the end.
func cutBlock(text, key string) (before, block, after string) {
	lines := strings.SplitAfter(text, "\n")
	start := slices.IndexFunc(lines, regexp.MustCompile(`^["']?`+regexp.QuoteMeta(key)+`["']?\s*:(\s|$)`).MatchString)
	if start < 0 {
		return text, "", ""
	}
	end := start + 1
	for i := end; i < len(lines); i++ {
		if trimmed := strings.TrimSpace(lines[i]); trimmed == "" || trimmed[0] == '#' {
			continue
		}
		if !strings.ContainsRune(" -]}", rune(lines[i][0])) {
			break
		}
		end = i + 1
	}
	return strings.Join(lines[:start], ""), strings.Join(lines[start:end], ""), strings.Join(lines[end:], "")
}

// MakeDefault writes a stack into the settings file in home, and reports whether that changed it.
func MakeDefault(home string, stack settings.Stack) (changed bool, err error) {
	file := filepath.Join(home, settings.FileName)
	for _, name := range []string{"settings.yml", settings.FileName} {
		if target, err := filepath.EvalSymlinks(filepath.Join(home, name)); err == nil { // write through a symbolic link, so that it stays a link
			file = target
		}
	}
	data, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	if old, err := parse(file, string(data)); err != nil || old.Stack == stack {
		return false, err
	}
	text, err := applyAll(string(data), []Edit{{"stack.name", stack.Name}, {"stack.region", stack.Region}})
	if err != nil {
		return false, err
	}
	if now, err := parse(file, text); err != nil || now.Stack != stack {
		return false, fmt.Errorf("%s could not be edited safely; add this to it: stack: {name: %s, region: %s}", file, stack.Name, stack.Region)
	}
	return true, privatefile.Replace(filepath.Dir(file), filepath.Base(file), []byte(text))
}

func applyAll(text string, edits []Edit) (_ string, err error) {
	for _, edit := range edits {
		if text, err = edit.apply(text); err != nil {
			return "", err
		}
	}
	return text, nil
}

func parse(file, text string) (settings.Settings, error) {
	return settings.Parse(file, []byte(text), func(string) string { return "" })
}
