package modeltest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

const (
	plain  = `{"type":"text","text":"hi"}`
	marked = `{"type":"text","text":"hi","cache_control":{"type":"ephemeral"}}`
)

func agreeable() *modeltest.Handler {
	return &modeltest.Handler{Script: func(model.Request) modeltest.Turn { return modeltest.Turn{Text: "Yes."} }}
}

func post(handler http.Handler, fields, messages string) *httptest.ResponseRecorder {
	body := `{"model":"m","max_tokens":9,"stream":true,` + fields + `"messages":[` + messages + `]}`
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/v1/messages", strings.NewReader(body)))
	return response
}

func user(blocks string) string { return `{"role":"user","content":[` + blocks + `]}` }

func TestWhatAnthropicRefusesIsRefused(t *testing.T) {
	for _, c := range []struct{ fields, messages, want string }{
		{`"temperature":0,`, user(plain), "sampling"},
		{`"thinking":{"type":"disabled"},`, user(plain), "thinking"},
		{`"tool_choice":{"type":"any"},`, user(plain), "forced"},
		{"", user(plain) + `,{"role":"assistant","content":[` + plain + `]}`, "prefilled"},
		{"", user(strings.Repeat(marked+",", 4) + marked), "cache_control"},
		{"", user(plain + `,{"type":"tool_result","content":[` + plain + `]}`), "before any other text"},
		{"", user(""), "empty"},
	} {
		if got := post(agreeable(), c.fields, c.messages); got.Code != http.StatusBadRequest || !strings.Contains(got.Body.String(), c.want) {
			t.Errorf("want %q, got %d %s", c.want, got.Code, got.Body)
		}
	}
}

func TestTheCacheHasAMinimumAndALookBack(t *testing.T) {
	for _, c := range []struct{ tokens, blocksAfter, read int }{{4096, 19, 4096}, {4096, 20, 0}, {4095, 1, 0}} {
		handler := agreeable()
		start := fmt.Sprintf(`{"type":"text","text":%q`, strings.Repeat("word", c.tokens))
		post(handler, "", user(start+`,"cache_control":{"type":"ephemeral"}}`))
		post(handler, "", user(start+"},"+strings.Repeat(plain+",", c.blocksAfter-1)+marked))
		if got := handler.Exchanges()[1].Usage; got.CacheRead != c.read || got.Prompt() != c.tokens+c.blocksAfter {
			t.Errorf("%+v: usage = %+v", c, got)
		}
	}
}
