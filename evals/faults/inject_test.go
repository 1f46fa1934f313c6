package faults

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/mail"
	"github.com/saturday/saturday/shared/llm/model"
)

// kind is a way for a call to go wrong.
type kind string

const (
	fail     kind = "fail"     // it fails, and has no effect
	lost     kind = "lost"     // it takes effect, and its answer is lost
	repeat   kind = "repeat"   // it is sent twice, and the second answer comes back
	kill     kind = "kill"     // it takes effect, and the process dies before it hears
	twin     kind = "twin"     // just before it, the same event is delivered again and handled to its end
	outage   kind = "outage"   // it and every call like it fail for outageLasts
	blackout kind = "blackout" // its answer is lost, and an outage follows
)

// outageLasts outlasts the state machine's retries, and the tries of an effect.
const outageLasts = 3 * time.Hour

func kinds() []kind { return []kind{fail, lost, repeat, kill, twin, outage, blackout} }

// fault spoils one call. Calls are counted from 0, over all processes.
type fault struct {
	call int
	kind kind
}

type faultPlan []fault

func (s faultPlan) String() string {
	parts := make([]string, len(s))
	for i, f := range s {
		parts[i] = fmt.Sprintf("%d:%s", f.call, f.kind)
	}
	return strings.Join(parts, ",")
}

func parseSchedule(text string) (s faultPlan, err error) {
	for part := range strings.SplitSeq(text, ",") {
		number, word, _ := strings.Cut(part, ":")
		call, err := strconv.Atoi(number)
		if err != nil || !slices.Contains(kinds(), kind(word)) {
			return nil, fmt.Errorf("%q is not a call's number, a colon and one of %v", part, kinds())
		}
		s = append(s, fault{call, kind(word)})
	}
	return s, nil
}

// effect is what a call does to the world.
type effect int

const (
	reads  effect = iota
	writes        // a client may send it again
	once          // it cannot be made safe to repeat, so no client sends it again
)

// op is an outside call.
type op struct {
	service, name string
	effect        effect
}

// failure is the error that the service's adapter would give.
func (o op) failure(unknown bool) error {
	message := o.service + " did not answer"
	switch o.service {
	case "model":
		return &model.Error{Status: 500, Message: message, Billed: unknown, Passing: true}
	case "mail":
		return &mail.Error{Message: message, Unknown: unknown}
	case "github":
		return &codehost.Error{Status: 502, Message: message, Unknown: unknown}
	}
	return errors.New(message)
}

// injector counts the calls, and says which to spoil.
type injector struct {
	schedule faultPlan
	calls    []op
	// struck describes the faults that have happened.
	struck []string
	down   map[op]time.Time
	// show, if set, hears of every call.
	show func(format string, args ...any)
}

func (in *injector) next(who string, o op, now time.Time) kind {
	n, spoil := len(in.calls), kind("")
	in.calls = append(in.calls, o)
	if i := slices.IndexFunc(in.schedule, func(f fault) bool { return f.call == n }); i >= 0 {
		spoil = in.schedule[i].kind
		in.struck = append(in.struck, fmt.Sprintf("%d: %s in the %s, at %s %s", n, spoil, who, o.service, o.name))
	}
	switch {
	case now.Before(in.down[o]):
		spoil = fail
	case spoil == outage:
		in.down[o], spoil = now.Add(outageLasts), fail
	case spoil == blackout:
		in.down[o], spoil = now.Add(outageLasts), lost
	}
	if in.show != nil {
		in.show("%4d %s %-10s %s %s %s", n, now.Format(time.TimeOnly), who, o.service, o.name, strings.ToUpper(string(spoil)))
	}
	return spoil
}

var errKilled = errors.New("the process was killed")

// process is one invocation of a function, or one job.
type process struct {
	*world
	name string
	// again delivers the same event to another process.
	again func()
	// dead keeps whatever a killed process goes on to do, such as tidying, from reaching the world.
	dead bool
}

// spawn runs a process to its end, within a Lambda's longest life.
func spawn[T any](w *world, name string, body func(context.Context, *process) (T, error)) (T, error) {
	ctx, stop := context.WithTimeout(w.t.Context(), 15*time.Minute)
	defer stop()
	p := &process{world: w, name: name, again: func() { _, _ = spawn(w, name, body) }}
	value, err := body(ctx, p)
	if p.dead {
		var none T
		return none, errKilled
	}
	return value, err
}

func (w *world) invoke(name string, body func(context.Context, *process) error) error {
	_, err := spawn(w, name, func(ctx context.Context, p *process) (struct{}, error) { return struct{}{}, body(ctx, p) })
	return err
}

// call is the one way out of a process.
func call[T any](p *process, o op, do func() (T, error)) (T, error) {
	var none T
	if p.dead {
		return none, errKilled
	}
	switch spoil := p.injector.next(p.name, o, p.now); {
	case spoil == fail:
		return none, o.failure(false)
	case spoil == lost:
		_, _ = do()
		return none, o.failure(true)
	case spoil == kill:
		_, _ = do()
		p.dead = true
		return none, errKilled
	case spoil == twin, spoil == repeat && o.effect == once:
		p.again()
	case spoil == repeat:
		_, _ = do()
	}
	return do()
}

func (p *process) do(o op, do func() error) error {
	_, err := call(p, o, func() (struct{}, error) { return struct{}{}, do() })
	return err
}
