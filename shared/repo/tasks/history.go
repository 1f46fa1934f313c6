// Package tasks turns a repository's past commits into tasks for a coding agent.
//
// A task is a commit that changed both code and tests. The agent starts from the commit before it, and the commit's own
// tests, which it never sees, say whether it succeeded.
//
//	history.go   lists the commits that could be tasks; it runs nothing
//	task.go      checks in the sandbox that their tests fail before and pass after, and grades an attempt
//	lines.go     says whether an attempt weakened the tests that were there, and which lines would give the solution away
package tasks

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/patch"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/redact"
)

const (
	// recentCommits is how far back History looks.
	recentCommits = 1_000
	// A larger change is more than one task, and an agent would seldom match it.
	maxFiles = 6
	maxLines = 200
	// maxTestFiles bounds the time that grading takes, and maxPatch the size of a record.
	maxTestFiles = 4
	maxPatch     = 60 << 10
)

// Commit is a commit that may be a task. Its text is untrusted, and is not masked.
type Commit struct {
	ID, Parent, Title string
	// Patch is its change, tests included and prose left out. Sources are the changed files that are not tests.
	Patch   []byte
	Sources []string
}

// History yields the latest commits before head that are small, and change both code and a test that commands can run.
// They come latest first. It does not read a commit for which skip is true.
func History(ctx context.Context, repo *git.Repo, head string, commands testrun.Commands, skip func(id string) bool) iter.Seq2[Commit, error] {
	return func(yield func(Commit, error) bool) {
		log, err := repo.History(head).Log(ctx, history.Query{Limit: recentCommits})
		if err != nil {
			yield(Commit{}, err)
			return
		}
		for _, logged := range history.Standing(log) {
			if skip(logged.ID) {
				continue
			}
			c := Commit{ID: logged.ID, Parent: logged.Parents[0], Title: logged.Subject()}
			if ok, err := c.read(ctx, repo, commands); (ok || err != nil) && !yield(c, err) {
				return
			}
		}
	}
}

// Read returns one commit, whatever its size.
func Read(ctx context.Context, repo *git.Repo, revision string) (Commit, error) {
	id, err := repo.Resolve(ctx, revision)
	if err != nil {
		return Commit{}, err
	}
	logged, err := repo.History(id).Commit(ctx, id)
	if err != nil || len(logged.Parents) == 0 {
		return Commit{}, cmp.Or(err, errors.New("it is the first commit, so there is no code to start from"))
	}
	c := Commit{ID: id, Parent: logged.Parents[0], Title: logged.Subject()}
	paths, err := changedPaths(ctx, repo, id)
	if err == nil {
		c.Patch, err = between(ctx, repo, c.Parent, id, paths)
	}
	return c, err
}

func changedPaths(ctx context.Context, repo *git.Repo, id string) (paths []string, err error) {
	changed, err := repo.History(id).Changes(ctx, id)
	for _, change := range changed {
		paths = append(paths, change.Before, change.After)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(name string) bool { return name == "" || isIrrelevant(name) }), err
}

// read fills in the patch, and reports whether the commit has the size and shape of a task.
func (c *Commit) read(ctx context.Context, repo *git.Repo, commands testrun.Commands) (bool, error) {
	paths, err := changedPaths(ctx, repo, c.ID)
	c.Sources = slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return isHidden(commands, name) })
	tests := len(slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !commands.HoldsTests(name) }))
	if tests == 0 || tests > maxTestFiles || len(c.Sources) == 0 || len(c.Sources) > maxFiles {
		return false, err
	}
	if c.Patch, err = between(ctx, repo, c.Parent, c.ID, paths); err != nil || len(c.Patch) > maxPatch {
		return false, err
	}
	diff, unparsed := patch.Parse(c.Patch)
	diff.Files = slices.DeleteFunc(diff.Files, func(f patch.File) bool { return isHidden(commands, f.Path()) })
	_, lines := diff.Stat()
	return unparsed == nil && lines <= maxLines, nil
}

// between returns no patch if one of the paths is not a file, as a submodule is not.
func between(ctx context.Context, repo *git.Repo, from, to string, paths []string) ([]byte, error) {
	before, err := repo.Snapshot(ctx, from)
	if err != nil {
		return nil, err
	}
	defer before.Close()
	after, err := repo.Snapshot(ctx, to)
	if err != nil {
		return nil, err
	}
	defer after.Close()
	diff, err := patch.Of(ctx, before, after, paths)
	if snapshot.Unreadable(err) {
		return nil, nil
	}
	return diff, err
}

// isIrrelevant is true of files that the sandbox never gets, and of those that an agent would not be asked to write:
// prose, lock files and the settings of other tools.
func isIrrelevant(name string) bool {
	prose := slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, strings.ToLower(path.Ext(name))) || strings.HasPrefix(name, "docs/")
	return redact.IsFile(name) || !testrun.IsTest(name) && (prose || strings.HasPrefix(name, ".") || snapshot.Generated(name, ""))
}

// isHidden is true of tests and of what configures them. An attempt is graded with the commit's versions of those, and
// never with its own. A shell script may be the product, so it counts only if the test command names it.
func isHidden(commands testrun.Commands, name string) bool {
	named := slices.ContainsFunc(commands.Test, func(word string) bool { return path.Clean(word) == name })
	return named || testrun.IsTest(name) || testrun.ListsDependencies(name) || testrun.IsConfig(name) && path.Ext(name) != ".sh"
}
