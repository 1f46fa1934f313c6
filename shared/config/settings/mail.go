package settings

import "cmp"

// Sender is who emails are from. Resend lets the default write to the account's own address with no DNS set up.
func (m Mail) Sender() string { return cmp.Or(m.From, "Saturday <onboarding@resend.dev>") }
