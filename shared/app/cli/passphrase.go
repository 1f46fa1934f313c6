package cli

import (
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/safety/signing"
	"github.com/saturday/saturday/shared/wire"
)

func (p *program) passphrase() *cobra.Command {
	return &cobra.Command{
		Use:   "passphrase",
		Short: "Set the passphrase that the pages ask for before a Yes or a resume",
		Long: `Set the passphrase that the pages ask for before a Yes or a resume. It keeps someone who gets a forwarded email
from approving anything, or reading about your other repositories.

It is read from the terminal without being shown, or from standard input. Only its hash is stored.
Each device, this one too, is asked once; setting it again makes them all ask again.`,
		Example: "  saturday passphrase\n  saturday passphrase < passphrase.txt",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // cobra's own error would print the passphrase
				return usagef("a passphrase on the command line stays in the shell's history; run the command alone, and type it when asked")
			}
			return nil
		},
		RunE: p.atHome(func(ctx context.Context, home *wire.Home, _ []string) error {
			hash, err := p.newPassphrase(ctx)
			if err != nil {
				return err
			}
			if err := home.Vault.Put(ctx, vault.Passphrase, hash); err != nil {
				return err
			}
			return printResult(p, struct {
				Home wire.Target `json:"home"`
			}{home.Target}, "The passphrase is set on %s. Each device will ask for it once.", home.Target)
		}),
	}
}

// newPassphrase reads a passphrase, twice if it is typed, and returns its hash.
func (p *program) newPassphrase(ctx context.Context) (string, error) {
	file, ok := asTerminal(p.In)
	if !ok {
		piped, err := io.ReadAll(io.LimitReader(p.In, vault.MaxValue+1))
		if err != nil {
			return "", err
		}
		return passphraseHash(string(piped))
	}
	first, err := prompts{p, file}.AskSecret(ctx, "New passphrase")
	if err != nil {
		return "", err
	}
	hash, err := passphraseHash(first)
	if err != nil {
		return "", err
	}
	second, err := prompts{p, file}.AskSecret(ctx, "Once more")
	if err == nil && first != second {
		err = usagef("the two passphrases differ, so nothing was changed; try again")
	}
	return hash, err
}

// passphraseHash refuses what could never be typed into a page's field.
func passphraseHash(text string) (string, error) {
	words := vault.Trim(text)
	if len(text) > vault.MaxValue || !utf8.ValidString(words) || strings.ContainsAny(words, "\r\n\x00") {
		return "", usagef("the passphrase must be one line of UTF-8 text, of up to %d bytes", vault.MaxValue)
	}
	hash, err := signing.HashPassphrase(words)
	if err != nil {
		return "", usageError{err}
	}
	return hash, nil
}
