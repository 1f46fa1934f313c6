// Package agent holds tests that measure a coding agent on a repository's history: the real, pinned Claude Code and
// Codex against scripted servers, and a shell script as any other agent.
package agent
