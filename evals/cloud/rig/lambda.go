package rig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/saturday/saturday/evals/cloud/iam"
	"github.com/saturday/saturday/evals/cloud/states"
)

const startLimit = time.Minute

// instance is one execution environment: an emulator with a bootstrap under it. It takes one event at a time.
type instance struct {
	id, arn  string
	url, dir string
	emulator *exec.Cmd
	exited   chan struct{}
	busy     bool
}

// lambdas starts instances as they are needed, and keeps them warm.
type lambdas struct {
	mu                      sync.Mutex
	instances               []*instance
	running, peak, answered int
}

// Invoke calls a function by its logical id, or as ID:ALIAS, with the JSON form of an event.
func Invoke[Out, In any](s *Stack, function string, event In) (answer Out, failure *states.Error) {
	s.t.Helper()
	id, _, _ := strings.Cut(function, ":")
	payload, err := json.Marshal(event)
	must(s.t, err)
	raw, failure := s.invoke(s.Template.Functions[id].ARN+strings.TrimPrefix(function, id), payload)
	if failure == nil {
		must(s.t, json.Unmarshal(raw, &answer))
	}
	return answer, failure
}

// Kill ends the instances of a function that are at work, with no warning, as running out of memory does.
func (s *Stack) Kill(id string) {
	s.lambdas.mu.Lock()
	defer s.lambdas.mu.Unlock()
	for _, in := range s.lambdas.instances {
		if in.id == id && in.busy {
			s.check(in.killBootstrap())
		}
	}
}

// PeakConcurrency is the most invocations that were ever at work at once.
func (s *Stack) PeakConcurrency() int {
	s.lambdas.mu.Lock()
	defer s.lambdas.mu.Unlock()
	return s.lambdas.peak
}

func (s *Stack) answered() int {
	s.lambdas.mu.Lock()
	defer s.lambdas.mu.Unlock()
	return s.lambdas.answered
}

func (s *Stack) invoke(arn string, payload json.RawMessage) (json.RawMessage, *states.Error) {
	in, err := s.acquire(arn)
	if err != nil {
		s.check(err)
		return nil, &states.Error{Name: "Lambda.ResourceNotFoundException", Cause: err.Error()}
	}
	answer, failure, broken := in.call(payload)
	s.lambdas.mu.Lock()
	defer s.lambdas.mu.Unlock()
	s.lambdas.running--
	if in.busy = false; broken {
		in.stop()
		s.lambdas.instances = slices.DeleteFunc(s.lambdas.instances, func(other *instance) bool { return other == in })
	} else {
		s.lambdas.answered++
	}
	return answer, failure
}

func (s *Stack) acquire(arn string) (in *instance, err error) {
	l := &s.lambdas
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.instances, func(in *instance) bool { return in.arn == arn && !in.busy }); i >= 0 {
		in = l.instances[i]
	} else {
		for range 3 { // another process may take a port between its choice and its use
			if in, err = s.launch(arn); err == nil {
				break
			}
		}
		if err != nil {
			return nil, err
		}
		l.instances = append(l.instances, in)
	}
	in.busy = true
	l.running++
	l.peak = max(l.peak, l.running)
	return in, nil
}

func (s *Stack) launch(arn string) (*instance, error) {
	id := s.functionID(arn)
	if id == "" {
		return nil, fmt.Errorf("the template has no function or alias %s", arn)
	}
	dir, err := os.MkdirTemp(s.scratch, id)
	if err != nil {
		return nil, err
	}
	// The shell notes its own id and becomes the bootstrap, so that Kill can find it.
	bootstrap := filepath.Join(s.rig.binaries, id, "bootstrap")
	if err := os.WriteFile(filepath.Join(dir, "start"), fmt.Appendf(nil, "echo $$ > %q\nexec %q\n", filepath.Join(dir, "pid"), bootstrap), 0o600); err != nil {
		return nil, err
	}
	addresses, err := freeAddresses(2)
	if err != nil {
		return nil, err
	}
	in := &instance{id: id, arn: arn, dir: dir, url: "http://" + addresses[0] + "/2015-03-31/functions/", exited: make(chan struct{})}
	// Without both addresses the emulator would listen on every interface.
	in.emulator = exec.Command(s.rig.emulator, "--runtime-interface-emulator-address", addresses[0], "--runtime-api-address", addresses[1],
		"--log-level", "error", "/bin/sh", filepath.Join(dir, "start"))
	output := s.logs.writer()
	in.emulator.Dir, in.emulator.Env, in.emulator.Stdout, in.emulator.Stderr = dir, s.environment(in), output, output
	in.emulator.WaitDelay = time.Second
	if err := in.emulator.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = in.emulator.Wait() // it ends only when it is killed, or cannot listen
		close(in.exited)
	}()
	return in, in.await(addresses[0])
}

func (s *Stack) functionID(arn string) string {
	for id, f := range s.Template.Functions {
		if alias, qualified := strings.CutPrefix(arn, f.ARN+":"); arn == f.ARN || (qualified && slices.Contains(f.Aliases, alias)) {
			return id
		}
	}
	return ""
}

// environment is what Lambda provides, and the template's variables. The access key names the function's role.
func (s *Stack) environment(in *instance) []string {
	f := s.Template.Functions[in.id]
	_, qualified, _ := strings.Cut(in.arn, ":function:")
	env := []string{
		"AWS_LAMBDA_FUNCTION_NAME=" + qualified, // the emulator makes the invoked ARN from it
		"AWS_LAMBDA_FUNCTION_TIMEOUT=" + strconv.Itoa(f.Timeout),
		"AWS_LAMBDA_FUNCTION_MEMORY_SIZE=" + strconv.Itoa(f.MemoryMB),
		"AWS_REGION=" + iam.Region, "AWS_ACCESS_KEY_ID=" + in.id, "AWS_SECRET_ACCESS_KEY=testing",
		"AWS_ENDPOINT_URL=" + s.Endpoint, "AWS_EC2_METADATA_DISABLED=true",
		"HTTP_PROXY=" + s.Endpoint, "HTTPS_PROXY=" + s.Endpoint, // a request for anything but loopback fails the test
		"TMPDIR=" + in.dir,
	}
	for name, value := range f.Env {
		env = append(env, name+"="+value)
	}
	return env
}

func freeAddresses(count int) (addresses []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

func (in *instance) await(address string) error {
	for limit := time.After(startLimit); ; {
		if connection, err := net.Dial("tcp", address); err == nil {
			return connection.Close()
		}
		select {
		case <-in.exited:
			return errors.New("the emulator could not start")
		case <-limit:
			in.stop()
			return errors.New("the emulator did not listen in time")
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// call sends one event. The emulator answers 200 for a function's error and for a timeout too.
func (in *instance) call(payload json.RawMessage) (answer json.RawMessage, failure *states.Error, broken bool) {
	response, err := http.Post(in.url+"function/invocations", "application/json", bytes.NewReader(payload))
	if err == nil {
		defer response.Body.Close()
		answer, err = io.ReadAll(response.Body)
	}
	var fault struct{ ErrorType string }
	switch {
	case err != nil:
		return nil, &states.Error{Name: "Lambda.Unknown", Cause: err.Error()}, true
	case bytes.HasPrefix(answer, []byte("Task timed out")):
		return nil, &states.Error{Name: "Sandbox.Timedout", Cause: string(answer)}, true
	case json.Unmarshal(answer, &fault) == nil && fault.ErrorType != "":
		return nil, &states.Error{Name: fault.ErrorType, Cause: string(answer)}, response.StatusCode != http.StatusOK
	case response.StatusCode != http.StatusOK:
		return nil, &states.Error{Name: "Lambda.Unknown", Cause: response.Status + " " + string(answer)}, true
	}
	return answer, nil, false
}

func (in *instance) killBootstrap() error {
	text, err := os.ReadFile(filepath.Join(in.dir, "pid"))
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return err
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Kill()
}

// stop ends the emulator. A bootstrap exits when it loses the runtime API.
func (in *instance) stop() {
	_ = in.emulator.Process.Kill()
	<-in.exited
}
