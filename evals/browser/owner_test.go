package browser

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/wire"
)

// owner runs the commands in one home.
type owner struct {
	t    *testing.T
	home string
	// url is SATURDAY_URL.
	url string
}

func (o owner) process(in string, out, errs io.Writer) cli.Process {
	env := map[string]string{"SATURDAY_HOME": o.home, "SATURDAY_URL": o.url}
	return cli.Process{
		System: wire.System{Getenv: func(name string) string { return env[name] }, Now: time.Now, HTTP: &http.Client{}},
		In:     strings.NewReader(in), Out: out, Err: errs,
	}
}

// run returns what a command that must succeed prints with --json.
func run[T any](o owner, in string, args ...string) (result T) {
	o.t.Helper()
	var out, errs bytes.Buffer
	if code := cli.Run(o.t.Context(), append(args, "--json"), o.process(in, &out, &errs)); code != 0 {
		o.t.Fatalf("saturday %v exited with %d: %s", args, code, &errs)
	}
	must(o.t, json.Unmarshal(out.Bytes(), &result))
	return result
}

// serving starts saturday serve on a free port, and returns an owner whose links point there.
// The server itself is told that its address is base.
func serving(t *testing.T, base string) owner {
	t.Helper()
	o := owner{t: t, home: t.TempDir(), url: base}
	ctx, stop := context.WithCancel(context.Background())
	printed, out := io.Pipe()
	process, exited := o.process("", out, t.Output()), make(chan int)
	go func() {
		code := cli.Run(ctx, []string{"serve", "--addr", "127.0.0.1:0", "--json"}, process)
		out.Close()
		exited <- code
	}()
	t.Cleanup(func() {
		if stop(); <-exited != 0 {
			t.Error("serve did not stop cleanly")
		}
	})
	var started struct{ Addr string }
	must(t, json.NewDecoder(printed).Decode(&started))
	o.url = "http://" + started.Addr
	return o
}

// takeMail removes the one email in the outbox, and shows its HTML on another site, as webmail would.
func (o owner) takeMail() (address string) {
	o.t.Helper()
	files, _ := filepath.Glob(filepath.Join(o.home, "outbox", "*.eml"))
	if len(files) != 1 {
		o.t.Fatalf("the outbox holds %v, want one email", files)
	}
	data, err := os.ReadFile(files[0])
	must(o.t, err)
	must(o.t, os.Remove(files[0]))
	body := htmlPart(o.t, data)
	webmail := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(body) }))
	o.t.Cleanup(webmail.Close)
	return strings.Replace(webmail.URL, "127.0.0.1", "localhost", 1)
}

func htmlPart(t *testing.T, eml []byte) []byte {
	t.Helper()
	message, err := mail.ReadMessage(bytes.NewReader(eml))
	must(t, err)
	_, params, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	must(t, err)
	for parts := multipart.NewReader(message.Body, params["boundary"]); ; {
		part, err := parts.NextPart()
		must(t, err)
		if strings.HasPrefix(part.Header.Get("Content-Type"), "text/html") {
			body, err := io.ReadAll(part)
			must(t, err)
			return body
		}
	}
}
