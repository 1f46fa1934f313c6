// Package fix takes a Yes to a sealed branch, or to a pull request and its merge.
//
// It has two sides, joined by Gate (gate.go). The job runs the agent, and is not trusted:
//
//	Job.Run      claims a build, runs its phases, submits the patch               job.go
//
// The other side holds the records and the keys. Each part needs little, so that each can be a role of its own:
//
//	Planner      says what Yes will do, and queues the build                      plan.go, ship.go
//	Starter      checks the evidence, holds the cap, starts and watches the job   start.go, here.go, dispatch.go
//	Gatekeeper   answers the job                                                  gatekeeper.go
//	Publisher    checks the patch again, seals it, and merges it or hands it on   publish.go, merge.go, follow.go
//	Extend       grants a build that reached a cap one extension                  extend.go
//
// Every change of state goes through move (move.go), which keeps the ledger, the queue, the finding and the
// outcome email in step with it, in one commit. What a search's job has in common with a build's is in anyjob.go.
package fix
