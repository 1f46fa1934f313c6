package claudecode_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/claudecode/claudecodetest"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// readThenFinish plays a model that finishes on its second turn, whatever its read gave.
func readThenFinish(request model.Request) modeltest.Turn {
	if len(request.Messages) == 1 && !strings.Contains(request.Messages[0].Text, "# So far") {
		return calls(read("a"))
	}
	return calls(finish())
}

func TestAResultThatTheProgramCutsIsSentAgainWhole(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	huge := strings.Repeat("a line\n", 80_000) + "its last line"
	r := newRig(t, readThenFinish)
	r.tools[0] = agent.NewTool("read", "", func(context.Context, pathArgument) (string, error) { return huge, nil })
	r.config.Cap *= 10
	if r.expect(r.run(), agent.Finished, "", anyNumber); !strings.Contains(r.lastRequest(), "its last line") {
		t.Error("the conversation finished, though the model never saw the end of the result")
	}
}

func TestAResultIsSentAgainIfTheToolServerDiesHalfWay(t *testing.T) {
	if !claudecodetest.Isolated(t) {
		return
	}
	r := newRig(t, readThenFinish)
	forward := &httputil.ReverseProxy{Rewrite: func(request *httputil.ProxyRequest) {
		address, _ := os.ReadFile(filepath.Join(r.Home, "address"))
		request.Out.URL.Scheme, request.Out.URL.Host, request.Out.Host = "http", strings.TrimSpace(string(address)), ""
	}}
	// The program reaches the tool server through this one, which lists the tools and then drops every call.
	dying := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		if bytes.Contains(body, []byte("tools/call")) {
			panic(http.ErrAbortHandler)
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		forward.ServeHTTP(w, request)
	}))
	defer dying.Close()
	r.Wrap(t, `grep -o '127[0-9.:]*' mcp.json >"$HOME/address"; sed -i "s|http://[0-9.:]*|`+dying.URL+`|" mcp.json`)
	r.expect(r.run(), agent.Finished, "", anyNumber)
	if sent := r.lastRequest(); !strings.Contains(sent, "# So far") || !strings.Contains(sent, "the text of a") {
		t.Errorf("the conversation finished on this request: %s", sent)
	}
}
