// Package fix takes a Yes to a sealed branch, or to a pull request and its merge.
//
// It has two sides, which talk through the protocol of package job (api.go). The job runs the agent, and is not trusted:
//
//	Job.Run      claims a build, runs its phases, submits the patch               job.go
//
// The other side holds the records and the keys. Each part needs few permissions, so each can run under its own role:
//
//	Planner      says what Yes will do, and queues the build                      plan.go, ship.go
//	Starter      checks the evidence, holds the cap, and starts the job           start.go
//	Gatekeeper   stores what the job reports and submits                          gatekeeper.go
//	Publisher    checks the patch again, seals it, and merges it or hands it on   publish.go, merge.go, follow.go
//	Extend       grants a build that reached a cap one extension                  extend.go
//
// Each change of state updates the ledger, the queue, the finding and the outcome email in one commit (transition.go).
package fix
