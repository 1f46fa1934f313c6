package cli

import (
	"context"
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/config/pathglob"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// maxQuestion is the longest text for --ask, in characters.
const maxQuestion = 4_000

// aimFlags narrow a scout.
type aimFlags struct {
	paths     []string
	base, ask string
}

func (f *aimFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.paths, "path", nil, "audit only the files that match this `glob`, written from DIR; may be repeated")
	flags.StringVar(&f.base, "base", "", "review only what this branch has changed since it left `REF`")
	flags.StringVar(&f.ask, "ask", "", "study this one-off `question` in place of a topic")
	command.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range []string{"ask", "base"} {
			if flag := flags.Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
				return usagef("--%s is empty", name)
			}
		}
		if flags.Changed("ask") && flags.Changed("topic") {
			return usagef("--ask takes the place of a topic; leave out --topic")
		}
		return nil
	}
}

// aim checks the flags against the commit, so that a slip is refused and never looks like a clean audit.
func (f aimFlags) aim(ctx context.Context, checkout *git.Repo, code *snapshot.Snapshot, dir string) (aim record.Aim, err error) {
	if aim.Ask = strings.TrimSpace(f.ask); utf8.RuneCountInString(aim.Ask) > maxQuestion {
		return aim, usagef("--ask may have up to %d characters; write a longer brief as a topic in .saturday/topics", maxQuestion)
	}
	if aim.Paths, err = f.patterns(ctx, code, dir); err != nil || f.base == "" {
		return aim, err
	}
	ref, err := checkout.Resolve(ctx, f.base)
	if err == nil {
		aim.Base, err = checkout.MergeBase(ctx, ref, code.Commit())
	}
	switch {
	case err != nil:
		return aim, usagef("--base %s: %v", f.base, err)
	case aim.Base == code.Commit():
		return aim, usagef("--base %s: HEAD has no commit that %s lacks, so there is nothing to review; commit your changes first", f.base, f.base)
	}
	return aim, nil
}

// patterns writes the paths from the repository's root. A subfolder with no --path stands for all below it.
func (f aimFlags) patterns(ctx context.Context, code *snapshot.Snapshot, dir string) (patterns []string, err error) {
	folder, err := git.Subfolder(ctx, dir)
	if err != nil {
		return nil, err
	}
	if !code.IsDir(folder) {
		return nil, usagef("%s holds no committed file; commit it, or name another folder", dir)
	}
	if len(f.paths) == 0 && folder != "" {
		return []string{folder}, nil
	}
	var files []string
	for _, e := range code.Entries() {
		files = append(files, e.Path)
	}
	for _, text := range f.paths {
		var pattern pathglob.Pattern
		if err := pattern.UnmarshalText([]byte(text)); err != nil {
			return nil, usagef("--path: %v", err)
		}
		whole := path.Join(folder, string(pattern))
		if !pathglob.MatchesAny(whole, files) {
			remedy := "use ** to look in every folder"
			if nearest := pathglob.Nearest(whole, files); nearest != "" {
				remedy = fmt.Sprintf("did you mean %q?", strings.TrimPrefix(nearest, folder+"/"))
			}
			return nil, usagef("--path %s matches no committed file; %s", text, remedy)
		}
		patterns = append(patterns, whole)
	}
	return patterns, nil
}

// aimOnStack checks any paths against this checkout, which stands in for the default branch.
func (f aimFlags) aimOnStack(ctx context.Context, dir string) (record.Aim, error) {
	if folder, err := git.Subfolder(ctx, dir); err != nil || (folder == "" && len(f.paths) == 0) {
		return record.Aim{Ask: strings.TrimSpace(f.ask)}, err
	}
	checkout, code, err := git.OpenHead(ctx, dir)
	if err != nil {
		return record.Aim{}, err
	}
	defer code.Close()
	return f.aim(ctx, checkout, code, dir)
}
