package record

// TellOutcome is the effect that turns an Outcome into an email.
const TellOutcome EffectKind = "outcome"

// Outcome records how a Yes ended, until its email is written. So the function that stores it needs no link key.
type Outcome struct {
	Meta
	// Key is also the email's.
	Key        string   `json:"key"`
	Repo       string   `json:"repo"`
	Heading    string   `json:"heading"`
	Title      string   `json:"title"` // the finding's
	Paragraphs []string `json:"paragraphs"`
	// URL is the issue or pull request, if there is one.
	URL string `json:"url,omitempty"`
	// Extend is the build that may be extended, and Retry the finding that waits for an answer again.
	Extend string `json:"extend,omitempty"`
	Retry  string `json:"retry,omitempty"`
}

func (*Outcome) partition() string { return "outcome" }
func (o *Outcome) key() string     { return o.Key }
