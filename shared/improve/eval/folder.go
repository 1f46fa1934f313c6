package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
)

// Kind says how a suite is scored.
type Kind string

// The kinds of suite.
const (
	Research Kind = "research"
	Build    Kind = "build"
	Agent    Kind = "agent"
	Debate   Kind = "debate"
	Command  Kind = "command"
)

const (
	manifestName = "suite.yaml"
	casesDir     = "cases"
	maxRepeats   = 100
)

// manifest is suite.yaml.
type manifest struct {
	Kind    string       `yaml:"kind"`
	Repeats int          `yaml:"repeats"`
	Floor   *share       `yaml:"floor"`
	Most    money.Amount `yaml:"run_cap"`
	Files   []string     `yaml:"files"`
	Command []string     `yaml:"command"`
	Timeout string       `yaml:"timeout"`
	Rubric  string       `yaml:"rubric"`
	Task    string       `yaml:"task"`
	// Degenerate names a folder that holds a candidate.
	Degenerate string `yaml:"degenerate"`
}

// folder is a suite's files, on disk or built in.
type folder struct {
	fs.FS
	manifest
	// dir names the folder in errors, and is where a command runs.
	dir    string
	source strictyaml.Source
	// varied lists the folders among the files that may vary.
	varied []string
	// assets are the files in those folders that are not text.
	assets []harness.File
}

// Open reads the suite in a folder. A mistake in it is a *config.Error.
func Open(ctx context.Context, dir string, o Options) (*Suite, error) {
	return OpenFS(ctx, os.DirFS(dir), dir, o)
}

// OpenFS is Open for a suite that need not be on disk.
func OpenFS(ctx context.Context, files fs.FS, name string, o Options) (*Suite, error) {
	f := &folder{FS: files, dir: name, manifest: manifest{Repeats: defaultRepeats}}
	if err := f.readManifest(); err != nil {
		return nil, err
	}
	s, err := f.open(ctx, o)
	if err != nil {
		return nil, err
	}
	if len(s.cases) == 0 {
		return nil, f.errorIn(casesDir, errors.New("the suite has no cases; put them in cases/tune, cases/heldout and cases/test"))
	}
	if f.source.Sets("repeats") {
		s.Repeats = f.Repeats
	}
	s.Floor, s.Task, s.Folders = (*float64)(f.Floor), f.Task, append(s.Folders, f.varied...)
	s.Degenerate, err = f.degenerate(s)
	return s, err
}

func (f *folder) degenerate(s *Suite) ([]harness.File, error) {
	if f.Degenerate == "" {
		return nil, nil
	}
	name := path.Clean(f.Degenerate)
	files, err := fs.Sub(f.FS, name)
	if err != nil || !f.isDir(name) {
		return nil, f.source.Errorf("degenerate", "%s is not a folder inside the suite; name one that holds a bad version of the files that may vary", f.Degenerate)
	}
	return s.readCandidate(&folder{FS: files, dir: f.path(name)})
}

func (f *folder) isDir(name string) bool {
	info, err := fs.Stat(f, name)
	return err == nil && info.IsDir()
}

func (f *folder) open(ctx context.Context, o Options) (*Suite, error) {
	o.RunCap = cmp.Or(o.RunCap, f.Most)
	switch Kind(f.Kind) {
	case Research:
		return f.research(ctx, o)
	case Build:
		return f.build(ctx, o)
	case Agent:
		return f.agent(ctx, o)
	case Debate:
		return f.debate(ctx, o)
	default:
		return f.command(o)
	}
}

func (f *folder) readManifest() error {
	data, err := fs.ReadFile(f, manifestName)
	if err != nil {
		return &config.Error{File: f.dir, Message: fmt.Sprintf("not a suite, which is a folder with a %s (%v)", manifestName, err)}
	}
	if f.source, err = strictyaml.Read(f.path(manifestName), data, &f.manifest, nil); err != nil {
		return err
	}
	kinds := []string{string(Research), string(Build), string(Agent), string(Debate), string(Command)}
	switch {
	case f.Kind == "":
		return f.source.Errorf("kind", "the suite needs a kind: one of %s", strings.Join(kinds, ", "))
	case !slices.Contains(kinds, f.Kind):
		return f.source.Errorf("kind", "%q is not a kind of suite; %s", f.Kind, config.Suggest(f.Kind, kinds))
	case f.Repeats < 1 || f.Repeats > maxRepeats:
		return f.source.Errorf("repeats", "repeats must be from 1 to %d", maxRepeats)
	}
	for _, only := range []struct {
		key  string
		kind Kind
	}{{"command", Command}, {"timeout", Command}, {"rubric", Debate}} {
		if f.source.Sets(only.key) && Kind(f.Kind) != only.kind {
			return f.source.Errorf(only.key, "%s belongs to a %s suite, and this is a %s suite", only.key, only.kind, f.Kind)
		}
	}
	return nil
}

// share is a quality, as a manifest writes it.
type share float64

func (s *share) UnmarshalText(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil || !isShare(x) {
		return fmt.Errorf("%q is not a quality from 0 to 1; write it like 0.5", text)
	}
	*s = share(x)
	return nil
}

func isShare(x float64) bool { return x >= 0 && x <= 1 }

func (f *folder) path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// errorIn attributes err to a file of the suite, unless it already names one.
func (f *folder) errorIn(name string, err error) error {
	if _, named := errors.AsType[*config.Error](err); named || err == nil {
		return err
	}
	return &config.Error{File: f.path(name), Message: err.Error()}
}

// readText reads a file as UTF-8 with LF line ends and no byte-order mark.
func readText(files fs.FS, name string) (string, error) {
	data, err := fs.ReadFile(files, name)
	if err != nil {
		return "", err
	}
	if !utf8.Valid(data) || slices.Contains(data, 0) {
		return "", errors.New("this is not UTF-8 text; save the file as UTF-8")
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), nil
}

// caseFile is one file of a split.
type caseFile struct {
	name, text string
	split      score.Split
}

func (c caseFile) id() string { return strings.TrimSuffix(path.Base(c.name), path.Ext(c.name)) }

// eachCase visits the files of every split. Anything else under cases/ is a mistake, since it would never be run.
func (f *folder) eachCase(visit func(caseFile) error) error {
	splits := []string{string(score.Tune), string(score.Heldout), string(score.Test)}
	return fs.WalkDir(f, casesDir, func(name string, entry fs.DirEntry, err error) error {
		parts := strings.Split(name, "/")
		switch {
		case name == casesDir && (err == nil || errors.Is(err, fs.ErrNotExist)):
			return nil
		case err != nil:
			return f.errorIn(name, err)
		case strings.HasPrefix(entry.Name(), "."):
			return skip(entry)
		case !slices.Contains(splits, parts[1]):
			return f.errorIn(name, fmt.Errorf("%q is not a split; %s", parts[1], config.Suggest(parts[1], splits)))
		case entry.IsDir() && len(parts) > 2:
			return f.errorIn(name, errors.New("a case is a file, not a folder; move its files up a level"))
		case entry.IsDir():
			return nil
		}
		text, err := readText(f, name)
		if err == nil {
			err = visit(caseFile{name: name, text: text, split: score.Split(parts[1])})
		}
		return f.errorIn(name, err)
	})
}

func skip(entry fs.DirEntry) error {
	if entry.IsDir() {
		return fs.SkipDir
	}
	return nil
}
