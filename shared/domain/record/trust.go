package record

import "time"

// Trust is the owner's answer on running a repository's set-up and tests on this machine.
type Trust struct {
	Meta
	Repo string `json:"repo"`
	// Dir is the checkout in which the answer was given.
	Dir string `json:"dir"`
	// Setup and Test are the approved commands. Test is empty if the owner declined, or took the approval back.
	Setup [][]string `json:"setup,omitempty"`
	Test  []string   `json:"test,omitempty"`
	At    time.Time  `json:"at"`
}

func (*Trust) partition() string { return "trust" }
func (t *Trust) key() string     { return TrustKey(t.Repo, t.Dir) }

// TrustKey is the key of a checkout's Trust. It includes the folder, because any clone can claim any origin.
func TrustKey(repo, dir string) string { return Tag(repo) + "/" + Tag(dir) }
