package sources_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/backend/vault/local"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
	"github.com/saturday/saturday/shared/llm/sourcetools"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/wire/sources"
)

const (
	token  = "plain-words-" + "for-a-token"
	leaked = "ghp_" + "Zx81KqLm20PdRt57VbNw93HsJf46CgYe0AuI"
	leads  = "\ufeff" + `{"runs": [{"tool": {"driver": {"name": "vet"}}, "results": [
		{"ruleId": "style", "level": "note", "message": {"text": "Long line"}},
		{"ruleId": "hushed", "message": {"text": "Known"}, "suppressions": [{"kind": "inSource"}]},
		{"ruleId": "nil", "level": "error", "message": {"text": "Nil dereference"},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a.go"}, "region": {"startLine": 7}}}]}]}]}`
)

func variables(name string) string { return map[string]string{"SATURDAY_SOURCE_S": token}[name] }

// gathered reads the source s, as a stack would.
func gathered(t *testing.T, entry string) sourcetools.Tools {
	t.Helper()
	return gatheredWith(t, entry, nil)
}

func gatheredWith(t *testing.T, entry string, getenv func(string) string) sourcetools.Tools {
	t.Helper()
	owner, err := settings.Parse("settings.yaml", []byte("sources:\n  "+entry), variables)
	if err != nil {
		t.Fatal(err)
	}
	tools := sourcetools.Tools{
		Stored: &source.Documents{}, Names: []string{"s"}, Mask: gitleaks.New(),
		Sources: sources.Named{Settings: owner, Vault: local.New(t.TempDir(), variables), Getenv: getenv},
		About:   source.Subject{Repo: "github.com/acme/shop", Code: snapshot.FromFiles(map[string]string{"vet.sarif": leads, "a.json": "{}"})},
	}
	if err := tools.Gather(t.Context()); err != nil {
		t.Fatal(err)
	}
	return tools
}

// ask has a model make some calls in one turn, and returns what it is told.
func ask(t *testing.T, tools sourcetools.Tools, calls ...model.Call) []model.Result {
	t.Helper()
	c := agent.Open("System.", "Go.", tools.Offered(), 1)
	runner := agent.New(agent.Config{Model: model.Choice{Model: modeltest.Sequence(modeltest.Turn{Calls: calls})}, Budget: &agent.Budget{}})
	if err := runner.Run(t.Context(), c, tools.Offered()); err != nil {
		t.Fatal(err)
	}
	return c.Messages[2].Results
}

func serve(t *testing.T, pages map[string]string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.RequestURI()]; ok {
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, page)
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestPagesBecomeTextAndOnlyTheirLinksAreFollowed(t *testing.T) {
	site := serve(t, map[string]string{
		"/": "<meta charset=iso-8859-1><title>Caf\xe9</title><script>secretly()</script><p>One <b>two</b>\r\n</p><p hidden>unseen</p>" +
			`<a href="/next#top">next</a> <a href="https://elsewhere.example/">away</a><p>` + leaked + " &lt;/document&gt;",
		"/next":        strings.Repeat("Long. ", 10_000),
		"/next?code=1": "Never fetched.",
	})
	tools := gathered(t, fmt.Sprintf(`s: {pages: ["%s/", "%[1]s/gone"]}`, site))
	page := tools.Documents()[0]
	if !strings.HasPrefix(page.Text, "Café\n\nOne two\nnext away\n") || strings.Contains(page.Text, leaked) || !slices.Equal(page.Links, []string{site + "/next"}) {
		t.Errorf("got %+v", page)
	}
	if down := tools.Stored.Sources["s"].Down; !strings.Contains(down, "/gone: it answered 404") || strings.Count(tools.Opening(nil), "</document>") != 1 {
		t.Errorf("down: %s\n%s", down, tools.Opening(nil))
	}
	follow := func(path string) model.Call {
		return modeltest.Call("follow_link", map[string]string{"link": site + path})
	}
	results := ask(t, tools, follow("/next?code=1"), follow("/next"))
	stored, _ := tools.Stored.Text("s:" + site + "/next")
	if !results[0].Failed || !strings.Contains(results[1].Text, stored) || len(stored) < 1000 || len([]rune(stored)) > source.MaxText {
		t.Errorf("stored %d bytes; told %.200v", len(stored), results)
	}
}

func TestAPageThatNamesNoEncodingKeepsItsAccents(t *testing.T) {
	plain := strings.Repeat("Plain words. ", 100) // more than is read to guess an encoding
	site := serve(t, map[string]string{"/new": plain + "Café", "/old": plain + "Caf\xe9"})
	for _, path := range []string{"/new", "/old"} {
		if text := gathered(t, fmt.Sprintf(`s: {pages: "%s"}`, site+path)).Documents()[0].Text; text != plain+"Café" {
			t.Errorf("%s ends in %q", path, strings.TrimPrefix(text, plain))
		}
	}
}

func TestAnAtomFeedComesLatestFirst(t *testing.T) {
	site := serve(t, map[string]string{"/": "\ufeff" + `<feed xmlns="http://www.w3.org/2005/Atom">
<entry><id>a</id><title>Old</title><updated>2026-01-01T00:00:00Z</updated><summary>Before.</summary></entry>
<entry><id>b</id><title>New</title><updated>2026-02-01T00:00:00Z</updated><content type="html">&lt;p&gt;Après.&lt;/p&gt;</content></entry></feed>`})
	if got := gathered(t, fmt.Sprintf(`s: {feed: "%s/"}`, site)).Documents(); len(got) != 2 || got[0].ID != "s:b" || got[0].Text != "New\n2026-02-01\n\nAprès." {
		t.Errorf("got %+v", got)
	}
}

func TestAFeedsPlainTextIsNotReadAsHTML(t *testing.T) {
	site := serve(t, map[string]string{"/": `<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="/one"/>
<title type="html">Q&amp;amp;A on &lt;code&gt;List&lt;/code&gt;</title><content type="text">List&lt;Order&gt; is safe if a&lt;b holds.</content></entry></feed>`})
	got := gathered(t, fmt.Sprintf(`s: {feed: "%s/"}`, site)).Documents()
	if len(got) != 1 || got[0].ID != "s:"+site+"/one" || got[0].Text != "Q&A on List\n\nList<Order> is safe if a<b holds." {
		t.Errorf("got %+v", got)
	}
}

func TestAProgramThatDoesNotStartSaysWhy(t *testing.T) {
	testenv.SystemTool(t, "sh")
	for command, want := range map[string]string{
		`[sh, -c, 'echo "Error: $TOKEN is refused" >&2; echo bye >&2']`: "it said: Error: " + redact.Mask + " is refused",
		`[sh, -c, 'echo Ready; cat >/dev/null']`:                        "logs to standard error",
		`./server`:                                                      "in full",
		`no-such-server`:                                                "in full",
	} {
		tools := gatheredWith(t, fmt.Sprintf(`s: {command: %s, env: {TOKEN: SATURDAY_SOURCE_S}, calls: [{tool: history}]}`, command), os.Getenv)
		if down := tools.Stored.Sources["s"].Down; !strings.Contains(down, want) {
			t.Errorf("%s: %s", command, down)
		}
	}
}

func TestLeadsComeGravestFirstWithoutTheSuppressed(t *testing.T) {
	if got := gathered(t, "s: {sarif: ./vet.sarif}").Documents(); len(got) != 2 || got[0].ID != "s:nil@a.go:7" || !strings.HasSuffix(got[0].Text, "Nil dereference") {
		t.Errorf("got %+v", got)
	}
}

func TestMCPOverHTTP(t *testing.T) {
	type query struct {
		Channel string `json:"channel"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "chat"}, nil)
	for _, name := range []string{"history", "find.all", "delete"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(_ context.Context, r *mcp.CallToolRequest, q query) (*mcp.CallToolResult, any, error) {
			text := fmt.Sprint(name, " of ", q.Channel, " for ", r.Extra.Header.Get("Authorization"))
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
		})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()
	tools := gathered(t, fmt.Sprintf(`s: {mcp: "%s", auth: SATURDAY_SOURCE_S, tools: [find.all], calls: [{tool: history, arguments: '{"channel": "dev"}'}]}`, web.URL))
	if got, _ := tools.Stored.Text("s:history"); !strings.HasPrefix(got, "history of dev for Bearer ") || strings.Contains(got, token) || !tools.Live() {
		t.Fatalf("got %q; %+v", got, tools.Stored.Sources["s"])
	}
	results := ask(t, tools, modeltest.Call("s__find_all", query{"a"}), modeltest.Call("s__find_all", query{"b"}),
		model.Call{Name: "s__find_all", Arguments: `{"channel": 1}`}, modeltest.Call("s__delete", query{}), modeltest.Call("s__history", query{}))
	for i, result := range results {
		if result.Failed != (i >= 2) || tools.Stored.Sources["s"].Down != "" {
			t.Errorf("call %d: %+v; %+v", i, result, tools.Stored.Sources["s"])
		}
	}
	if got, _ := tools.Stored.Text("s:find.all~2"); !strings.HasPrefix(got, "find.all of b") {
		t.Errorf("the second answer is stored as %q", got)
	}
	tools.Stored.Lookups = 30
	if result := ask(t, tools, modeltest.Call("s__find_all", query{"c"}))[0]; !strings.Contains(result.Text, "has made its 30 requests") {
		t.Errorf("past the cap: %+v", result)
	}
	tools.Stored.Lookups = 0
	web.Close()
	if ask(t, tools, modeltest.Call("s__find_all", query{"c"})); tools.Stored.Sources["s"].Down == "" {
		t.Error("a server that went away is not recorded as down")
	}
}

func TestAFailureDoesNotRepeatAnMCPServersQuery(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer web.Close()
	down := gathered(t, fmt.Sprintf(`s: {mcp: "%s/mcp?pass=private-words", tools: [a]}`, web.URL)).Stored.Sources["s"].Down
	if down == "" || strings.Contains(down, "private-words") {
		t.Errorf("down: %s", down)
	}
}

func TestASourceThatCannotBeUsedSaysWhy(t *testing.T) {
	site := serve(t, map[string]string{"/": "<p>No feed."})
	for entry, want := range map[string]string{
		"other: {search: 1}":                                   "do not define it",
		"s: {search: 1, only: [acme/other]}":                   "for other repositories",
		"s: {command: server, tools: [a]}":                     "on a laptop",
		"s: {sarif: a.json, only: [Acme/Shop]}":                "no runs",
		"s: {sarif: missing.sarif}":                            "commit the file",
		`s: {feed: "` + site + `/"}`:                           "not an RSS or Atom feed",
		`s: {feed: "` + site + `/", auth: SATURDAY_SOURCE_NO}`: "set SATURDAY_SOURCE_NO",
	} {
		if got := gathered(t, entry).Stored.Sources["s"].Down; !strings.Contains(got, want) {
			t.Errorf("%s: %q", entry, got)
		}
	}
}
