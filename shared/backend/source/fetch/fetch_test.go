package fetch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAPrivateAddressMustBeNamed(t *testing.T) {
	bounds := Bounds{Private: []netip.Prefix{netip.MustParsePrefix("10.1.0.0/16")}}
	for pair, want := range map[string]bool{
		"a.example 203.0.113.7": true, "a.example 2001:db8::1": true, "a.example 10.1.2.3": true, "a.example ::ffff:10.1.2.3": true,
		"127.0.0.1 127.0.0.1": true, "localhost ::1": true, "192.168.1.5 192.168.1.5": true,
		"localhost 10.2.0.1": false, "a.example 127.0.0.1": false, "a.example ::ffff:127.0.0.1": false, "a.example 10.2.0.1": false,
		"a.example 169.254.1.1": false, "a.example 100.64.0.1": false, "a.example 0.0.0.0": false, "a.example ::": false,
		"a.example fd12::1": false, "a.example fe80::1%eth0": false, "a.example 64:ff9b::a02:1": false, "a.example 224.0.0.1": false,
	} {
		host, address, _ := strings.Cut(pair, " ")
		if got := bounds.admits(host, netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: admitted is %v", pair, got)
		}
	}
}

func TestOnlyAllowedHostsPass(t *testing.T) {
	client := New(Network{}, Bounds{URLs: []string{"https://a.example/feed"}, Hosts: []string{"b.example", "d.example:443"}}, "")
	for address, want := range map[string]bool{
		"https://A.example:443/x": true, "http://b.example/": true, "https://d.example/": true, "http://d.example/": false,
		"http://a.example/": false, "https://a.example:8443/": false, "https://a.example.c.example/": false, "https://x.b.example/": false,
		"https://me@a.example/": false, "ftp://b.example/": false, "https://b.example:80/": false,
	} {
		if u, _ := url.Parse(address); client.Allows(u) != want {
			t.Errorf("%s: allowed is %v", address, !want)
		}
	}
}

func TestTheAddressThatWasCheckedIsTheOneDialled(t *testing.T) {
	answers := []string{"203.0.113.7", "10.0.0.1"}
	var dialled []string
	client := New(Network{
		Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr(answers[len(dialled)])}, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return nil, errors.New("this test connects to nothing")
		},
	}, Bounds{URLs: []string{"http://a.example"}}, "")
	_, _ = client.Get(t.Context(), "http://a.example/")
	_, err := client.Get(t.Context(), "http://a.example/?private=words")
	if !slices.Equal(dialled, []string{"203.0.113.7:80"}) || !strings.Contains(err.Error(), "private address") || strings.Contains(err.Error(), "words") {
		t.Errorf("dialled %v: %v", dialled, err)
	}
}

func TestRedirectsTokensAndSizes(t *testing.T) {
	var visits atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visits.Add(1)
		fmt.Fprint(w, "other", r.Header.Get("Authorization"), r.Referer())
	}))
	defer other.Close()
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, other.URL, http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/large":
			_, _ = w.Write(make([]byte, maxBody+1))
		case "/broken":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(w, r.Header.Get("Authorization"))
		}
	}))
	defer own.Close()
	get := func(path string, hosts ...string) string {
		answer, err := New(Network{}, Bounds{URLs: []string{own.URL}, Hosts: hosts}, "t").Get(t.Context(), own.URL+path)
		if err != nil {
			return err.Error()
		}
		return string(answer.Body)
	}
	for path, want := range map[string]string{"/": "Bearer t", "/away": "not an allowed host", "/loop": "redirects more", "/large": "over 8 MB", "/broken": "503"} {
		if got := get(path); !strings.Contains(got, want) || visits.Load() > 0 {
			t.Errorf("%s: %.100s, after %d visits elsewhere", path, got, visits.Load())
		}
	}
	if got := get("/away", other.Listener.Addr().String()); got != "other" {
		t.Errorf("a further host got %q", got)
	}
}
