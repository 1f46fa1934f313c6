package topic

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/config/strictyaml"
)

const maxName = 64

type frontMatter struct {
	Every    strictyaml.Duration `yaml:"every"`
	Paths    []pathglob.Pattern  `yaml:"paths"`
	Priority int                 `yaml:"priority"`
	Sources  []string            `yaml:"sources"`
	Digest   bool                `yaml:"digest"`
}

// Parse reads a topic file: optional front matter between lines of ---, then the brief. The topic takes the file's
// name. Every error is a *config.Error.
func Parse(file, text string) (Topic, error) {
	name, err := nameOf(file)
	if err != nil {
		return Topic{}, err
	}
	if text, err = strictyaml.Text(file, []byte(text)); err != nil {
		return Topic{}, err
	}
	head, body, err := split(file, text)
	if err != nil {
		return Topic{}, err
	}
	front := frontMatter{Every: strictyaml.Duration(DefaultEvery)}
	source, err := strictyaml.Read(file, []byte(head), &front, advice)
	if err != nil {
		return Topic{}, err
	}
	if body == "" {
		return Topic{}, &config.Error{File: file, Line: strings.Count(head, "\n") + 1, Message: "the topic has no brief; below the front matter, write what to look for and why"}
	}
	return Topic{
		Name: name, Brief: body, File: file, source: source,
		Every: time.Duration(front.Every), Paths: pathglob.Strings(front.Paths), Priority: front.Priority,
		Sources: front.Sources, Digest: front.Digest,
	}, nil
}

func nameOf(file string) (string, error) {
	name := strings.TrimSuffix(strings.ToLower(norm.NFC.String(path.Base(filepath.ToSlash(file)))), ".md")
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("-_. ", r)
	}
	switch {
	case name == Changes:
		return "", &config.Error{File: file, Message: fmt.Sprintf("the name %q is kept for the review of recent commits; rename the file", Changes)}
	case strings.Trim(name, ". ") == "" || utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, odd):
		return "", &config.Error{File: file, Message: fmt.Sprintf("a topic takes its file's name; rename the file with up to %d letters, digits and dashes", maxName)}
	}
	return name, nil
}

// split separates the front matter from the brief. The front matter keeps its place in the file, so that errors count
// lines as an editor does.
func split(file, text string) (head, body string, err error) {
	lines := strings.Split(text, "\n")
	isFence := func(line string) bool { return strings.TrimSpace(line) == "---" }
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first < 0 {
		return "", "", nil
	}
	if !isFence(lines[first]) {
		return "", strings.TrimSpace(text), checkUnfenced(file, lines)
	}
	length := slices.IndexFunc(lines[first+1:], isFence)
	if length < 0 {
		return "", "", &config.Error{File: file, Line: first + 1, Message: "the front matter that starts here never ends; close it with a line of ---"}
	}
	end := first + 1 + length
	head = strings.Repeat("\n", first+1) + strings.Join(lines[first+1:end], "\n") + "\n"
	return head, strings.TrimSpace(strings.Join(lines[end+1:], "\n")), nil
}

// checkUnfenced catches front matter that lacks its opening --- or sits under a title. It would be read as prose.
func checkUnfenced(file string, lines []string) error {
	for i, line := range lines {
		key, _, isPair := strings.Cut(line, ":")
		if isPair && slices.Contains([]string{"every", "paths", "priority", "sources", "digest"}, key) {
			return &config.Error{File: file, Line: i + 1, Message: fmt.Sprintf("%q is outside the front matter; put it at the very top, between two lines of ---", key)}
		}
		if strings.HasPrefix(line, "```") {
			break
		}
	}
	return nil
}

func advice(key string) string {
	switch key {
	case "name", "title":
		return "is not needed: a topic takes its file's name; remove the line"
	case "description":
		return "belongs in the brief; move the text below the front matter"
	case "schedule", "cadence", "interval", "frequency", "cron":
		return `is not a key; did you mean "every"?`
	case "model", "effort":
		return "is the owner's to choose; set it in $SATURDAY_HOME/settings.yaml"
	}
	return ""
}
