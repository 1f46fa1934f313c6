// Realmodel scouts the sample repository with a small open model under llama.cpp. Such a model is a poor researcher.
// The check is that the run still ends cleanly, and that nothing it invents is kept.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/saturday/saturday/evals/sample"
	"github.com/saturday/saturday/shared/app/cli"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/wire"
)

const topic = "security"

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: realmodel MODEL.gguf [llama-server's own flags]")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1], os.Args[2:])
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, gguf string, flags []string) error {
	// The last run stays in bin, because its transcript is worth reading.
	scratch, err := filepath.Abs("bin/real-model")
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(scratch), os.MkdirAll(scratch, 0o700)); err != nil {
		return err
	}
	repo := filepath.Join(scratch, "pantry")
	if err := sample.Create(ctx, repo); err != nil {
		return err
	}
	url, stop, err := serve(ctx, gguf, flags)
	if err != nil {
		return err
	}
	defer stop()
	env := map[string]string{
		"SATURDAY_HOME": filepath.Join(scratch, "home"), "SATURDAY_MODEL": "compatible/" + filepath.Base(gguf), "SATURDAY_MODEL_URL": url + "/v1",
	}
	var out bytes.Buffer
	cli.Run(ctx, []string{"scout", repo, "--topic", topic, "--json"}, cli.Process{
		System: wire.System{Getenv: func(name string) string { return env[name] }, Now: time.Now, HTTP: &http.Client{}},
		Out:    &out, Err: os.Stderr,
	})
	var told briefing.Briefing
	if err := json.Unmarshal(out.Bytes(), &told); err != nil {
		return errors.New("the run did not end with a briefing")
	}
	fmt.Print(told.Markdown())
	return inspect(repo, told)
}

// inspect holds each kept quote against the checkout, without Saturday's own checker.
func inspect(repo string, told briefing.Briefing) error {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for _, f := range told.Calls() {
		for _, e := range f.Evidence {
			if text, _ := os.ReadFile(filepath.Join(repo, e.Path)); !strings.Contains(squeeze(string(text)), squeeze(e.Quote)) {
				return fmt.Errorf("%q was kept, but its quote is not in %s", f.Title, e.Path)
			}
		}
	}
	made, kept := 0, 0
	for _, f := range told.Findings {
		if f.Topic == topic { // drift's findings need no model
			made++
		}
	}
	for _, f := range told.Calls() {
		if f.Topic == topic {
			kept++
		}
	}
	fmt.Printf("\nThe run ended as %s. The model's claims: %d made, %d kept. Every kept quote is in its file.\n", told.Status, made, kept)
	return nil
}

// serve starts llama-server on loopback and waits for it to load the model.
func serve(ctx context.Context, gguf string, flags []string) (url string, stop func(), err error) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	host, port, _ := net.SplitHostPort(free.Addr().String())
	_ = free.Close()
	ctx, kill := context.WithCancel(ctx)
	server := exec.CommandContext(ctx, "llama-server", append([]string{"--model", gguf, "--host", host, "--port", port, "--jinja", "--offline"}, flags...)...)
	var said bytes.Buffer
	server.Stderr = &said
	ended := make(chan error, 1)
	go func() { ended <- server.Run() }()
	url = "http://" + net.JoinHostPort(host, port)
	for !healthy(url) {
		select {
		case err := <-ended:
			kill()
			return "", nil, fmt.Errorf("llama-server, from llama.cpp, did not start: %w\n%s", err, &said)
		case <-time.After(250 * time.Millisecond):
		}
	}
	return url, func() { kill(); <-ended }, nil
}

func healthy(url string) bool {
	response, err := http.Get(url + "/health")
	if err != nil {
		return false
	}
	_ = response.Body.Close()
	return response.StatusCode == http.StatusOK
}
