package record

import (
	"strings"
	"time"
)

// EffectKind says which handler performs an effect.
type EffectKind string

// The effects of a run and of a decision.
const (
	SendMail    EffectKind = "mail"   // the subject is a Mail
	CommitBrief EffectKind = "brief"  // the subject is a Run
	Accept      EffectKind = "accept" // the subject is a Finding
	OpenIssue   EffectKind = "issue"  // the subject is a Finding
)

// Effect is a pending side effect, such as sending an email. It is stored in the same commit as the decision that causes
// it, and deleted in the same commit as its result.
type Effect struct {
	Meta
	Kind    EffectKind `json:"kind"`
	Subject string     `json:"subject"`
	Repo    string     `json:"repo"`
	Created time.Time  `json:"created"`

	Due   time.Time `json:"due"`
	Lease Lease     `json:"lease,omitzero"`
	Tries int       `json:"tries,omitempty"`
	Error string    `json:"error,omitempty"`
	// UnknownSince is the time of the first attempt whose outcome is unknown. Such an effect may have happened already.
	UnknownSince time.Time `json:"doubt,omitzero"`
}

func (*Effect) partition() string { return "effect" }
func (e *Effect) key() string     { return EffectKey(e.Kind, e.Subject) }

// EffectKey is the key of the one effect of a kind on a subject.
func EffectKey(kind EffectKind, subject string) string { return string(kind) + "/" + subject }

// NewEffect makes an effect that is due at once.
func NewEffect(kind EffectKind, repo, subject string, now time.Time) *Effect {
	return &Effect{Kind: kind, Subject: subject, Repo: repo, Created: now, Due: now}
}

// Mail is one email, rendered once. Its key is also its idempotency key.
type Mail struct {
	Meta
	Key     string `json:"key"`
	Repo    string `json:"repo"`
	Subject string `json:"subject"`
	// Message is the key of the stored mail.Message.
	Message string `json:"message"`
	// Accepted is when the mail service took it, and Receipt what that answered. Neither proves delivery.
	Accepted time.Time `json:"accepted,omitzero"`
	Receipt  string    `json:"receipt,omitempty"`
	// Abandoned says why it will not be tried again.
	Abandoned string `json:"abandoned,omitempty"`
	// RepeatedIn is the key of the later briefing that repeated its findings, because it was not delivered.
	RepeatedIn string `json:"repeated_in,omitempty"`
}

// Undelivered reports whether it was given up, or only written to the outbox, whose receipt is the file's name.
func (m *Mail) Undelivered() bool { return m.Abandoned != "" || strings.HasSuffix(m.Receipt, ".eml") }

func (*Mail) partition() string { return "mail" }
func (m *Mail) key() string     { return m.Key }
