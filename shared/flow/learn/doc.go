// Package learn takes corrections to a proven pull request against the harness, which only a person merges.
//
// It has two sides, which talk through the protocol of package job (api.go). The job runs the search, and is not trusted:
//
//	Job.Run      claims a proposal, tries edits, scores them, and submits the best     job.go, journal.go
//
// The other side holds the records, and runs no case. Each part needs few permissions, so each can run under its own role:
//
//	Harvester    turns answers and reviews into corrections and cases                  harvest.go, cases.go
//	Sorter       has a model label corrections, and split groups by cause              sort.go
//	Library      lists patterns, and takes the owner's word on them                    library.go, answer.go
//	Planner      offers a search for each pattern, and the diet each quarter           offer.go
//	Starter      chooses the cases, and starts the job                                 start.go
//	Gatekeeper   stores the result, and judges it                                      gatekeeper.go
//	Publisher    checks the edits again, opens the pull request, and observes it       publish.go, follow.go
//	Letters      writes to the owner                                                   letters.go
//
// On a schedule, call Harvest, Sort and Offer for each repository, and then sweep the effects.
// What follows from each change of a proposal's state is in transition.go.
package learn
