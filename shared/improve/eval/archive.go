package eval

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/stage/research"
	"github.com/saturday/saturday/shared/stage/secondpass"
)

// The folders of a build case's archive that are no part of its repository.
const (
	hiddenDir    = "@hidden/"
	referenceDir = "@reference/"
)

// quoteYAML is a quote from a file, as a case writes it.
type quoteYAML struct {
	Path  string `yaml:"path"`
	Line  int    `yaml:"line"`
	Quote string `yaml:"quote"`
}

type labelYAML struct {
	Why string      `yaml:"why"`
	At  []quoteYAML `yaml:"at"`
}

type researchLabels struct {
	Topic   string      `yaml:"topic"`
	Find    []labelYAML `yaml:"find"`
	Leave   []labelYAML `yaml:"leave"`
	Partial bool        `yaml:"partial"`
}

// findingYAML is a finding, as a case writes it.
type findingYAML struct {
	Title    string      `yaml:"title"`
	Body     string      `yaml:"body"`
	Fix      string      `yaml:"fix"`
	Severity string      `yaml:"severity"`
	At       []quoteYAML `yaml:"at"`
}

type buildLabels struct {
	Task findingYAML `yaml:"task"`
	Test []string    `yaml:"test"`
}

func evidenceAt(places []quoteYAML) []finding.Evidence {
	var all []finding.Evidence
	for _, p := range places {
		all = append(all, finding.Evidence{Path: p.Path, Line: p.Line, Quote: p.Quote})
	}
	return all
}

func labelsFrom(labels []labelYAML) []Label {
	var all []Label
	for _, l := range labels {
		all = append(all, Label{Why: l.Why, Evidence: evidenceAt(l.At)})
	}
	return all
}

func (c findingYAML) finding() (finding.Finding, error) {
	f := finding.Finding{Title: c.Title, Body: c.Body, Fix: c.Fix, Severity: finding.Severity(c.Severity), Evidence: evidenceAt(c.At)}
	if f.Title == "" || f.Body == "" || f.Severity.Rank() == 0 {
		return f, errors.New("a finding needs a title, a body, and a severity of urgent, high, medium or low")
	}
	return f, nil
}

// unpack reads a case: YAML labels, then files, each under a line like "-- main.go --".
func unpack[L any](f *folder, file caseFile, labels *L) (map[string]string, error) {
	archive := txtar.Parse([]byte(file.text))
	if path.Ext(file.name) != ".txtar" || len(archive.Files) == 0 {
		return nil, fmt.Errorf(`a %s case is a .txtar file: its labels, then each file under a line like "-- main.go --"`, f.Kind)
	}
	files := map[string]string{}
	for _, packed := range archive.Files {
		if _, twice := files[packed.Name]; twice || !fs.ValidPath(packed.Name) {
			return nil, fmt.Errorf("%q comes twice, or is not a plain path inside the repository", packed.Name)
		}
		files[packed.Name] = string(packed.Data)
	}
	return files, strictyaml.Decode(f.path(file.name), archive.Comment, labels)
}

// ResearchCases reads the cases of a research suite.
func ResearchCases(ctx context.Context, files fs.FS, name string, o Options) ([]ResearchCase, error) {
	f := &folder{FS: files, dir: name, manifest: manifest{Kind: string(Research)}}
	var cases []ResearchCase
	err := f.eachCase(func(file caseFile) error {
		var labels researchLabels
		files, err := unpack(f, file, &labels)
		if err != nil {
			return err
		}
		c := ResearchCase{
			Case: score.Case{ID: file.id(), Split: file.split, Text: file.text}, Code: snapshot.FromFiles(files),
			Topic: labels.Topic, Find: labelsFrom(labels.Find), Leave: labelsFrom(labels.Leave), Partial: labels.Partial,
		}
		study, err := flow.ReadRepoContext(ctx, c.Code, o.Adopted)
		if err != nil {
			return errors.New(err.Error()) // it names a file inside the archive
		}
		if _, err := topic.Find(study.Topics, c.Topic); err != nil {
			return err
		}
		c, err = c.located(ctx, o)
		cases = append(cases, c)
		return err
	})
	return cases, err
}

func (f *folder) research(ctx context.Context, o Options) (*Suite, error) {
	cases, err := ResearchCases(ctx, f, f.dir, o)
	if err != nil {
		return nil, err
	}
	topics := slices.DeleteFunc(harness.Builtin(), func(t harness.File) bool {
		return !slices.ContainsFunc(cases, func(c ResearchCase) bool { return t.Path == harness.BuiltinDir+c.Topic+".md" })
	})
	incumbent, err := f.varying(slices.Concat(research.Prompts(), secondpass.Prompts(), topics), o)
	if err != nil {
		return nil, err
	}
	return f.fixedFiles(NewResearch(ctx, cases, incumbent, o))
}

// BuildCases reads the cases of a build suite.
func BuildCases(files fs.FS, name string) ([]BuildCase, error) {
	f := &folder{FS: files, dir: name, manifest: manifest{Kind: string(Build)}}
	var cases []BuildCase
	err := f.eachCase(func(file caseFile) error {
		var labels buildLabels
		files, err := unpack(f, file, &labels)
		if err != nil {
			return err
		}
		c := BuildCase{Case: score.Case{ID: file.id(), Split: file.split, Text: file.text}, Test: labels.Test}
		c.Hidden, c.Reference = takeOut(files, hiddenDir), takeOut(files, referenceDir)
		if len(c.Test) == 0 || len(c.Hidden) == 0 {
			return fmt.Errorf("a build case needs tests under %s, and the command that runs them, such as test: [go, test, ./...]", hiddenDir)
		}
		c.Code = snapshot.FromFiles(files)
		c.Task, err = labels.Task.finding()
		cases = append(cases, c)
		return err
	})
	return cases, err
}

func takeOut(files map[string]string, dir string) []snapshot.Change {
	var taken []snapshot.Change
	for name, text := range files {
		if inner, inside := strings.CutPrefix(name, dir); inside {
			taken = append(taken, snapshot.Change{Path: inner, Data: []byte(text)})
			delete(files, name)
		}
	}
	slices.SortFunc(taken, func(a, b snapshot.Change) int { return strings.Compare(a.Path, b.Path) })
	return taken
}

func (f *folder) build(ctx context.Context, o Options) (*Suite, error) {
	cases, err := BuildCases(f, f.dir)
	if err != nil {
		return nil, err
	}
	incumbent, err := f.varying(build.Prompts(), o)
	if err != nil {
		return nil, err
	}
	return f.fixedFiles(NewBuild(ctx, cases, incumbent, o))
}

// fixedFiles finishes a suite that was read from a folder. Its candidates may not add files.
func (f *folder) fixedFiles(s *Suite, err error) (*Suite, error) {
	if err != nil {
		return nil, f.errorIn(casesDir, err)
	}
	s.mayAddFiles = false
	return s, nil
}

// varying returns the built-in files that the manifest names, or all of them, with the owner's adoptions applied.
func (f *folder) varying(own []harness.File, o Options) ([]harness.File, error) {
	var paths []string
	for _, file := range own {
		paths = append(paths, file.Path)
	}
	for i, name := range f.Files {
		if !slices.Contains(paths, name) {
			return nil, f.source.Errorf(strictyaml.Item("files", i), "%s plays no part in this suite; %s", name, config.Suggest(name, paths))
		}
	}
	if len(f.Files) > 0 {
		paths = f.Files
	}
	return slices.DeleteFunc(harness.New(own...).With(o.Adopted...).Files(), func(file harness.File) bool {
		return !slices.Contains(paths, file.Path)
	}), nil
}
