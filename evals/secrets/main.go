// Secrets lists, for labelling, the lines of repositories that are masked, and those that mention a secret but are not.
// docs/figures/secrets.md has the results.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

// maxBytes leaves out bundles and data files.
const maxBytes = 100_000

var mention = regexp.MustCompile(`(?i)passw|pwd|secret|api_?key|token|://[^/ ]*:[^/ ]*@`)

func main() {
	masker := gitleaks.New()
	for _, dir := range os.Args[1:] {
		if err := list(context.Background(), dir, masker); err != nil {
			log.Fatal(err)
		}
	}
}

func list(ctx context.Context, dir string, masker redact.Masker) error {
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return err
	}
	code, err := repo.Snapshot(ctx, "HEAD")
	if err != nil {
		return err
	}
	defer code.Close()
	var lines, size int
	start := time.Now()
	err = code.Each(ctx, code.Entries(), func(e snapshot.Entry, text string) error {
		if redact.IsFile(e.Path) || len(text) > maxBytes {
			return nil
		}
		shown := strings.Split(masker.Mask(text), "\n")
		lines, size = lines+len(shown), size+len(text)
		for i, line := range strings.Split(text, "\n") {
			if line != shown[i] {
				fmt.Printf("masked\t%s:%d\t%q\t%q\n", e.Path, i+1, strings.TrimSpace(line), strings.TrimSpace(shown[i]))
			} else if mention.MatchString(line) {
				fmt.Printf("shown\t%s:%d\t%q\n", e.Path, i+1, strings.TrimSpace(line))
			}
		}
		return nil
	})
	log.Printf("%s at %.7s: %d lines, %d bytes, %s", dir, code.Commit(), lines, size, time.Since(start))
	return err
}
