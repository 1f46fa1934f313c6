package record

import "github.com/saturday/saturday/shared/domain/money"

// RunReproduction starts and watches a job. The subject is a Reproduction.
const RunReproduction EffectKind = "reproduce"

// ReproductionState is how far a Reproduction has got.
type ReproductionState string

// The states, in order.
const (
	ReproductionRequested ReproductionState = "requested"
	ReproductionStarting  ReproductionState = "starting"
	ReproductionRunning   ReproductionState = "running"
	ReproductionDone      ReproductionState = "done"
	ReproductionFailed    ReproductionState = "failed"
)

// Reproduction is a run's request that a job reproduce its findings. The task's Checkpoint holds the results so far.
type Reproduction struct {
	Meta
	Task[ReproductionState]
	// Cap is part of the run's cap, so it is the run that settles with the ledger.
	Cap money.Amount `json:"cap"`
	// Assignment is the key of what the job is given.
	Assignment string `json:"assignment"`
}

// Over reports whether no job will change it again.
func (r *Reproduction) Over() bool {
	return r.State == ReproductionDone || r.State == ReproductionFailed
}

func (*Reproduction) partition() string { return "reproduction" }
