package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/saturday/saturday/shared/safety/escape"
)

const widest = 100

// emit prints a value as one line of JSON.
func emit[T any](p *program, value T) error {
	encoder := json.NewEncoder(p.Out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printResult prints a command's result: value with --json, and otherwise the text.
func printResult[T any](p *program, value T, format string, args ...any) error {
	if p.json {
		return emit(p, value)
	}
	p.say(format, args...)
	return nil
}

// say prints a line of the command's result. Escapes in it stay text.
func (p *program) say(format string, args ...any) {
	fmt.Fprintln(p.Out, escape.Terminal(fmt.Sprintf(format, args...)))
}

// remark prints a line that is not part of the result.
func (p *program) remark(format string, args ...any) {
	fmt.Fprintln(p.Err, escape.Terminal(fmt.Sprintf(format, args...)))
}

// table prints rows in columns.
func (p *program) table(rows [][]string) {
	columns := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = escape.Line(cell)
		}
		fmt.Fprintln(columns, strings.TrimRight("  "+strings.Join(cells, "\t"), "\t"))
	}
	_ = columns.Flush()
}

// screen returns the width of a stream that is a terminal, and whether it takes colour and cursor movement.
func (p *program) screen(stream io.Writer) (width int, styled bool) {
	file, ok := asTerminal(stream)
	if !ok {
		return 0, false
	}
	width, _, _ = term.GetSize(int(file.Fd()))
	return min(width, widest), p.Getenv("NO_COLOR") == "" && p.Getenv("TERM") != "dumb"
}

// input opens a file named on the command line, where - is standard input.
func (p *program) input(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(p.In), nil
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, usagef("%s is a folder; name a file, or - for standard input", name)
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, usageError{err}
	}
	return file, nil
}
