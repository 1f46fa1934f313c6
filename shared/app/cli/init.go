package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/infra/plugin"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/repo/git"
)

// initResult is what init did in a checkout. Paths are relative to its root.
type initResult struct {
	Written []string `json:"written"`
	Kept    []string `json:"kept"` // these existed already

	root *os.Root
}

func (p *program) init() *cobra.Command {
	var skill, github bool
	var gatekeeper string
	command := &cobra.Command{
		Use:     "init [DIR]",
		Short:   "Write a commented starter configuration into a checkout",
		Long:    "Write .saturday/config.yaml and an example topic. Both are optional, and a file that exists is left alone.",
		Example: "  saturday init && git add .saturday\n  saturday init --github && git add .saturday .github",
		Args:    takes(0, 1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if !github && slices.ContainsFunc([]string{"gatekeeper", "stack", "region"}, command.Flags().Changed) {
				return usagef("--gatekeeper, --stack and --region go with --github")
			}
			if github && gatekeeper == "" {
				if gatekeeper, err = p.gatekeeperAddress(command); err != nil {
					return err
				}
			}
			root, err := openFiles(command.Context(), dirArgument(args))
			if err != nil {
				return err
			}
			defer root.Close()
			done := initResult{Written: []string{}, Kept: []string{}, root: root}
			if github {
				return p.runInitGitHub(done, strings.TrimSuffix(strings.TrimSpace(gatekeeper), "/"))
			}
			return p.runInit(done, skill)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&skill, "skill", false, "install only the skill that lets a coding agent propose changes to saturday optimize")
	flags.BoolVar(&github, "github", false, "write the workflows that run a stack's builds and searches, and detect the linter and CI checks")
	flags.StringVar(&gatekeeper, "gatekeeper", "", "with --github: the `URL` that jobs call (default: read from the stack)")
	command.MarkFlagsMutuallyExclusive("github", "skill")
	return command
}

// openFiles opens a checkout as an os.Root, so that a symbolic link in it cannot lead a write outside it.
func openFiles(ctx context.Context, dir string) (*os.Root, error) {
	checkout, err := git.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	if checkout.Bare() {
		return nil, usagef("%s has no files checked out; run saturday init in a checkout", checkout.Root())
	}
	return os.OpenRoot(checkout.Root())
}

func (p *program) runInit(done initResult, skill bool) (err error) {
	if skill {
		err = errors.Join(done.createAll(".agents", plugin.Files), done.createAll(".claude", plugin.Files))
	} else {
		err = done.createAll(repoconfig.Dir, repoconfig.Starter())
	}
	if err != nil {
		return err
	}
	if p.json {
		return emit(p, done)
	}
	p.printFiles(done)
	if !skill {
		p.say("Saturday reads the HEAD commit, so these take effect once you commit them.")
		p.say("To let it prove findings and fixes by running your tests, run saturday trust.")
	}
	return nil
}

func (p *program) printFiles(done initResult) {
	for _, file := range done.Written {
		p.say("Wrote %s", file)
	}
	for _, file := range done.Kept {
		p.say("Left %s as it is", file)
	}
}

func (done *initResult) createAll(dir string, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return done.create(path.Join(dir, name), data)
	})
}

// create writes a file unless it exists.
func (done *initResult) create(name string, data []byte) error {
	if err := done.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := done.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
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
