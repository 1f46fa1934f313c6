package rig

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/aws/aws-lambda-go/events"
)

// API is the stack's HTTP API: each route in the template, answered by its function.
func (s *Stack) API() http.Handler {
	mux := http.NewServeMux()
	for _, f := range s.Template.Functions {
		for _, event := range f.Events {
			if route := event.Properties; event.Type == "HttpApi" {
				pattern := strings.TrimPrefix(route.Method+" "+strings.Replace(route.Path, "+}", "...}", 1), "ANY ")
				mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serveRoute(w, r, f.ARN) })
			}
		}
	}
	return mux
}

func (s *Stack) serveRoute(w http.ResponseWriter, r *http.Request, function string) {
	payload, err := json.Marshal(eventOf(r))
	s.check(err)
	raw, failure := s.invoke(function, payload)
	var answer events.APIGatewayV2HTTPResponse
	if failure != nil || json.Unmarshal(raw, &answer) != nil {
		http.Error(w, `{"message":"Internal Server Error"}`, http.StatusInternalServerError)
		return
	}
	for name, value := range answer.Headers { // payload 2.0 has no multiValueHeaders
		w.Header().Set(name, value)
	}
	w.Header()["Set-Cookie"] = answer.Cookies
	body := []byte(answer.Body)
	if answer.IsBase64Encoded {
		body, err = base64.StdEncoding.DecodeString(answer.Body)
		s.check(err)
	}
	w.WriteHeader(answer.StatusCode)
	_, _ = w.Write(body)
}

// eventOf is payload 2.0: lower-case headers, cookies apart, and a body in base64.
func eventOf(r *http.Request) events.APIGatewayV2HTTPRequest {
	const visitor = "192.0.2.1" // reserved for documentation
	event := events.APIGatewayV2HTTPRequest{
		Version: "2.0", RawPath: r.URL.EscapedPath(), RawQueryString: r.URL.RawQuery,
		Headers: map[string]string{"host": r.Host, "x-forwarded-for": visitor, "x-forwarded-proto": "https"},
	}
	event.RequestContext.DomainName, event.RequestContext.Stage = r.Host, "$default"
	event.RequestContext.HTTP = events.APIGatewayV2HTTPRequestContextHTTPDescription{Method: r.Method, Path: r.URL.Path, SourceIP: visitor}
	for name, values := range r.Header {
		if name == "Cookie" {
			event.Cookies = strings.Split(strings.Join(values, "; "), "; ")
		} else {
			event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
		}
	}
	if r.Body != nil {
		body, _ := io.ReadAll(r.Body) // a cut body is the function's to refuse
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), len(body) > 0
	}
	return event
}

// Browser is a device with its own cookies, which can reach the stack's address and no other.
type Browser struct {
	stack  *Stack
	client *http.Client
}

// Page is where a browser ended up.
type Page struct {
	Status    int
	URL, Text string
}

// Browser returns a new device.
func (s *Stack) Browser() *Browser {
	jar, err := cookiejar.New(nil)
	must(s.t, err)
	b := &Browser{stack: s}
	b.client = &http.Client{Jar: jar, Transport: b}
	return b
}

// RoundTrip hands a request to the API, with no socket.
func (b *Browser) RoundTrip(r *http.Request) (*http.Response, error) {
	if origin := r.URL.Scheme + "://" + r.URL.Host; origin != b.stack.Outputs.URL {
		return nil, fmt.Errorf("%s is not the stack's address", origin)
	}
	r = r.Clone(r.Context())
	r.Host = r.URL.Host
	recorder := httptest.NewRecorder()
	b.stack.API().ServeHTTP(recorder, r)
	response := recorder.Result()
	response.Request = r
	return response, nil
}

// Open follows a link.
func (b *Browser) Open(link string) Page { return b.page(b.client.Get(link)) }

var (
	formAction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<form[^>]* action="([^"]*)"(.*?)</form>`) })
	sentField  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:type="hidden"|<button[^>]*) name="([^"]*)" value="([^"]*)"`)
	})
)

// Submit posts a page's first form, by its first button, with its hidden fields and what was typed.
func (b *Browser) Submit(p Page, typed url.Values) Page {
	form := formAction().FindStringSubmatch(p.Text)
	base, err := url.Parse(p.URL)
	if form == nil || err != nil {
		b.stack.t.Errorf("the page has no form: %d %s", p.Status, p.Text)
		return Page{}
	}
	values := url.Values{}
	for _, field := range sentField().FindAllStringSubmatch(form[2], -1) {
		if !values.Has(field[1]) {
			values.Set(field[1], html.UnescapeString(field[2]))
		}
	}
	for name, value := range typed {
		values[name] = value
	}
	target, err := base.Parse(html.UnescapeString(form[1]))
	if err != nil {
		return b.page(nil, err)
	}
	request, err := http.NewRequest(http.MethodPost, target.String(), strings.NewReader(values.Encode()))
	if err != nil {
		return b.page(nil, err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Origin", b.stack.Outputs.URL)
	return b.page(b.client.Do(request))
}

func (b *Browser) page(response *http.Response, err error) Page {
	if b.stack.check(err); err != nil {
		return Page{}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	b.stack.check(err)
	return Page{Status: response.StatusCode, URL: response.Request.URL.String(), Text: string(text)}
}
