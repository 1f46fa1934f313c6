package signing

import "crypto/sha256"

// Stamp signs the fields for one purpose. Unlike a link's token it does not contain them:
// the verifier supplies the fields that it expects.
func (k Keys) Stamp(purpose string, fields ...string) string {
	if len(k.ring) == 0 {
		return ""
	}
	return encode(append(k.ring[0].id(), k.ring[0].mac(stamped(purpose, fields)...)...))
}

// Verify returns nil if the stamp was made for this purpose and these fields, else ErrTampered or ErrUnknownKey.
func (k Keys) Verify(stamp, purpose string, fields ...string) error {
	data, ok := decode(stamp)
	if !ok || len(data) != idSize+sha256.Size {
		return ErrTampered
	}
	return k.check(data[:idSize], data[idSize:], stamped(purpose, fields)...)
}

func stamped(purpose string, fields []string) []string {
	return append([]string{"stamp", purpose}, fields...)
}
