package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Network is how connections are made. Its zero value is the system's.
type Network struct {
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

// Bounds are the hosts and networks that the owner lets one source reach.
type Bounds struct {
	// URLs are the addresses in the settings. Their hosts are allowed.
	URLs []string
	// Hosts are further hosts, each with a port if that is not the scheme's own.
	Hosts []string
	// Private are the private networks to which an allowed name may resolve.
	Private []netip.Prefix
}

// place is a host, and its port unless that is the scheme's own.
func place(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Host), usualPort(u))
}

func usualPort(u *url.URL) string {
	if u.Scheme == "https" {
		return ":443"
	}
	return ":80"
}

// listed reports whether an address is on one of the further hosts.
func (b Bounds) listed(u *url.URL) bool {
	return slices.ContainsFunc(b.Hosts, func(host string) bool { return strings.EqualFold(strings.TrimSuffix(host, usualPort(u)), place(u)) })
}

// named reports whether an address has the scheme and the host of one in the settings.
func (b Bounds) named(u *url.URL) bool {
	return slices.ContainsFunc(b.URLs, func(own string) bool {
		o, err := url.Parse(own)
		return err == nil && place(o) == place(u) && (o.Scheme == u.Scheme || u.Scheme == "https")
	})
}

func (b Bounds) check(u *url.URL) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https", u.User != nil:
		return errors.New("only plain http and https addresses are fetched")
	case !b.named(u) && !b.listed(u):
		return fmt.Errorf("%s://%s is not an allowed host; to allow it, add it to the source's hosts", u.Scheme, u.Host)
	}
	return nil
}

// admits reports whether an allowed host may be reached at an address. A private one must have been named:
// as the host itself, as localhost, or within a private network.
func (b Bounds) admits(host string, address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	literal, err := netip.ParseAddr(host)
	return public(address) ||
		(err == nil && literal.Unmap() == address) ||
		(strings.EqualFold(host, "localhost") && address.IsLoopback()) ||
		within(b.Private, address)
}

func public(address netip.Addr) bool {
	return address.IsGlobalUnicast() && !address.IsPrivate() && !within(reserved(), address)
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(p netip.Prefix) bool { return p.Contains(address) })
}

// reserved are the ranges that netip calls global, but that are internal or can wrap an internal address.
var reserved = sync.OnceValue(func() (networks []netip.Prefix) {
	for _, text := range strings.Fields(`0.0.0.0/8 100.64.0.0/10 192.0.0.0/24 198.18.0.0/15 240.0.0.0/4
		::/96 64:ff9b::/96 64:ff9b:1::/48 2001::/32 2002::/16 fec0::/10`) {
		networks = append(networks, netip.MustParsePrefix(text))
	}
	return networks
})

// dial connects to the address that it checked, so DNS cannot give another answer in between.
func (n Network) dial(ctx context.Context, bounds Bounds, hostPort string) (net.Conn, error) {
	if n.Resolve == nil {
		n.Resolve = net.DefaultResolver.LookupNetIP
	}
	if n.Dial == nil {
		n.Dial = (&net.Dialer{Timeout: dialTime}).DialContext
	}
	host, port, err := net.SplitHostPort(hostPort)
	if err != nil {
		return nil, err
	}
	addresses, err := n.Resolve(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	var failure, refusal error
	for _, address := range addresses {
		if address = address.Unmap(); !bounds.admits(host, address) {
			refusal = fmt.Errorf("%s resolves to the private address %s; if that is meant, add it to the source's private list", host, address)
			continue
		}
		conn, err := n.Dial(ctx, "tcp", net.JoinHostPort(address.String(), port))
		if err == nil {
			return conn, nil
		}
		failure = err
	}
	return nil, cmp.Or(failure, refusal, fmt.Errorf("%s has no address", host))
}
