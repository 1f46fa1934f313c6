package snapshot

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton decides whether a line of ASCII matches, at one table look-up a byte. It is a
// deterministic automaton whose states are built as lines reach them. It is for one goroutine.
type automaton struct {
	program *syntax.Prog
	states  []state
	rows    map[string]int32 // by state: where its row starts in table
	table   []int32          // a row for each state, a column for each byte: the next row, or an outcome
}

// state is where the program may be between two bytes.
type state struct {
	threads  []uint32
	previous rune // stands for the last byte: 'a' for any word character, ' ' for others, -1 for none
}

const (
	columns   = 256
	maxStates = 2000

	// Outcomes, in place of a row.
	notBuilt  = -1
	accepted  = -2
	rejected  = -3
	undecided = -4 // outside ASCII, or too many states
)

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, rows: map[string]int32{}}
	a.row(state{previous: -1})
	return a
}

// match reports whether the line matches, and whether it could tell.
func (a *automaton) match(line string) (matched, sure bool) {
	row, table := int32(0), a.table
	for i := range len(line) {
		next := table[row+int32(line[i])]
		if next < 0 {
			if next = a.step(row, line[i]); next < 0 {
				return next == accepted, next != undecided
			}
			table = a.table
		}
		row = next
	}
	return a.step(row, '\n') == accepted, true
}

// step follows a byte, or '\n' for the end of the line.
func (a *automaton) step(row int32, b byte) int32 {
	cell := row + int32(b)
	if a.table[cell] == notBuilt {
		next := a.build(a.states[row/columns], rune(b))
		a.table[cell] = next
	}
	return a.table[cell]
}

func (a *automaton) build(from state, r rune) int32 {
	if r >= utf8.RuneSelf {
		return undecided
	}
	if r == '\n' {
		r = -1
	}
	to := state{previous: ' '}
	if syntax.IsWordChar(r) {
		to.previous = 'a'
	}
	context := syntax.EmptyOpContext(from.previous, r)
	seen := make([]bool, len(a.program.Inst))
	pending := append(slices.Clone(from.threads), uint32(a.program.Start)) // a match may start anywhere
	for len(pending) > 0 {
		pc := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &a.program.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return accepted
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				pending = append(pending, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if inst.MatchRune(r) {
				to.threads = append(to.threads, inst.Out)
			}
		}
	}
	if r < 0 {
		return rejected
	}
	return a.row(to)
}

// row finds or adds a state.
func (a *automaton) row(s state) int32 {
	slices.Sort(s.threads)
	s.threads = slices.Compact(s.threads)
	key := fmt.Sprint(s)
	if row, ok := a.rows[key]; ok {
		return row
	}
	if len(a.states) == maxStates {
		return undecided
	}
	a.rows[key] = int32(len(a.table))
	a.states = append(a.states, s)
	a.table = append(a.table, slices.Repeat([]int32{notBuilt}, columns)...)
	return a.rows[key]
}
