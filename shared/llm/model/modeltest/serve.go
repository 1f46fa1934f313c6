package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
)

// Server is a Handler on loopback. Its URL is the base URL of any provider.
type Server struct {
	*Handler
	URL string
}

// Serve starts a server that lasts as long as the test.
func Serve(t testing.TB, script Script) *Server {
	handler := &Handler{Script: script}
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections() // ends stalled streams
		server.Close()
	})
	return &Server{Handler: handler, URL: server.URL}
}

// Handler plays a script over HTTP. The end of the path picks the wire format, and what that vendor refuses gets a 400.
type Handler struct {
	Script Script
	// Now is the clock of the simulated Anthropic prompt cache. Nil means real time.
	Now func() time.Time
	// Key, if set, is the only one to which the models are listed.
	Key string
	// Workspace, if set, is the one that each request must name, as for an Anthropic key that has several.
	Workspace string
	// Dialect is the server whose chat completions are imitated.
	Dialect Dialect
	// ContextSize, if set, is the most tokens in a prompt.
	ContextSize int

	mu    sync.Mutex
	log   []Exchange
	cache promptCache
}

// Exchange is a request that reached the script.
type Exchange struct {
	Request model.Request
	Header  http.Header
	Usage   model.Usage // what the vendor would bill; zero for a turn with a Status
}

// Exchanges returns the exchanges so far, in the order they arrived.
func (h *Handler) Exchanges() []Exchange {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.log)
}

// Requests returns the request of each exchange.
func (h *Handler) Requests() (requests []model.Request) {
	for _, exchange := range h.Exchanges() {
		requests = append(requests, exchange.Request)
	}
	return requests
}

// wireRequest is a request body in one vendor's format, which knows how that vendor answers.
type wireRequest interface {
	decode() (model.Request, error)
	fault(Turn) string
	// stream returns the events that carry the content, and those that say it is whole.
	stream(Turn, model.Usage) (content, ending []string)
}

func (h *Handler) formatOf(r *http.Request) wireRequest {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/v1/messages"):
		return &messagesRequest{bedrock: strings.HasPrefix(r.Header.Get("Authorization"), "AWS4-HMAC-SHA256 ")}
	case strings.HasSuffix(path, "/responses"):
		return &responsesRequest{}
	case strings.HasSuffix(path, "/chat/completions"):
		return &chatRequest{dialect: h.Dialect}
	}
	return nil
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/models") {
		h.list(w, r)
		return
	}
	wire := h.formatOf(r)
	if wire == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	request, err := read(r.Body, wire)
	if err = cmp.Or(err, h.admit(r.Header, request)); err != nil {
		fail(w, wire, Turn{Status: http.StatusBadRequest, Text: err.Error()})
		return
	}
	arrived := h.now()
	at := h.record(Exchange{Request: request, Header: r.Header.Clone()})
	turn := h.Script.play(request)
	if turn.Status != 0 {
		fail(w, wire, turn)
		return
	}
	content, ending := wire.stream(turn, h.bill(at, arrived, wire, turn))
	w.Header().Set("Content-Type", "text/event-stream")
	send(w, content)
	switch {
	case turn.Stall:
		<-r.Context().Done()
	case !turn.Break:
		send(w, ending)
	}
}

func (h *Handler) admit(header http.Header, request model.Request) error {
	if h.Workspace != "" && header.Get("Anthropic-Workspace-Id") != h.Workspace {
		return errors.New("anthropic-workspace-id is required with this key")
	}
	if prompt := promptTokens(request); h.ContextSize > 0 && prompt > h.ContextSize {
		return h.Dialect.overflow(h.ContextSize, prompt)
	}
	return nil
}

func (h *Handler) list(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if h.Key != "" && r.Header.Get("Authorization") != "Bearer "+h.Key {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprint(w, `{"error": {"type": "authentication_error", "message": "invalid key"}}`)
		return
	}
	fmt.Fprint(w, `{"data": [{"id": "script"}]}`)
}

func read(body io.Reader, wire wireRequest) (model.Request, error) {
	data, err := io.ReadAll(body)
	if err != nil {
		return model.Request{}, err
	}
	if err := json.Unmarshal(data, wire); err != nil {
		return model.Request{}, err
	}
	request, err := wire.decode()
	if err != nil {
		return model.Request{}, err
	}
	return request, checkConversation(request)
}

func (h *Handler) record(exchange Exchange) (at int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.log = append(h.log, exchange)
	return len(h.log) - 1
}

func (h *Handler) now() time.Time {
	if h.Now == nil {
		return time.Now()
	}
	return h.Now()
}

func (h *Handler) bill(at int, arrived time.Time, wire wireRequest, turn Turn) model.Usage {
	h.mu.Lock()
	defer h.mu.Unlock()
	usage := model.Usage{Input: promptTokens(h.log[at].Request)}
	if h.ContextSize > 0 { // Ollama counts what it kept
		usage.Input = min(usage.Input, h.ContextSize)
	}
	if messages, ok := wire.(*messagesRequest); ok {
		usage = h.cache.use(messages.prompt, arrived)
	}
	usage.Output, usage.Searches = turn.outputTokens(), min(1, len(turn.Citations))
	if turn.Usage != nil {
		usage = *turn.Usage
	}
	h.log[at].Usage = usage
	return usage
}

func fail(w http.ResponseWriter, wire wireRequest, turn Turn) {
	if turn.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.FormatFloat(turn.RetryAfter.Seconds(), 'f', -1, 64))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(turn.Status)
	fmt.Fprint(w, wire.fault(turn))
}

func send(w http.ResponseWriter, events []string) {
	for _, event := range events {
		fmt.Fprint(w, event, "\n\n")
	}
	_ = http.NewResponseController(w).Flush() // a client that has left needs nothing more
}

// halves splits a text, so that clients must join fragments as they do with a real stream.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// fragments are the pieces of a call's arguments. A turn that is cut off loses the very last.
func (t Turn) fragments(call int) []string {
	pieces := halves(t.Calls[call].Arguments)
	if t.Stop == model.CutOff && call == len(t.Calls)-1 {
		return pieces[:1]
	}
	return pieces
}

// event is a server-sent event whose JSON repeats its name, followed by more fields.
func event(name, fields string) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%q%s}", name, name, fields)
}
