package repoconfig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config"
	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/config/strictyaml"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// Load reads the configuration at a commit, and checks its patterns against that commit's files. A repository with no
// configuration gets the defaults. A mistake in the file is a *config.Error.
func Load(ctx context.Context, code *snapshot.Snapshot) (Config, error) {
	var paths []string
	for _, entry := range code.Entries() {
		paths = append(paths, entry.Path)
	}
	file, err := locate(paths)
	if err != nil {
		return Config{}, err
	}
	if file == "" {
		return Parse(File, nil)
	}
	entry, _ := code.Stat(file)
	if entry.Mode == snapshot.Symlink || entry.Mode == snapshot.Submodule {
		return Config{}, &config.Error{File: file, Message: "this is a link, which Saturday does not follow; commit the configuration itself here"}
	}
	if err := strictyaml.CheckSize(file, entry.Size); err != nil {
		return Config{}, err
	}
	data, err := code.Bytes(ctx, file)
	if errors.Is(err, snapshot.ErrUnavailable) {
		return Config{}, &config.Error{File: file, Message: "its content is not in the commit's archive; take it out of Git LFS and export-ignore in .gitattributes"}
	}
	if err != nil {
		return Config{}, fmt.Errorf("read %s: %w", file, err)
	}
	c, err := Parse(file, data)
	if err != nil {
		return Config{}, err
	}
	if err := c.checkPatterns("ignore", c.Ignore, paths); err != nil {
		return Config{}, err
	}
	return c, c.checkPatterns("protected", c.Protected, paths)
}

// locate finds the configuration file, also as .yml or in another letter case. It returns "" if there is none.
func locate(paths []string) (string, error) {
	var found, stray string
	for _, path := range paths {
		switch strings.ToLower(path) {
		case File, Dir + "/config.yml":
			if found != "" {
				return "", &config.Error{File: path, Message: found + " is there too; merge them into one"}
			}
			found = path
		case Dir: // a link or submodule in the folder's place
			return path, nil
		case Dir + ".yaml", Dir + ".yml", Dir + "/config.yaml.txt", Dir + "/settings.yaml":
			stray = path
		}
	}
	if found == "" && stray != "" {
		return "", &config.Error{File: stray, Message: "Saturday does not read this file; rename it to " + File}
	}
	return found, nil
}

func (c Config) checkPatterns(key string, patterns, paths []string) error {
	for i, pattern := range patterns {
		if meant := pathglob.Typo(pattern, paths); meant != "" {
			return c.source.Errorf(strictyaml.Item(key, i), "%s: %q matches no committed file; did you mean %q? If not, write it as %q",
				key, pattern, meant, pathglob.Verbatim(pattern))
		}
	}
	return nil
}

// CheckSkip refuses a name under "skip" that is none of the repository's topics.
func (c Config) CheckSkip(topics []string) error {
	for i, name := range c.Skip {
		if !slices.Contains(topics, name) {
			return c.source.Errorf(strictyaml.Item("skip", i), "skip: unknown topic %q; %s", name, config.Suggest(name, topics))
		}
	}
	return nil
}
