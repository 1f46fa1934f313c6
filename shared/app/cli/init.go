package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/infra/plugin"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/repo/git"
)

// planting is what init did in a checkout, by path from its root.
type planting struct {
	Written []string `json:"written"`
	Kept    []string `json:"kept"` // these were there already
}

func (p *program) init() *cobra.Command {
	var skill bool
	command := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a commented starter configuration into a checkout",
		Long:    "Write .saturday/config.yaml and an example topic. Both are optional, and a file that exists is left alone.",
		Example: "  saturday init && git add .saturday",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			return p.runInit(command.Context(), dirArgument(args), skill)
		},
	}
	command.Flags().BoolVar(&skill, "skill", false, "instead, install the skill that lets a coding agent propose changes for optimize")
	return command
}

func (p *program) runInit(ctx context.Context, dir string, skill bool) error {
	checkout, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	if checkout.Bare() {
		return usagef("%s has no files checked out; run saturday init in a checkout", checkout.Root())
	}
	// A root keeps a link in a stranger's checkout from leading a write outside it.
	root, err := os.OpenRoot(checkout.Root())
	if err != nil {
		return err
	}
	defer root.Close()
	done := planting{Written: []string{}, Kept: []string{}}
	if skill {
		err = errors.Join(done.plantAll(root, ".agents", plugin.Files), done.plantAll(root, ".claude", plugin.Files))
	} else {
		err = done.plantAll(root, repoconfig.Dir, repoconfig.Starter())
	}
	if err != nil {
		return err
	}
	if p.json {
		return emit(p, done)
	}
	for _, file := range done.Written {
		p.say("Wrote %s", file)
	}
	for _, file := range done.Kept {
		p.say("Left %s as it is", file)
	}
	if !skill {
		p.say("Saturday reads the HEAD commit, so commit these for them to count.")
	}
	return nil
}

func (done *planting) plantAll(root *os.Root, dir string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return done.plant(root, path.Join(dir, name), data)
	})
}

func (done *planting) plant(root *os.Root, name string, data []byte) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		done.Kept = append(done.Kept, name)
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.Write(data)
	done.Written = append(done.Written, name)
	return errors.Join(err, file.Close())
}
