package settings

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/llm/model"
)

// Recipient is where a model's key is sent.
type Recipient struct {
	Provider string `json:"provider"`
	Address  string `json:"address,omitempty"` // "" is the vendor's own
}

func (r Recipient) String() string {
	if r.Address == "" {
		return r.Provider + "/"
	}
	return r.Provider + "/ at " + r.Address
}

// AtModelURL lists the providers that ModelURL could be meant for: the owner's own server if a stage uses one, and
// otherwise all that the stages use. More than one is a mistake.
func (s Settings) AtModelURL() []string {
	if own := s.Providers(func(p model.Provider) bool { return p.OwnServer }); len(own) > 0 || s.ModelURL == "" {
		return own
	}
	return s.Providers(func(p model.Provider) bool { return p.TakesKey() || p.Auth == model.AWSCredentials })
}

// Recipient returns a provider with the address that these settings give it.
func (s Settings) Recipient(provider string) Recipient {
	if slices.Contains(s.AtModelURL(), provider) {
		return Recipient{provider, strings.TrimRight(s.ModelURL, "/")}
	}
	return Recipient{Provider: provider}
}

// GeneralKeyRecipient says whom the key that names no provider is for: the one provider that requires a key, or else
// the one that accepts a key. When the stages use two vendors it is for neither, and the result is zero.
func (s Settings) GeneralKeyRecipient() Recipient {
	providers := s.Providers(func(p model.Provider) bool { return p.Auth == model.RequiredKey })
	if len(providers) == 0 {
		providers = s.Providers(model.Provider.TakesKey)
	}
	if len(providers) != 1 {
		return Recipient{}
	}
	return s.Recipient(providers[0])
}

// PrivateModelURL reports whether the model's server is on this machine or a private network. It goes by the address
// as written, and looks up no name.
func (s Settings) PrivateModelURL() bool {
	address, err := url.Parse(s.ModelURL)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		ip = ip.Unmap()
		shared := netip.MustParsePrefix("100.64.0.0/10") // used by private networks such as Tailscale
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsLinkLocalUnicast() || ip.IsUnspecified() || shared.Contains(ip)
	}
	reserved := func(suffix string) bool { return strings.HasSuffix(host, suffix) }
	return !strings.Contains(host, ".") || slices.ContainsFunc([]string{".localhost", ".local", ".internal", ".lan", ".home.arpa"}, reserved)
}
