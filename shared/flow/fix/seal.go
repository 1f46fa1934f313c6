package fix

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/safety/signing"
)

const (
	sealPurpose = "build"
	sealTrailer = "Saturday-Seal: "
)

// sealed lists what a seal vouches for: this approval of this finding led from this commit to exactly this tree.
func sealed(b *record.Build, parent, tree string) []string {
	text := sha256.Sum256([]byte(b.Finding.Text() + "\x00" + b.Finding.Fix))
	return []string{b.Repo, b.ID, approval(b), b.Finding.ID, hex.EncodeToString(text[:]), parent, tree}
}

func approval(b *record.Build) string {
	at := b.Approval.At.UTC().Format(time.RFC3339)
	if b.Approval.Unasked() {
		return "auto-ship at " + at
	}
	return fmt.Sprintf("yes by %s at %s", b.Approval.Via, at)
}

func sealedMessage(keys signing.Keys, b *record.Build, text description, parent, tree string) string {
	return text.subject + "\n\n" + text.commitBody + "\n" + sealTrailer + keys.Stamp(sealPurpose, sealed(b, parent, tree)...)
}

// verify takes the parent and the tree from the commit itself, so that no other commit can borrow a seal.
func verify(keys signing.Keys, b *record.Build, commit codehost.Commit) bool {
	message := strings.TrimSpace(commit.Message)
	stamp, found := strings.CutPrefix(message[strings.LastIndexByte(message, '\n')+1:], sealTrailer)
	return found && len(commit.Parents) == 1 && keys.Verify(stamp, sealPurpose, sealed(b, commit.Parents[0], commit.Tree)...) == nil
}
