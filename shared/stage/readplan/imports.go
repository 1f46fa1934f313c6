package readplan

import (
	"cmp"
	"path"
	"strings"
)

// importBytes is how much of a file's start is searched for imports.
const importBytes = 3 << 10

// importsOf lists what a file imports, as it is written there. It knows the common forms, not any language's grammar:
// a miss only makes a slice less tidy.
func importsOf(source string) (imports []string) {
	for line := range strings.Lines(source[:min(len(source), importBytes)]) {
		line = strings.TrimSpace(line)
		keyword, rest, _ := strings.Cut(line, " ")
		named := keyword == "import" || keyword == "from" || keyword == "use"
		quoted := named || keyword == "#include" || keyword == "require_relative" || strings.HasPrefix(line, `"`) ||
			strings.HasPrefix(line, "} from") || strings.Contains(line, "require(")
		var target string
		if open := strings.IndexAny(line, `"'`); quoted && open >= 0 {
			target, _, _ = strings.Cut(line[open+1:], line[open:open+1])
		} else if named {
			target = modulePath(rest)
		}
		if target != "" {
			imports = append(imports, strings.Clone(target)) // or the whole file would stay in memory
		}
	}
	return imports
}

// modulePath writes a module's name, such as .models or crate::db, as a path.
func modulePath(text string) string {
	name, _, _ := strings.Cut(text, " ")
	bare := strings.TrimLeft(strings.TrimRight(name, ";,:{("), ".")
	up := ""
	if dots := len(name) - len(strings.TrimLeft(name, ".")); dots > 0 {
		up = "./" + strings.Repeat("../", dots-1)
	}
	return up + strings.ReplaceAll(strings.ReplaceAll(bare, "::", "/"), ".", "/")
}

// importGraph maps each file to those that it imports or is imported by. A folder is stood for by its first file.
type importGraph map[*file][]*file

func newImportGraph(files []*file) importGraph {
	modules := make(map[string]*file, 2*len(files))
	for _, f := range files {
		modules[strings.TrimSuffix(f.path, path.Ext(f.path))] = f
	}
	for _, f := range files {
		if folder := path.Dir(f.path); modules[folder] == nil && f.tier == application {
			modules[folder] = f
		}
	}
	graph, absolute := importGraph{}, map[string]*file{}
	for _, f := range files {
		for _, name := range f.imports {
			target, known := absolute[name]
			if strings.HasPrefix(name, ".") {
				name = path.Join(path.Dir(f.path), name)
				target = cmp.Or(modules[name], modules[strings.TrimSuffix(name, path.Ext(name))])
			} else if !known {
				target = resolve(modules, name)
				absolute[name] = target
			}
			if target != nil && target != f {
				graph[f], graph[target] = append(graph[f], target), append(graph[target], f)
			}
		}
	}
	return graph
}

// resolve finds an import by the longest end of its name that is a path, since its start may be a module's name or an alias.
func resolve(modules map[string]*file, name string) *file {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if f := cmp.Or(modules[name], modules["src/"+name]); f != nil {
			return f
		}
	}
	return nil
}
