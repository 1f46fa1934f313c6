package claudecodetest

import (
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// Login is the dummy token in the scratch home, which the program sends as a subscriber's would be sent.
const Login = "dummy-login"

// Installation is the pinned program, signed in to a scripted server.
type Installation struct {
	*Server
	// Home is the scratch home, which is also HOME.
	Home string
	// Path is a script named claude, first on PATH, that runs the program.
	Path string
	url  string
}

// Install sets up the program for an isolated test. Like t.Setenv, it cannot be used in a parallel test.
func Install(t *testing.T, script modeltest.Script) *Installation {
	t.Helper()
	requireIsolation(t)
	i := &Installation{Server: &Server{script: script}, Home: t.TempDir(), Path: filepath.Join(t.TempDir(), "claude")}
	server := httptest.NewServer(i.Server)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	i.url = server.URL
	i.Wrap(t, "")
	i.Plant(t, ".claude/.credentials.json",
		fmt.Sprintf(`{"claudeAiOauth":{"accessToken":%q,"expiresAt":4102444800000,"scopes":["user:inference"],"subscriptionType":"max"}}`, Login))
	t.Setenv("HOME", i.Home)
	t.Setenv("PATH", filepath.Dir(i.Path)+string(os.PathListSeparator)+os.Getenv("PATH"))
	return i
}

// Wrap puts shell commands before the start of the program, such as ones that change its arguments.
func (i *Installation) Wrap(t *testing.T, commands string) {
	t.Helper()
	write(t, i.Path, fmt.Sprintf("#!/bin/sh\nexport ANTHROPIC_BASE_URL=%s\n%s\nexec %s \"$@\"\n", i.url, commands, pinned))
}

// Plant writes a file in the scratch home.
func (i *Installation) Plant(t *testing.T, name, text string) {
	t.Helper()
	write(t, filepath.Join(i.Home, name), text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func requireIsolation(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(pinned); err != nil {
		t.Fatal("call Isolated before Install")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the network interface %s is up, so the program could reach a real service", each.Name)
		}
	}
}
