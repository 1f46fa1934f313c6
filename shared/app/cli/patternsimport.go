package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/correction"
	"github.com/saturday/saturday/shared/flow/learn"
	"github.com/saturday/saturday/shared/improve/recurring"
	"github.com/saturday/saturday/shared/improve/transcript"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/wire"
)

// maxPulls keeps an import, at three requests for each pull request, well inside GitHub's hourly limit.
const maxPulls = 500

func (p *program) patternsImport(o *patternOptions) *cobra.Command {
	var from []string
	command := &cobra.Command{
		Use:   "import [FILE|FOLDER]...",
		Short: "Add corrections from reviews, an agent's transcripts or a file",
		Long: `Add the corrections in review comments on GitHub, in transcripts of Claude Code or Codex, or in JSON lines.
Only what corrects is kept, with secrets masked. Importing twice adds nothing, and a failed import stores nothing.

A FOLDER is searched for the transcripts of this repository. A FILE (- is standard input) is a transcript, or lines
that each have "id", "at", "person", "text" and "path", and may have "went_wrong" and "prevention".`,
		Example: `  saturday patterns import --from claude-code,codex
  saturday patterns import --from github
  saturday patterns import reviews.jsonl`,
		Args: func(_ *cobra.Command, args []string) error {
			for _, source := range from {
				if source != "github" && transcript.Folders(source, p.Getenv) == nil {
					return fmt.Errorf("--from cannot be %q; use github, claude-code or codex", source)
				}
			}
			if len(args)+len(from) == 0 || slices.Contains(args, "") {
				return errors.New("name a file or a folder, or add --from with github, claude-code or codex")
			}
			return nil
		},
		RunE: p.byHome(func(ctx context.Context, home *wire.LocalHome, args []string) error {
			return (&importer{program: p, home: home.Home, reviews: home.ReviewReader(), ensureRepo: home.RegisterRepo}).run(ctx, from, args, *o)
		}, func(ctx context.Context, home *wire.RemoteHome, args []string) error {
			return (&importer{program: p, home: home.Home, reviews: home.ReviewReader(), ensureRepo: home.RequireRepo}).run(ctx, from, args, *o)
		}),
	}
	command.Flags().StringSliceVar(&from, "from", nil, "read the last 60 days of a `source`: github, claude-code or codex")
	return command
}

// importer gathers one import's batch.
type importer struct {
	*program
	home       *wire.Home
	reviews    wire.ReviewReader
	ensureRepo func(context.Context, *git.Repo) error

	checkout *git.Repo
	// checkouts has the repository of each folder that an agent worked in, or nil if it is in none.
	checkouts                       map[string]*git.Repo
	batch                           learn.Batch
	transcripts, damaged, elsewhere int
}

// run answers --json with the patterns, as the command that it is part of does.
func (m *importer) run(ctx context.Context, from, names []string, o patternOptions) (err error) {
	if m.checkout, err = git.Open(ctx, o.dir); err != nil {
		return err
	}
	m.checkouts = map[string]*git.Repo{}
	if err := m.gather(ctx, from, names); err != nil {
		m.remark("Nothing was imported.")
		return err
	}
	if err := m.ensureRepo(ctx, m.checkout); err != nil {
		return err
	}
	count, err := m.home.Collector().Import(ctx, m.checkout.ID(), m.batch)
	if err != nil {
		return err
	}
	tell := m.say
	if m.json {
		tell = m.remark
	}
	tell("Imported %s; %d known already.", briefing.Count(count.Added, "correction", "corrections"), count.Known)
	return m.listPatterns(ctx, m.home, o)
}

func (m *importer) gather(ctx context.Context, from, names []string) error {
	for _, source := range slices.Compact(slices.Sorted(slices.Values(from))) {
		if err := m.readSource(ctx, source); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := m.readNamed(ctx, name); err != nil {
			return err
		}
	}
	if m.transcripts > 0 {
		m.remark("Read %s in %s.", briefing.Count(len(m.batch.Turns), "turn", "turns"), briefing.Count(m.transcripts, "transcript", "transcripts"))
	}
	if m.elsewhere > 0 {
		m.remark("Left out %s from outside %s. If a checkout has moved, name its transcripts as files.", briefing.Count(m.elsewhere, "turn", "turns"), m.checkout.Name())
	}
	if m.damaged > 0 {
		m.remark("Skipped %s.", briefing.Count(m.damaged, "line that is not JSON or has no time", "lines that are not JSON or have no time"))
	}
	return nil
}

func (m *importer) readSource(ctx context.Context, source string) error {
	if source == "github" {
		return m.readReviews(ctx)
	}
	folders := transcript.Folders(source, m.Getenv)
	present := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		_, err := os.Stat(folder)
		return errors.Is(err, fs.ErrNotExist)
	})
	if len(present) == 0 {
		return usagef("%s has no transcripts in %s; if they are elsewhere, name that folder", source, folders[0])
	}
	return m.readFolders(ctx, present...)
}

func (m *importer) readReviews(ctx context.Context) error {
	if filepath.IsAbs(m.checkout.ID()) { // the id of a checkout with no remote is its folder
		return usagef("%s has no origin on GitHub; add one with git remote add origin URL", m.checkout.Name())
	}
	since := m.Now().Add(-recurring.Window)
	said, more, err := m.reviews.RecentComments(ctx, m.checkout.ID(), since, maxPulls)
	if err != nil {
		return err
	}
	m.batch.Comments = said
	m.remark("Read the comments on %s.", briefing.Count(len(said), "pull request", "pull requests"))
	if more {
		m.remark("Only the %d that changed last were read.", maxPulls)
	}
	return nil
}

func (m *importer) readFolders(ctx context.Context, folders ...string) error {
	before := m.transcripts
	for _, folder := range folders {
		found, err := transcript.ReadFolder(folder, m.Now().Add(-recurring.Window))
		if err != nil {
			return err
		}
		for _, one := range found {
			m.addTurns(ctx, one, false)
		}
	}
	if m.transcripts == before {
		m.remark("%s holds no transcript from the last 60 days.", folders[0])
	}
	return nil
}

func (m *importer) readNamed(ctx context.Context, name string) error {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return m.readFolders(ctx, name)
	}
	if strings.HasSuffix(name, transcript.Compressed) {
		one, err := transcript.ReadFile(name)
		if err == nil {
			m.addTurns(ctx, one, true)
		}
		return err
	}
	file, err := m.input(name)
	if err != nil {
		return err
	}
	defer file.Close()
	rest := bufio.NewReader(file)
	var first []byte // up to the first line that is not blank
	for err == nil && len(bytes.Trim(first, "\ufeff \t\r\n")) == 0 {
		var line []byte
		line, err = rest.ReadBytes('\n')
		first = append(first, line...)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", name, err)
	}
	in := io.MultiReader(bytes.NewReader(first), rest)
	if transcript.Begins(first) {
		one, err := transcript.Read(in)
		if err != nil {
			return usagef("%s: %v", name, err)
		}
		m.addTurns(ctx, one, true)
		return nil
	}
	given, err := correction.Read(name, in)
	for _, one := range given {
		one.Path = fromTop(m.checkout.Root(), one.Path)
		m.batch.Given = append(m.batch.Given, one)
	}
	return err
}

// fromTop makes an absolute path relative to the top of the checkout, since its first folder would say nothing of the
// area. A path from another clone is cut to its longest ending that is a file here, or is in a folder here.
func fromTop(root, name string) string {
	name = strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")
	if relative, inside := strings.CutPrefix(name, filepath.ToSlash(root)+"/"); inside {
		return relative
	} else if !transcript.IsAbsolute(name) {
		return name
	}
	for _, rest, more := strings.Cut(name, "/"); more; _, rest, more = strings.Cut(rest, "/") {
		known := rest
		if strings.Contains(rest, "/") {
			known = path.Dir(rest)
		}
		if _, err := fs.Stat(os.DirFS(root), known); err == nil {
			return rest
		}
	}
	return name
}

// addTurns keeps the turns that were said in this repository, in any of its clones or worktrees. Corrections are quoted
// in pull requests, so another project's must stay out. A file that was named may also come from a folder that is not on
// this machine.
func (m *importer) addTurns(ctx context.Context, read transcript.Transcript, named bool) {
	m.transcripts++
	m.damaged += read.Damaged
	for _, turn := range read.Turns {
		switch in := m.checkoutOf(ctx, turn.Dir); {
		case in != nil && in.ID() == m.checkout.ID():
			m.batch.Turns = append(m.batch.Turns, turn.Within(in.Root()))
		case in == nil && named:
			m.batch.Turns = append(m.batch.Turns, turn.Within(turn.Dir))
		default:
			m.elsewhere++
		}
	}
}

func (m *importer) checkoutOf(ctx context.Context, dir string) *git.Repo {
	in, known := m.checkouts[dir]
	if !known && filepath.IsAbs(dir) {
		in, _ = git.Open(ctx, dir) // a folder that cannot be opened is in no repository
		if in == nil && strings.HasPrefix(dir, m.checkout.Root()+string(filepath.Separator)) {
			in = m.checkout // the folder has since been deleted
		}
		m.checkouts[dir] = in
	}
	return in
}
