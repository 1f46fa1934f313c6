package model_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/modeltest"
)

func TestPassingFaultsAreRetried(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		m, _ := p.playing(t, modeltest.Turn{Status: 429, RetryAfter: 17 * time.Second}, modeltest.Turn{Status: 529}, modeltest.Turn{Status: 500}, modeltest.Turn{Text: "Here."})
		if reply := ask(t, m, question()); reply.Message.Text != "Here." {
			t.Errorf("reply = %+v", reply)
		}
		if len(m.waits) != 3 || m.waits[0] != 17*time.Second || m.waits[1] <= 0 || m.waits[2] <= m.waits[1] {
			t.Errorf("waits = %v, want the server's 17s and then a growing back-off", m.waits)
		}
	})
}

func TestAnOutageIsWaitedOutOnce(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		down := func(n int) []modeltest.Turn { return slices.Repeat([]modeltest.Turn{{Status: 503}}, n) }
		m, _ := p.playing(t, slices.Concat(down(5), []modeltest.Turn{{}}, down(7), []modeltest.Turn{{}}, down(99))...)
		ask(t, m, question())
		ask(t, m, question())
		for _, most := range []time.Duration{64 * time.Second, 4 * time.Second} {
			m.waits = nil
			failure := askInVain(t, m, question())
			var waited time.Duration
			for _, wait := range m.waits {
				waited += wait
			}
			if failure.Billed || !failure.Passing || waited > most || waited < most/2 {
				t.Errorf("failure = %+v after %s", failure, waited)
			}
		}
	})
}

func TestThereIsOneLayerOfRetries(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		server := modeltest.Serve(t, func(model.Request) modeltest.Turn { return modeltest.Turn{Status: 529, Text: "Overloaded"} })
		m := p.at(server.URL)
		failure := askInVain(t, m, question())
		if failure.Status != 529 || !failure.Passing || failure.Billed || !strings.Contains(failure.Message, "Overloaded") {
			t.Errorf("failure = %+v", failure)
		}
		if n := len(server.Requests()); n < 2 || n != len(m.waits)+1 {
			t.Errorf("%d requests around %d waits", n, len(m.waits))
		}
	})
}

func TestFinalFaultsAreToldAtOnce(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for words, turn := range map[string]modeltest.Turn{
			"spend limit":           {SpendLimit: true},
			"add credit":            {Status: 402},
			"bad key [key]":         {Status: 401, Text: "bad key " + ownersKey},
			"answered 403":          {Status: 403},
			`"some-model"`:          {Status: 404},
			"answered 413":          {Status: 413},
			"30-day data retention": {Status: 400, Text: "This model needs 30-day data retention."},
		} {
			m, server := p.playing(t, turn)
			failure := askInVain(t, m, question())
			if failure.Passing || failure.Billed || !strings.Contains(failure.Message, words) || len(server.Requests()) != 1 {
				t.Errorf("want %s after one request, got %+v after %d", words, failure, len(server.Requests()))
			}
		}
	})
}

func TestNoWaitOutlastsTheDeadline(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		m, _ := p.playing(t, modeltest.Turn{Status: 429, RetryAfter: 2 * time.Minute})
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := m.Reply(ctx, question())
		if failure, ok := errors.AsType[*model.Error](err); !ok || failure.Status != 429 || !failure.Passing || m.waits != nil {
			t.Errorf("got %v after waits %v", err, m.waits)
		}
	})
}

func TestABrokenStreamIsBilledAndNotRetried(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		_, server := p.playing(t, slices.Repeat([]modeltest.Turn{{Calls: []model.Call{read("a.go")}, Break: true}}, 2)...)
		dropped := listen(t, func(w http.ResponseWriter, r *http.Request) {
			server.ServeHTTP(w, r)
			panic(http.ErrAbortHandler)
		})
		for _, url := range []string{server.URL, dropped} {
			m := p.at(url)
			if failure := askInVain(t, m, question()); !failure.Billed || !failure.Passing || m.waits != nil {
				t.Errorf("failure = %+v after waits %v", failure, m.waits)
			}
		}
	})
}

func TestAStalledStreamIsGivenUp(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		_, server := p.playing(t, modeltest.Turn{Text: "So", Stall: true})
		failure := askInVain(t, p.open(model.Endpoint{URL: server.URL, Stall: 300 * time.Millisecond}), question())
		if !failure.Billed || !strings.Contains(failure.Message, "nothing came for 300ms") {
			t.Errorf("failure = %+v", failure)
		}
	})
}

func TestAClientsTimeoutDoesNotCutAReplyShort(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		_, server := p.playing(t, modeltest.Turn{Text: "Here."})
		m := p.open(model.Endpoint{URL: server.URL, HTTP: &http.Client{Timeout: time.Nanosecond}})
		if reply := ask(t, m, question()); reply.Message.Text != "Here." {
			t.Errorf("reply = %+v", reply)
		}
	})
}

func TestCancellingReturnsTheContextsError(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server := modeltest.Serve(t, func(model.Request) modeltest.Turn {
			cancel()
			return modeltest.Turn{Stall: true}
		})
		if _, err := p.at(server.URL).Reply(ctx, question()); !errors.Is(err, context.Canceled) {
			t.Errorf("err = %v", err)
		}
	})
}

func TestADeadServerFailsInSeconds(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		dead := httptest.NewServer(http.NotFoundHandler())
		dead.Close()
		m := p.at(dead.URL)
		failure := askInVain(t, m, question())
		var waited time.Duration
		for _, wait := range m.waits {
			waited += wait
		}
		if failure.Billed || !strings.Contains(failure.Message, "cannot reach") || waited == 0 || waited > 4*time.Second {
			t.Errorf("failure = %+v after %s", failure, waited)
		}
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		_, elsewhere := p.playing(t, modeltest.Turn{})
		url := listen(t, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+r.URL.Path, http.StatusTemporaryRedirect)
		})
		if failure := askInVain(t, p.at(url), question()); !strings.Contains(failure.Message, "redirects") || elsewhere.Requests() != nil {
			t.Errorf("failure = %+v", failure)
		}
	})
}

func TestAFullContextIsAStopNotAFault(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		body := `{"error":{"type":"invalid_request_error","message":"prompt is too long: 1000001 tokens"}}`
		if p == atOpenAI || p == atCompatible {
			body = `{"error":{"code":"context_length_exceeded","message":"Your input exceeds the context window."}}`
		}
		url := listen(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, http.StatusBadRequest) })
		if reply := ask(t, p.at(url), question()); reply.Stop != model.Overflow || reply.Usage != (model.Usage{}) {
			t.Errorf("reply = %+v", reply)
		}
	})
}

func TestAWebPageIsNoReply(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		url := listen(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>Welcome</html>") })
		if failure := askInVain(t, p.at(url), question()); failure.Billed || !strings.Contains(failure.Message, "check the model URL") {
			t.Errorf("failure = %+v", failure)
		}
	})
}

func TestAnErrorPageIsNamedAndNotQuoted(t *testing.T) {
	eachProvider(t, func(t *testing.T, p provider) {
		for status, remedy := range map[int]string{501: "check the model URL", 404: "check the model URL", 502: "try again later"} {
			m := p.at(listen(t, func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "<!DOCTYPE HTML>\n<html><h1>Error response</h1></html>", status)
			}))
			failure, passing := askInVain(t, m, question()), status == 502
			if said := failure.Message; strings.Contains(said, "<") || !strings.Contains(said, http.StatusText(status)) || !strings.Contains(said, remedy) {
				t.Errorf("%d: %s", status, said)
			}
			if failure.Passing != passing || (m.waits != nil) != passing {
				t.Errorf("failure = %+v after waits %v", failure, m.waits)
			}
		}
	})
}
