// Package faults drives the whole flow, from the schedule to the merge, while its outside calls go wrong.
//
// It is all tests. A world (world_test.go) holds the records and the stand-ins. Each Lambda invocation or job is
// a process (inject_test.go) whose every outside call passes one injector (ports_test.go). A loop plays the
// schedule, the state machine, the sweeper and CI on a moved clock (drive_test.go), with an owner who answers the
// emails (owner_test.go). When nothing moves any more, the invariants are checked (invariants_test.go).
//
// Plain go test runs a seeded sample, and make faults all of it. A failure names its schedule, which
// go test ./evals/faults -run Replay -v -schedule '41:lost,97:kill' runs again with every call shown.
package faults
