// Package flow is Saturday from top to bottom: the steps in order, with records and kill switches between them.
// Start reading here.
//
// A run audits one commit of one repository:
//
//	Start             records the run                                          start.go
//	Researcher.Step   the drift census, the model's passes, the second pass    research.go
//	Validator.Step    judges each claim by code, and stores what is kept       validate.go
//	Briefer.Step      writes the briefing and, if it needs the owner, mails it brief.go
//
// A step takes a run's id and answers done, continue or wait. It claims a lease, loads its state, checkpoints
// before its deadline, and is safe to repeat. On a laptop a loop calls the steps (Scout); on AWS a state machine
// does. The thinking is in the stages, which return values; this package stores them.
//
// The owner's answer comes back through Decider. Whatever must then happen in the world, such as an email or an
// issue, is an effect: stored in the same commit as its cause, then performed, and looked up before it is
// retried. Sweep advances every effect that is due.
package flow
