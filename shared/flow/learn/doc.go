// Package learn takes corrections to a proven pull request against the harness, which only a person merges.
//
// It has two sides, joined by Gate (gate.go). The job runs the search, and is not trusted:
//
//	Job.Run      claims a proposal, tries edits, faces the gate, submits the best      job.go, journal.go
//
// The other side holds the records, and runs no case. Each part needs little, so that each can be a role of its own:
//
//	Harvester    turns answers and reviews into corrections and cases                  harvest.go, cases.go
//	Sorter       has a model label corrections, and split groups by cause              sort.go
//	Library      lists patterns, and takes the owner's word on them                    library.go, answer.go
//	Planner      offers a search for each pattern, and the diet each quarter           offer.go
//	Starter      deals the cases, starts the job and watches it                        start.go
//	Gatekeeper   answers the job                                                       gatekeeper.go
//	Publisher    checks the edits again, opens the pull request, and observes it       publish.go, follow.go
//	Letters      writes to the owner                                                   letters.go
//
// On a schedule, call Harvest, Sort and Offer for each repository, and then sweep the effects.
// Every change of a proposal's state goes through move (move.go).
package learn
