// Package moto runs moto, a stand-in for DynamoDB, S3, SSM and Step Functions, for one test.
package moto

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/saturday/saturday/shared/testenv"
)

const startLimit = 3 * time.Minute

// Start runs an empty moto on loopback until the test ends. It takes seconds, so share one among
// subtests. Each of env is a NAME=value for moto itself, such as MOTO_PORT, where it calls Lambda.
func Start(t testing.TB, env ...string) (endpoint string, cfg aws.Config) {
	t.Helper()
	program := testenv.Tool(t, "moto_server")
	front := httptest.NewUnstartedServer(nil)
	t.Cleanup(front.Close)
	endpoint = "http://" + front.Listener.Addr().String()

	server := exec.Command(program, "--host", "127.0.0.1", "--port", "0")
	server.Env = append([]string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + t.TempDir(),
		"AWS_ACCESS_KEY_ID=" + testenv.AWSKey,
		"AWS_SECRET_ACCESS_KEY=" + testenv.AWSKey,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=" + endpoint,
		"MOTO_PORT=" + endpoint[strings.LastIndex(endpoint, ":")+1:],
	}, env...)
	front.Config.Handler = refusingBraces(serialised(httputil.NewSingleHostReverseProxy(launch(t, server))))
	front.Start()

	return endpoint, Config(endpoint)
}

// Config points AWS clients at a loopback endpoint, with made-up credentials and nothing from the environment.
func Config(endpoint string) aws.Config {
	return aws.Config{
		Region:       testenv.AWSRegion,
		BaseEndpoint: &endpoint,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: testenv.AWSKey, SecretAccessKey: testenv.AWSKey}, nil
		}),
	}
}

// launch starts the server and returns the address that it announces.
func launch(t testing.TB, server *exec.Cmd) *url.URL {
	t.Helper()
	log, err := server.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop := func() { _ = server.Process.Kill() }
	t.Cleanup(func() {
		stop()
		_ = server.Wait()
	})
	defer time.AfterFunc(startLimit, stop).Stop()

	var said strings.Builder
	for lines := bufio.NewScanner(log); lines.Scan(); {
		_, announced, found := strings.Cut(lines.Text(), "Running on ")
		if address, err := url.Parse(announced); found && err == nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			return address
		}
		said.WriteString(lines.Text() + "\n")
	}
	t.Fatalf("moto did not start:\n%s", said.String())
	return nil
}

// serialised makes the conditional writes of DynamoDB and SSM atomic, as they are on AWS and are not in moto.
func serialised(next http.Handler) http.Handler {
	var turn sync.Mutex
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if target := r.Header.Get("X-Amz-Target"); strings.HasPrefix(target, "DynamoDB_") || strings.HasPrefix(target, "AmazonSSM.") {
			turn.Lock()
			defer turn.Unlock()
		}
		next.ServeHTTP(w, r)
	})
}

// refusingBraces refuses a parameter with {{…}} in its value, as SSM does and moto does not.
func refusingBraces(next http.Handler) http.Handler {
	braces := regexp.MustCompile(`(?s)\{\{.*\}\}`)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Amz-Target") == "AmazonSSM.PutParameter" {
			body, _ := io.ReadAll(r.Body) // moto refuses a body that was cut short
			r.Body = io.NopCloser(bytes.NewReader(body))
			var put struct{ Value string }
			if json.Unmarshal(body, &put) == nil && braces.MatchString(put.Value) {
				http.Error(w, `{"__type": "ValidationException", "message": "Parameter value can't nest another parameter."}`, http.StatusBadRequest)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}
