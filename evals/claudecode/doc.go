// Package claudecode holds tests that run Saturday through the real, pinned Claude Code, against a scripted server.
package claudecode
