// Package config reports mistakes in what people write: a file, a flag or an environment variable. The packages
// below it read each kind of file.
package config

import "fmt"

// Error is a mistake in configuration. Trying again does not help: its author has to correct it.
type Error struct {
	File    string // a file, a flag or an environment variable
	Line    int    // from 1; 0 when no single line is at fault
	Message string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}
