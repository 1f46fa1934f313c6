package claudecodetest

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

// Prefix is what the program puts before the names of Saturday's tools.
const Prefix = "mcp__saturday__"

// Server plays a script to the program. The script sees and calls Saturday's tools by their short names, and any
// other tool by its own. A turn's RetryAfter means that the plan's usage limit is reached, and resets after that long:
// with a Status the request is refused, and without one it is answered as paid overage.
type Server struct {
	script modeltest.Script

	mu       sync.Mutex
	captured []Capture
}

// Capture is a request for a reply, exactly as the program sent it.
type Capture struct {
	Header http.Header
	Body   string
}

// Captured returns the requests so far.
func (s *Server) Captured() []Capture {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.captured)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	s.mu.Lock()
	s.captured = append(s.captured, Capture{Header: r.Header.Clone(), Body: string(body)})
	s.mu.Unlock()
	r.Body = io.NopCloser(strings.NewReader(plain(string(body))))
	handler := modeltest.Handler{Script: func(request model.Request) modeltest.Turn { return s.play(request, w.Header()) }}
	handler.ServeHTTP(w, r)
}

func (s *Server) play(request model.Request, header http.Header) modeltest.Turn {
	var ours []string
	for i, tool := range request.Tools {
		if name, ok := strings.CutPrefix(tool.Name, Prefix); ok {
			request.Tools[i].Name, ours = name, append(ours, name)
		}
	}
	for _, message := range request.Messages {
		for i, call := range message.Calls {
			message.Calls[i].Name = strings.TrimPrefix(call.Name, Prefix)
		}
	}
	turn := s.script(request)
	turn.Calls = slices.Clone(turn.Calls)
	for i, call := range turn.Calls {
		if slices.Contains(ours, call.Name) {
			turn.Calls[i].Name = Prefix + call.Name
		}
	}
	if turn.RetryAfter > 0 {
		const limit = "Anthropic-Ratelimit-Unified-"
		header.Set(limit+"Status", "rejected")
		header.Set(limit+"Representative-Claim", "five_hour")
		header.Set(limit+"Reset", strconv.FormatInt(time.Now().Add(turn.RetryAfter).Unix(), 10))
		if turn.RetryAfter = 0; turn.Status == 0 {
			header.Set(limit+"Overage-Status", "allowed")
		}
	}
	return turn
}

// plain rewrites a request in the one form that modeltest reads, where the API allows several: all content is a list
// of blocks, and the program's own notes between turns are left out.
func plain(body string) string {
	var messages []string
	for _, message := range gjson.Get(body, `messages.#(role!="system")#`).Array() {
		text := asBlocks(message.Raw, "content")
		for i := range gjson.Get(text, "content").Array() {
			text = asBlocks(text, fmt.Sprintf("content.%d.content", i))
		}
		messages = append(messages, text)
	}
	body, _ = sjson.SetRaw(body, "messages", "["+strings.Join(messages, ",")+"]") // it fails only on a bad path
	return body
}

func asBlocks(object, path string) string {
	if content := gjson.Get(object, path); content.Type == gjson.String {
		object, _ = sjson.SetRaw(object, path, `[{"type":"text","text":`+content.Raw+`}]`)
	}
	return object
}
