package record

// Heldout records how the cases of one suite have been used. Cases are identified by Fingerprint, so the record still
// applies when the suite is moved or copied.
type Heldout struct {
	Meta
	ID string `json:"id"`
	// Queries are the keys of the queries that the present held-out set has taken, and Asked its cases.
	Queries []string `json:"queries,omitempty"`
	Asked   []string `json:"asked,omitempty"`
	// Seen are the cases that a search has run or that have rotated out. None is ever held out again.
	Seen []string `json:"seen,omitempty"`
	// Promoted are tune cases that have rotated in.
	Promoted  []string `json:"promoted,omitempty"`
	Rotations int      `json:"rotations,omitempty"`
}

func (*Heldout) partition() string { return "heldout" }
func (h *Heldout) key() string     { return h.ID }

// Fingerprint identifies a case without revealing its content.
func Fingerprint(id, text string) string { return digest(10, id, text) }
