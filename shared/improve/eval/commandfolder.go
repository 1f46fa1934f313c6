package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/config/jsonl"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/improve/edit"
	"github.com/saturday/saturday/shared/improve/score"
)

const defaultTimeout = 10 * time.Minute

func (f *folder) command(o Options) (*Suite, error) {
	if len(f.Command) == 0 {
		return nil, f.source.Errorf("command", "a command suite needs its program, such as command: [python3, score.py]")
	}
	c := commandScorer{argv: f.Command, dir: f.dir, timeout: defaultTimeout, inputs: map[string]json.RawMessage{}}
	var err error
	if f.Timeout != "" {
		if c.timeout, err = time.ParseDuration(f.Timeout); err != nil || c.timeout <= 0 {
			return nil, f.source.Errorf("timeout", "%q is not a length of time; write it like 30s or 2m", f.Timeout)
		}
	}
	s := newSuite(Command, o)
	// A free program starts once for all its runs. One that spends is called for each, so the cap is checked between them.
	if s.batch = math.MaxInt; o.RunCap > 0 {
		s.RunCap, c.most, s.batch = o.RunCap, o.RunCap, 1
	}
	if s.incumbent, err = f.ownFiles(); err != nil {
		return nil, err
	}
	if s.identity, err = f.programDigest(s.incumbent); err != nil {
		return nil, err
	}
	c.layOut = func(dir string, candidate []harness.File) error { return f.layOut(dir, s.incumbent, candidate) }
	s.score = c.score
	return s, f.eachCase(func(file caseFile) error {
		return f.inputs(file, func(id, text string, input json.RawMessage) error {
			c.inputs[id] = input
			return s.add(score.Case{ID: id, Split: file.split, Text: text}, string(input))
		})
	})
}

// ownFiles reads the files that the manifest says may vary.
func (f *folder) ownFiles() ([]harness.File, error) {
	if len(f.Files) == 0 {
		return nil, f.source.Errorf("files", "name the files that may vary, such as files: [prompt.md]")
	}
	var files []harness.File
	for i, name := range f.Files {
		name, place := path.Clean(name), strictyaml.Item("files", i)
		if !fs.ValidPath(name) || name == "." || name == manifestName || strings.HasPrefix(name+"/", casesDir+"/") {
			return nil, f.source.Errorf(place, "%s cannot vary: name a file or folder inside the suite's folder, other than %s and the cases", name, manifestName)
		}
		if f.isDir(name) {
			f.varied = append(f.varied, name+"/")
		}
		found, err := f.readAll(name)
		if err != nil {
			return nil, f.source.Errorf(place, "%v", err)
		}
		files = append(files, found...)
	}
	return harness.New(files...).Files(), nil
}

// readAll reads a file, or the text files in a folder that are not hidden. It adds the other files to f.assets.
func (f *folder) readAll(root string) (files []harness.File, err error) {
	err = fs.WalkDir(f, root, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case name != root && isIncidental(entry):
			return skip(entry)
		case entry.IsDir():
			return nil
		}
		if data, err := fs.ReadFile(f, name); err == nil && name != root && isAsset(name, data) {
			f.assets = append(f.assets, harness.File{Path: name, Text: string(data)})
			return nil
		}
		text, err := readText(f, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		files = append(files, harness.File{Path: name, Text: text})
		return nil
	})
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%s holds no file to start from", root)
	}
	return files, err
}

// isAsset reports whether a file is one such as an image, which cannot vary. Markdown in another encoding is a mistake.
func isAsset(name string, data []byte) bool {
	return path.Ext(name) != ".md" && (!utf8.Valid(data) || slices.Contains(data, 0))
}

// layOut writes a candidate for the program to run. A skill also needs its assets, and its scripts to stay executable.
func (f *folder) layOut(dir string, incumbent, candidate []harness.File) error {
	files, _ := edit.SplitDeleted(incumbent, candidate, f.varied)
	files = slices.Concat(f.assets, files)
	errs := []error{edit.WriteFiles(dir, files)}
	for _, varied := range f.varied { // even if all its files are deleted
		errs = append(errs, os.MkdirAll(filepath.Join(dir, varied), 0o700))
	}
	for _, file := range files {
		if info, err := fs.Stat(f, file.Path); err == nil && info.Mode()&0o100 != 0 {
			errs = append(errs, os.Chmod(filepath.Join(dir, file.Path), 0o700)) //nolint:gosec // the owner's own script
		}
	}
	return cmp.Or(errs...)
}

// isIncidental reports whether a file or folder is one that tools leave behind.
func isIncidental(entry fs.DirEntry) bool {
	return strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__pycache__" || entry.Name() == "node_modules"
}

// programDigest hashes every other file in the folder as part of the program, so that changing one invalidates the
// cache. Outside the folder it covers only the files that the command names.
func (f *folder) programDigest(varying []harness.File) (string, error) {
	var parts []string
	for _, name := range slices.DeleteFunc(slices.Clone(f.Command), filepath.IsLocal) {
		if !filepath.IsAbs(name) {
			name = f.path(name)
		}
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			parts = append(parts, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	err := fs.WalkDir(f, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case name == casesDir || isIncidental(entry):
			return skip(entry)
		case !entry.Type().IsRegular() || slices.ContainsFunc(varying, func(v harness.File) bool { return v.Path == name }):
			return nil
		}
		data, err := fs.ReadFile(f, name)
		parts = append(parts, name, digest(string(data)))
		return err
	})
	return digest(parts...), err
}

// inputs finds the cases in a file: one a line in JSON lines, else the file itself.
func (f *folder) inputs(file caseFile, add func(id, text string, input json.RawMessage) error) error {
	if path.Ext(file.name) != ".jsonl" {
		input, err := json.Marshal(file.text)
		return errors.Join(err, add(file.id(), file.text, input))
	}
	_, err := jsonl.Read(f.path(file.name), strings.NewReader(file.text), func(line *map[string]json.RawMessage) error {
		var id jsonl.ID
		if json.Unmarshal((*line)["id"], &id) != nil || id == "" {
			return errors.New(`each case needs an "id"`)
		}
		var texts []string
		for _, key := range slices.Sorted(maps.Keys(*line)) {
			if key != "id" {
				texts = append(texts, stringsIn((*line)[key])...)
			}
		}
		input, err := json.Marshal(line)
		return errors.Join(err, add(string(id), strings.Join(texts, "\n"), input))
	})
	return err
}

// stringsIn lists the strings of a JSON value, at any depth.
func stringsIn(value json.RawMessage) []string {
	var texts []string
	decoder := json.NewDecoder(strings.NewReader(string(value)))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}
