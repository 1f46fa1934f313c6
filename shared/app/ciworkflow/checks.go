package ciworkflow

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// ciFile is the part of a workflow that decides which checks a pull request gets.
type ciFile struct {
	On   triggers
	Jobs map[string]ciJob
}

type ciJob struct {
	Name, If, Uses string
	Strategy       struct{ Matrix yaml.Node }
}

type filter map[string]list

// triggers is "on", in any of its three forms. It keeps the two events that a new pull request causes.
type triggers map[string]filter

func (t *triggers) UnmarshalYAML(node *yaml.Node) error {
	*t = triggers{}
	var names list
	if node.Decode(&names) == nil {
		for _, name := range names {
			(*t)[name] = nil
		}
		return nil
	}
	var events map[string]yaml.Node
	if err := node.Decode(&events); err != nil {
		return err
	}
	for _, name := range []string{"pull_request", "push"} {
		if raw, set := events[name]; set {
			var f filter
			if err := raw.Decode(&f); err != nil {
				return err
			}
			(*t)[name] = f
		}
	}
	return nil
}

// list is one string, or several.
type list []string

func (l *list) UnmarshalYAML(node *yaml.Node) error {
	var one string
	if node.Decode(&one) == nil {
		*l = list{one}
		return nil
	}
	return node.Decode((*[]string)(l))
}

// runs reports whether a workflow may run for a pull request, and whether it is sure to.
func (t triggers) runs() (may, sure bool) {
	if f, pushes := t["push"]; pushes && len(f) == 0 {
		return true, true
	}
	f, may := t["pull_request"]
	sure = may
	for key, values := range f {
		switch key {
		case "types":
			sure = sure && slices.Contains(values, "opened")
		case "branches":
			sure = sure && slices.ContainsFunc(values, func(b string) bool { return slices.Contains([]string{"main", "master", "*", "**"}, b) })
		default:
			sure = false
		}
	}
	return may, sure
}

// findChecks names only checks that are sure to report, since a merge waits for every one that is named.
func (p *Project) findChecks(root folder) {
	entries, _ := fs.ReadDir(root.FS, Dir) // there may be none
	for _, entry := range entries {
		name := entry.Name()
		if ext := path.Ext(name); ext != ".yml" && ext != ".yaml" {
			continue
		}
		var file ciFile
		err := yaml.Unmarshal([]byte(root.text(path.Join(Dir, name))), &file)
		switch may, sure := file.On.runs(); {
		case err != nil:
			p.Unsure = append(p.Unsure, name+" could not be read")
		case sure:
			p.addJobs(name, file.Jobs)
		case may:
			p.Unsure = append(p.Unsure, name+" runs for only some pull requests")
		}
	}
	slices.Sort(p.Unsure)
	slices.Sort(p.Checks)
	p.Checks = slices.Compact(p.Checks)
}

func (p *Project) addJobs(file string, jobs map[string]ciJob) {
	for id, job := range jobs {
		names, why := job.checks(id)
		if p.Checks = append(p.Checks, names...); why != "" {
			p.Unsure = append(p.Unsure, fmt.Sprintf("the job %s in %s %s", id, file, why))
		}
	}
}

const workedOut = "gets its name only when it runs"

// checks names a job's checks as GitHub does: for a matrix, with each combination's values in brackets.
func (j ciJob) checks(id string) (names []string, unsure string) {
	name := cmp.Or(j.Name, id)
	switch {
	case j.If != "" && !strings.Contains(j.If, "always()"):
		return nil, "has a condition"
	case j.Uses != "" || strings.Contains(name, "${{"):
		return nil, workedOut
	case j.Strategy.Matrix.IsZero():
		return []string{name}, ""
	}
	combinations := combine(&j.Strategy.Matrix)
	if combinations == nil {
		return nil, workedOut
	}
	for _, values := range combinations {
		names = append(names, name+" ("+strings.Join(values, ", ")+")")
	}
	return names, ""
}

// combine expands a matrix of plain lists, and returns nil for any other.
func combine(matrix *yaml.Node) [][]string {
	matrix = cmp.Or(matrix.Alias, matrix)
	if matrix.Kind != yaml.MappingNode || len(matrix.Content) == 0 {
		return nil
	}
	combinations := [][]string{nil}
	for axis := range slices.Chunk(matrix.Content, 2) {
		var values []string
		if axis[1].Decode(&values) != nil || strings.Contains(strings.Join(values, " "), "${{") {
			return nil
		}
		var longer [][]string
		for _, start := range combinations {
			for _, value := range values {
				longer = append(longer, append(slices.Clone(start), value))
			}
		}
		combinations = longer
	}
	return combinations
}
