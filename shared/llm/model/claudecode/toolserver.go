package claudecode

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/saturday/saturday/shared/llm/model"
)

const (
	loopback   = "127.0.0.1"
	serverName = "saturday"
	// toolPrefix is what the program puts before the name of each tool.
	toolPrefix = "mcp__" + serverName + "__"
	// maxResultChars is the highest limit that the program allows. It shows only the start of a longer result.
	maxResultChars = 500_000
)

// toolServer offers one conversation's tools over MCP. It runs none: a call waits until deliver brings its result.
type toolServer struct {
	http   *http.Server
	url    string
	token  string
	closed chan struct{}

	mu      sync.Mutex
	results map[string]chan model.Result // by the id of the call
}

func serveTools(ctx context.Context, tools []model.Tool) (*toolServer, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback+":0")
	if err != nil {
		return nil, err
	}
	s := &toolServer{url: "http://" + listener.Addr().String(), token: rand.Text(), closed: make(chan struct{}), results: map[string]chan model.Result{}}
	server := mcp.NewServer(&mcp.Implementation{Name: serverName, Version: "1"}, nil)
	for _, tool := range tools {
		server.AddTool(&mcp.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Meta: mcp.Meta{"anthropic/maxResultSizeChars": maxResultChars},
		}, s.call)
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	s.http = &http.Server{Handler: s.authorised(handler), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // a failure shows as tools or results that do not arrive
	return s, nil
}

func (s *toolServer) authorised(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+s.token)) != 1 {
			http.Error(w, "wrong token", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// config is the program's MCP configuration, which names only this server.
func (s *toolServer) config() string {
	return fmt.Sprintf(`{"mcpServers":{%q:{"type":"http","url":%q,"headers":{"Authorization":"Bearer %s"}}}}`, serverName, s.url, s.token)
}

func (s *toolServer) call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	id, ok := request.Params.Meta["claudecode/toolUseId"].(string)
	if !ok {
		return nil, errors.New("the call does not name its tool_use block")
	}
	select {
	case result := <-s.resultOf(id):
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Text}}, IsError: result.Failed}, nil
	case <-s.closed:
		return nil, http.ErrServerClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// deliver answers a call, whether or not the program has made it yet.
func (s *toolServer) deliver(result model.Result) {
	select {
	case s.resultOf(result.CallID) <- result:
	default: // two calls had one id, and the check of the results will notice
	}
}

func (s *toolServer) resultOf(id string) chan model.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.results[id] == nil {
		s.results[id] = make(chan model.Result, 1)
	}
	return s.results[id]
}

func (s *toolServer) Close() error {
	close(s.closed)
	return s.http.Close()
}
