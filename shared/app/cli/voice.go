package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/check/voice/extract"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/safety/escape"
)

type voiceResult struct {
	File string `json:"file"`
	voice.Report
	Pass  bool `json:"pass"`
	limit float64
}

type voiceFlags struct {
	rules string
	// limit is nil unless --max is given.
	limit *float64
}

func (p *program) voice() *cobra.Command {
	var flags voiceFlags
	var limit float64
	command := &cobra.Command{
		Use:   "voice FILE...|-",
		Short: "Score prose for machine habits and banned words",
		Long: `Score Markdown or text from 0 to 100 for the habits of machine prose, and find what the checkout's
.saturday/voice.yaml bans. Code, tables, front matter and link targets are skipped. It works offline.

Exits with 1 on a ban, or a score over --max. The score judges style; it cannot tell who wrote a text.`,
		Example: `  saturday voice --max 50 README.md docs/*.md
  git log -1 --format=%B | saturday voice -`,
		Args: takes(1, anyNumber),
		RunE: func(command *cobra.Command, files []string) error {
			if math.IsNaN(limit) || limit < 0 || limit > 100 {
				return usagef("--max is a score, from 0 to 100")
			}
			if command.Flags().Changed("max") {
				flags.limit = &limit
			}
			return p.runVoice(files, flags)
		},
	}
	command.Flags().Float64Var(&limit, "max", 0, "fail a file that scores over `N` (default: max in voice.yaml, or no limit)")
	command.Flags().StringVar(&flags.rules, "rules", "", "read the bans from `FILE`, in place of the checkout's .saturday/voice.yaml")
	return command
}

// runVoice goes on past a file that it cannot read, and returns all such errors at the end.
func (p *program) runVoice(files []string, flags voiceFlags) error {
	var unread []error
	var failed error
	for _, file := range files {
		overlay, err := readOverlay(cmp.Or(flags.rules, overlayAbove(file)))
		if err != nil {
			return err
		}
		prose, err := p.readProse(file)
		if err != nil {
			unread = append(unread, usageError{err})
			continue
		}
		result := voiceResult{File: file, Report: voice.Builtin().Check(prose, overlay), limit: overlay.Limit(100)}
		if flags.limit != nil {
			result.limit = *flags.limit
		}
		if result.Pass = result.Passes(result.limit); !result.Pass {
			failed = errReported
		}
		if err := p.printVoice(result); err != nil {
			return err
		}
	}
	return cmp.Or(errors.Join(unread...), failed)
}

func (p *program) readProse(file string) (voice.Prose, error) {
	in, err := p.input(file)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if file == "-" {
		file = "standard input"
	}
	return extract.Read(file, in)
}

// overlayAbove finds the nearest overlay in the folders above a file, up to the top of its checkout. For standard
// input it starts in the working directory.
func overlayAbove(file string) string {
	at, err := filepath.Abs(file)
	for err == nil && at != filepath.Dir(at) {
		at = filepath.Dir(at)
		for _, name := range voice.OverlayFiles() {
			if _, err := os.Stat(filepath.Join(at, name)); err == nil || errors.Is(err, fs.ErrPermission) {
				return filepath.Join(at, name)
			}
		}
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			break
		}
	}
	return ""
}

func readOverlay(file string) (voice.Overlay, error) {
	if file == "" {
		return voice.Overlay{}, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return voice.Overlay{}, usageError{err}
	}
	return voice.ParseOverlay(file, data)
}

func (p *program) printVoice(result voiceResult) error {
	if p.json {
		return emit(p, result)
	}
	file := escape.Line(result.File)
	for _, hit := range result.Hits {
		if hit.Text != "" {
			hit.Reason = strconv.Quote(hit.Text) + ": " + hit.Reason
		}
		p.say("%s:%d: %s", file, hit.Line, hit.Reason)
	}
	verdict := ""
	if result.Score > result.limit {
		verdict = ", over the limit of " + strconv.FormatFloat(result.limit, 'f', -1, 64)
	}
	if result.Banned() {
		verdict += "; it breaks a ban"
	}
	p.say("%s: scores %g of 100 in %s%s", file, result.Score, briefing.Count(result.Words, "word", "words"), verdict)
	return nil
}
