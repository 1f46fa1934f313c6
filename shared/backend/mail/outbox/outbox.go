// Package outbox is the mail.Sender that needs no account: each email is an .eml file in a folder.
package outbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	netmail "net/mail"
	"os"
	"path/filepath"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/safety/privatefile"
)

// Outbox writes emails into a folder.
type Outbox struct{ dir string }

// New returns the outbox at dir, which the first Send creates.
func New(dir string) *Outbox { return &Outbox{dir: dir} }

// Send implements mail.Sender. The id is the path of the file.
func (o *Outbox) Send(ctx context.Context, key string, message mail.Message) (string, error) {
	if err := mail.Check(key, message); err != nil {
		return "", err
	}
	if err := ctx.Err(); err != nil {
		return "", &mail.Error{Message: err.Error()}
	}
	id := messageID(key, message)
	data, err := render(id, message)
	if err != nil {
		return "", &mail.Error{Message: "compose the email: " + err.Error(), Final: true}
	}
	name := fileName(key)
	path := filepath.Join(o.dir, name)
	switch err := privatefile.Create(o.dir, name, data); {
	case errors.Is(err, fs.ErrExist):
		if err := checkSame(path, id); err != nil {
			return "", err
		}
	case err != nil:
		return "", &mail.Error{Message: fmt.Sprintf("write the email into %s: %v", o.dir, err)}
	}
	return path, nil
}

// fileName keeps enough of the key to recognise, and a hash so that no two keys share a file.
func fileName(key string) string {
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	hash := sha256.Sum256([]byte(key))
	return strings.TrimPrefix(fmt.Sprintf("%.60s-%x.eml", strings.Join(words, "-"), hash[:8]), "-")
}

// messageID follows from the content, which is how a repeat is told from a different email.
func messageID(key string, m mail.Message) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q", key, m.From, m.To, m.Subject, m.HTML, m.Text))
	return fmt.Sprintf("%x@saturday.invalid", hash[:16])
}

func checkSame(path, id string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return &mail.Error{Message: "read the earlier email: " + err.Error(), Unknown: true}
	}
	earlier, err := netmail.ReadMessage(bytes.NewReader(data))
	if err != nil || earlier.Header.Get("Message-ID") != "<"+id+">" {
		return &mail.Error{Message: "a different email was already written as " + path, Final: true, Unknown: true}
	}
	return nil
}

func render(id string, m mail.Message) ([]byte, error) {
	email := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(email.From(m.From), email.To(m.To...)); err != nil {
		return nil, err
	}
	email.Subject(m.Subject)
	email.SetMessageIDWithValue(id)
	if !m.Date.IsZero() {
		email.SetDateWithValue(m.Date)
	}
	// Clients show the last alternative that they understand.
	if m.Text != "" {
		email.AddAlternativeString(gomail.TypeTextPlain, m.Text)
	}
	if m.HTML != "" {
		email.AddAlternativeString(gomail.TypeTextHTML, m.HTML)
	}
	var data bytes.Buffer
	_, err := email.WriteTo(&data)
	return data.Bytes(), err
}
