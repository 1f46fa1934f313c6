package finding

// ProofState says whether a test has shown a finding to be real.
type ProofState string

// The states of a proof. A finding that is not reproduced still stands, as confirmed by reading.
const (
	// Reproduced means that a test failed on the untouched commit, and passed with a trial edit.
	Reproduced    ProofState = "reproduced"
	NotReproduced ProofState = "not reproduced"
	NotAttempted  ProofState = "not attempted"
)

// Proof is the outcome of trying to reproduce a finding. Code sets its state; a model only writes the test and the edits.
type Proof struct {
	State ProofState `json:"state" mask:"-"`
	// Reason says in one line why it has that state.
	Reason string `json:"reason"`
	// Pending is set if a later run should try, as when this run's cap did not reach the finding.
	Pending bool `json:"pending,omitempty"`

	// Commit is where the test ran.
	Commit string `json:"commit,omitempty" mask:"-"`
	// Path is a file that Commit does not have, and Test is all of its content.
	Path string `json:"path,omitempty" mask:"-"`
	Test string `json:"test"`
	// Output is what the test printed on the untouched commit, and Failing names its tests that failed there.
	Output  string   `json:"output"`
	Failing []string `json:"failing,omitempty"`
	// Edits make the test pass. They show that it can pass, and are not a reviewed fix.
	Edits []Replacement `json:"edits"`
	// Diffs show the edits among the lines around them. There are none if those lines are too long to store.
	Diffs []FileDiff `json:"diffs,omitempty"`
	// Expected and Got complete the sentence "A test expected ..., and got ...". Either may be empty.
	Expected string `json:"expected,omitempty"`
	Got      string `json:"got,omitempty"`
}

// Replacement puts New in the one place where Old stands in a file.
type Replacement struct {
	Path string `json:"path" mask:"-"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// FileDiff is the change to one file as a person is shown it, with secrets masked. It cannot be applied.
type FileDiff struct {
	Path string `json:"path" mask:"-"`
	// Hunks is in unified form. It is empty for a file that cannot be shown.
	Hunks string `json:"hunks"`
}

// Untried is the proof of a finding for which no test was written. A later run tries again.
func Untried(reason string) Proof {
	return Proof{State: NotAttempted, Reason: reason, Pending: true, Edits: []Replacement{}}
}

// WithProof returns f with a proof. A reproduction settles any doubt that reading had left.
func (f Finding) WithProof(p Proof) Finding {
	if f.Proof = p; p.State == Reproduced {
		f.Doubt = ""
	}
	return f
}
