// Package learn takes corrections to a proven pull request against the harness, which only a person merges.
//
// It has two sides, which talk through the protocol of package job (api.go). The job runs the search, and is not trusted:
//
//	Job.Run      claims a proposal, tries edits, scores them, and submits the best     job.go
//
// The other side holds the records, and runs no case. Each part needs few permissions, so each can run under its own role:
//
//	Collector    turns answers and reviews into corrections and cases                  collect.go, cases.go
//	TaskFinder   turns past commits into cases for the owner's coding agent            tasks.go
//	Labeler      has a model label corrections, and split groups by cause              label.go
//	Patterns     lists patterns, and records the answers to them                       patterns.go, answer.go
//	Planner      offers a search for each pattern, and pruning each quarter            offer.go
//	Starter      chooses the cases, and starts the job                                 start.go
//	Gatekeeper   stores the result, and judges it                                      gatekeeper.go
//	Publisher    checks the edits again, opens the pull request, and observes it       publish.go, follow.go
//	Notifier     writes to the owner                                                   notify.go
//
// On a schedule, call Collect, Label and Offer for each repository, and then sweep the effects.
// Which cases judge which files is in subject.go. What follows from each change of a proposal's state is in transition.go.
package learn
