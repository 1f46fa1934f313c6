package settings

import "cmp"

// Sender returns the From address. The default needs no DNS set-up, but Resend delivers it only to the account's owner.
func (m Mail) Sender() string { return cmp.Or(m.From, "Saturday <onboarding@resend.dev>") }
