// Package flow is Saturday from top to bottom, and owns its records. Start reading here, then go on to a subpackage:
//
//	schedule     starts the runs that are due, a few at a time
//	scout        the steps of a run, from reading the code to the briefing
//	notify       sends emails, and commits briefings to the repository
//	decision     records the owner's Yes, No or Other
//	fix          takes a Yes to a branch or a pull request
//	learn        turns the owner's corrections into tested edits of the prompts
//	backtesting  scouts an earlier commit, and counts the later-fixed bugs that it finds
//	job          the protocol for work that runs a repository's code
//
// This package holds what they share: Env, starting a run, the month's budget, and effects.
//
// An effect is something that must happen in the outside world, such as an email or an issue. It is stored in the same
// commit as its cause, then performed. If an attempt's outcome is unknown, it is looked up before it is retried.
// Sweep advances every effect that is due.
package flow
