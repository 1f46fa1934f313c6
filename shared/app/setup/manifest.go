package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/saturday/saturday/infra"
)

const (
	// createTime is how long the page waits for the owner, and keepTime how long storing the key may take.
	createTime = 30 * time.Minute
	keepTime   = time.Minute
	// longestName is GitHub's limit on an App's name, which must also be unique there.
	longestName = 34
)

const manifestPage = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Saturday: create the GitHub App</title>
<body style="font: 17px/1.5 system-ui, sans-serif; max-width: 32rem; margin: 4rem auto; padding: 0 1rem">
<h1>Create the GitHub App</h1>
<p>The App is yours alone. GitHub lets you rename it, and shows its permissions before you install it. Its key goes to your stack.</p>
<form method="post" action="{{.Action}}"><input type="hidden" name="manifest" value="{{.Manifest}}">
<button style="font: inherit; padding: .5rem 1rem">Continue on GitHub</button></form>
</body></html>`

// registration is the page of the GitHub at apiURL to which a manifest is posted.
func registration(apiURL, org string) string {
	site, _ := url.Parse(cmp.Or(apiURL, "https://api.github.com")) // the settings have checked it
	page := site.Scheme + "://" + strings.TrimPrefix(site.Host, "api.")
	if org != "" {
		page += "/organizations/" + url.PathEscape(org)
	}
	return page + "/settings/apps/new"
}

func manifest(account, redirect string) (string, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(infra.GitHubApp), &fields); err != nil {
		return "", err
	}
	name := strings.TrimSuffix("Saturday for "+account, " for ")
	fields["name"], _ = json.Marshal(name[:min(len(name), longestName)]) // a string always encodes
	fields["redirect_url"], _ = json.Marshal(redirect)
	text, err := json.Marshal(fields)
	return string(text), err
}

// awaitCode serves the first and last page of GitHub's manifest flow on loopback, and returns the code that it ends with.
// The first page's path and the state are secrets, so that no other page can hand setup an App of its own.
func awaitCode(ctx context.Context, registration, account string, announce func(page string)) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("serve the page that creates the App: %w", err)
	}
	defer listener.Close()
	base, start, state := "http://"+listener.Addr().String(), "/"+rand.Text(), rand.Text()
	text, err := manifest(account, base+"/created")
	if err != nil {
		return "", err
	}
	page, codes, routes := template.Must(template.New("").Parse(manifestPage)), make(chan string, 1), http.NewServeMux()
	routes.HandleFunc("GET "+start, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		_ = page.Execute(w, struct{ Action, Manifest string }{registration + "?state=" + state, text})
	})
	routes.HandleFunc("GET /created", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.FormValue("state")), []byte(state)) != 1 || r.FormValue("code") == "" {
			http.Error(w, "This is not the answer that setup is waiting for. Start from the address in your terminal.", http.StatusForbidden)
			return
		}
		fmt.Fprintln(w, "GitHub has created the App. Go back to your terminal to install it.")
		select {
		case codes <- r.FormValue("code"):
		default:
		}
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	defer drain(ctx, server)
	announce(base + start)
	select {
	case code := <-codes:
		return code, nil
	case <-time.After(createTime):
		return "", errors.New("no App was created within half an hour; run saturday setup again, which keeps all that is set")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// drain lets the last response finish, but does not wait for a browser's idle connections.
func drain(ctx context.Context, server *http.Server) {
	ctx, stop := context.WithTimeout(ctx, time.Second)
	defer stop()
	_ = server.Shutdown(ctx)
	_ = server.Close()
}
