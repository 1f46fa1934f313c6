// Package signing signs and verifies the links in emails and the seal on a build's commit. It also hashes the owner's
// passphrase.
package signing

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// Why a link or a stamp is refused.
var (
	ErrTampered   = errors.New("the seal does not match")
	ErrUnknownKey = errors.New("sealed with a key that is not in use here")
	ErrExpired    = errors.New("the link has expired")
)

const (
	keySize = 32
	idSize  = 4
)

// Keys is a ring of secrets. The newest signs and all of them verify.
// The zero value signs with an empty string, and verifies nothing.
type Keys struct{ ring []key }

type key []byte

// NewKeys returns a ring of one random key.
func NewKeys() Keys { return Keys{}.Rotate() }

// Rotate returns a ring that signs with a new key and still verifies all that k did.
func (k Keys) Rotate() Keys {
	fresh := make(key, keySize)
	rand.Read(fresh)
	return Keys{append([]key{fresh}, k.ring...)}
}

// Encode writes the secrets for a vault: base64url, newest first, separated by commas.
// Deleting one from the list revokes all that it signed.
func (k Keys) Encode() string {
	parts := make([]string, len(k.ring))
	for i, secret := range k.ring {
		parts[i] = encode(secret)
	}
	return strings.Join(parts, ",")
}

// ParseKeys reads what Encode wrote.
func ParseKeys(text string) (Keys, error) {
	var k Keys
	for i, part := range strings.Split(strings.TrimPrefix(text, "\ufeff"), ",") {
		secret, ok := decode(strings.TrimSpace(part))
		if !ok || len(secret) != keySize {
			return Keys{}, fmt.Errorf("signing key %d is malformed: each key is %d random bytes in unpadded base64url, with commas between keys", i+1, keySize)
		}
		k.ring = append(k.ring, secret)
	}
	return k, nil
}

// Format keeps the secrets out of logs.
func (k Keys) Format(f fmt.State, _ rune) {
	fmt.Fprintf(f, "seal.Keys(%d)", len(k.ring))
}

// check verifies a MAC, whole or truncated, with the key of that id.
func (k Keys) check(id, mac []byte, fields ...string) error {
	err := ErrUnknownKey
	for _, secret := range k.ring {
		if !bytes.Equal(secret.id(), id) {
			continue
		}
		if hmac.Equal(secret.mac(fields...)[:len(mac)], mac) {
			return nil
		}
		err = ErrTampered
	}
	return err
}

// id is derived from the secret, so that the two cannot be mismatched.
func (k key) id() []byte { return k.mac("key id")[:idSize:idSize] }

// mac is HMAC-SHA256 over the fields. The first field names the purpose, so a MAC cannot be reused for another.
func (k key) mac(fields ...string) []byte {
	h := hmac.New(sha256.New, k)
	h.Write(pack(nil, fields...))
	return h.Sum(nil)
}

// pack appends each field after its length, so that no two lists have the same bytes.
func pack(data []byte, fields ...string) []byte {
	for _, field := range fields {
		data = append(binary.AppendUvarint(data, uint64(len(field))), field...)
	}
	return data
}

// unpack fills the fields from data, which must hold exactly those.
func unpack(data []byte, fields ...*string) bool {
	for _, field := range fields {
		length, n := binary.Uvarint(data)
		if n <= 0 || length > uint64(len(data)-n) {
			return false
		}
		*field, data = string(data[n:][:length]), data[n:][length:]
	}
	return len(data) == 0
}

func encode(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

// decode accepts only the exact text that encode gives. Even the strict decoder would skip line breaks.
func decode(text string) ([]byte, bool) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	return data, err == nil && encode(data) == text
}
