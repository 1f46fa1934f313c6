package signing

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// ErrWrongPassphrase is the answer to a wrong guess. Any other error is a fault in the stored hash.
var ErrWrongPassphrase = errors.New("wrong passphrase")

const (
	shortestPassphrase = 8
	saltSize           = 16
	hashSize           = 32
	hashPrefix         = "$argon2id$v=19$"
	costFormat         = "m=%d,t=%d,p=%d"
)

// cost is the work that Argon2id does for one guess.
type cost struct {
	kibibytes, passes uint32
	lanes             uint8
}

// sane keeps a damaged hash from exhausting the process that checks it.
func (c cost) sane() bool {
	return c.kibibytes <= 1<<18 && c.passes >= 1 && c.passes <= 16 && c.lanes >= 1
}

func (c cost) derive(passphrase string, salt []byte) []byte {
	return argon2.IDKey([]byte(normalise(passphrase)), salt, c.passes, c.kibibytes, c.lanes, hashSize)
}

// normalise evens out how phone and laptop keyboards differ: accented letters, and a trailing space.
func normalise(passphrase string) string { return strings.TrimSpace(norm.NFKC.String(passphrase)) }

// HashPassphrase returns a salted Argon2id hash in the PHC format, which records its own cost.
func HashPassphrase(passphrase string) (string, error) {
	if utf8.RuneCountInString(normalise(passphrase)) < shortestPassphrase {
		return "", fmt.Errorf("the passphrase is too short: use at least %d characters, such as four unrelated words", shortestPassphrase)
	}
	c := cost{kibibytes: 19 << 10, passes: 2, lanes: 1} // fits the smallest Lambda
	salt := make([]byte, saltSize)
	rand.Read(salt)
	b64 := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(hashPrefix+costFormat+"$%s$%s", c.kibibytes, c.passes, c.lanes, b64(salt), b64(c.derive(passphrase, salt))), nil
}

// CheckPassphrase returns nil if the hash was made from this passphrase.
func CheckPassphrase(hash, passphrase string) error {
	c, salt, want, ok := parseHash(strings.TrimSpace(hash))
	if !ok {
		return errors.New("the stored passphrase is not a hash that Saturday made; set the passphrase again")
	}
	if subtle.ConstantTimeCompare(c.derive(passphrase, salt), want) != 1 {
		return ErrWrongPassphrase
	}
	return nil
}

func parseHash(hash string) (c cost, salt, sum []byte, ok bool) {
	rest, ok := strings.CutPrefix(hash, hashPrefix)
	parts := strings.Split(rest, "$")
	if !ok || len(parts) != 3 {
		return cost{}, nil, nil, false
	}
	_, costErr := fmt.Sscanf(parts[0], costFormat, &c.kibibytes, &c.passes, &c.lanes)
	salt, saltErr := base64.RawStdEncoding.DecodeString(parts[1])
	sum, sumErr := base64.RawStdEncoding.DecodeString(parts[2])
	return c, salt, sum, errors.Join(costErr, saltErr, sumErr) == nil && c.sane() && len(sum) == hashSize
}
