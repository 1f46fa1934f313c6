package outbox

import (
	"os"
	"testing"

	"github.com/wneessen/go-mail"

	"github.com/saturday/saturday/shared/backend/mail/mailtest"
	"github.com/saturday/saturday/shared/testenv"
)

func TestConforms(t *testing.T) {
	dir := t.TempDir()
	mailtest.Conform(t, New(dir), func() int {
		files, _ := os.ReadDir(dir)
		return len(files)
	})
}

func TestTheFileReadsBackWithBothBodies(t *testing.T) {
	want := mailtest.Sample()
	path, err := New(t.TempDir()).Send(t.Context(), "key", want)
	testenv.Want(t, err, nil)
	email, err := mail.EMLToMsgFromFile(path)
	testenv.Want(t, err, nil)
	var bodies string
	for _, part := range email.GetParts() {
		body, _ := part.GetContent()
		bodies += string(body)
	}
	if bodies != want.Text+want.HTML {
		t.Errorf("bodies: %q", bodies)
	}
}
