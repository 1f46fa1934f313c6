package signing

import (
	"encoding/binary"
	"strings"
	"time"
)

// Action is what a link offers to do. Its text is part of every token, so changing it breaks links already sent.
type Action string

// The actions.
const (
	Yes       Action = "yes"
	No        Action = "no"
	Other     Action = "other"
	Pause     Action = "pause"
	Dashboard Action = "dashboard"
	Extend    Action = "extend"
	Evolve    Action = "evolve"
	Device    Action = "device"
)

// AllRepos is the subject of a dashboard link that opens every repository with no passphrase. It is never emailed.
const AllRepos = "all"

// Link is the content of a token. It is signed, not encrypted.
type Link struct {
	Repo string
	// Subject is what the action applies to, such as a finding's id.
	Subject string
	Action  Action
	// Expires is kept to the second.
	Expires time.Time
}

// A token is the unpadded base64url of
//
//	version (1 byte) | key id (4) | expiry (varint, Unix seconds) | action | subject | repo | MAC (16)
//
// with each string after its length. The MAC covers all that precedes it, and is cut to 128 bits
// to keep links short. Links outlive releases: a new layout takes a new version, and this one stays.
const (
	linkVersion = 1
	linkHeader  = 1 + idSize
	linkMACSize = 16
)

// Sign returns the link's token, which is safe in a URL or a cookie.
func (k Keys) Sign(l Link) string {
	if len(k.ring) == 0 {
		return ""
	}
	body := append([]byte{linkVersion}, k.ring[0].id()...)
	body = binary.AppendVarint(body, l.Expires.Unix())
	body = pack(body, string(l.Action), l.Subject, l.Repo)
	return encode(append(body, k.ring[0].mac("link", string(body))[:linkMACSize]...))
}

// Open checks a token. With ErrExpired it also returns the link, which is genuine, so that a fresh one can be offered.
func (k Keys) Open(token string, now time.Time) (Link, error) {
	data, ok := decode(token)
	if !ok || len(data) <= linkHeader+linkMACSize || data[0] != linkVersion {
		return Link{}, ErrTampered
	}
	body, mac := data[:len(data)-linkMACSize], data[len(data)-linkMACSize:]
	if err := k.check(body[1:linkHeader], mac, "link", string(body)); err != nil {
		return Link{}, err
	}
	expires, n := binary.Varint(body[linkHeader:])
	l := Link{Expires: time.Unix(expires, 0).UTC()}
	if n <= 0 || !unpack(body[linkHeader+n:], (*string)(&l.Action), &l.Subject, &l.Repo) {
		return Link{}, ErrTampered
	}
	if !now.Before(l.Expires) {
		return l, ErrExpired
	}
	return l, nil
}

// Linker makes signed links to the pages.
type Linker struct {
	// Base is where the pages are served.
	Base string
	Keys Keys
	// Life is how long a link works.
	Life time.Duration
}

// URL returns the address of a link that is made now.
func (l Linker) URL(now time.Time, repo, subject string, action Action) string {
	token := l.Keys.Sign(Link{Repo: repo, Subject: subject, Action: action, Expires: now.Add(l.Life)})
	return strings.TrimRight(l.Base, "/") + "/l/" + token
}
