package web

import (
	"cmp"
	"context"

	"github.com/saturday/saturday/shared/backend/switches"
)

// position is a kill switch as it reads now.
type position struct {
	Name           switches.Name
	Allows         string
	On, Unreadable bool
}

func (v *visit) position(ctx context.Context, name switches.Name) position {
	on, err := v.Desk.Switches.On(ctx, name)
	v.log(ctx, err)
	return position{Name: name, Allows: allows(name), On: on && err == nil, Unreadable: err != nil}
}

// allows completes "Saturday may".
func allows(name switches.Name) string {
	return map[switches.Name]string{
		switches.All:      "do whatever the other switches allow",
		switches.Research: "audit your repositories, and pay a model to read them",
		switches.Email:    "send you email",
		switches.Approval: "take your answers and follow them up",
		switches.Build:    "build the fixes that you say Yes to",
		switches.AutoShip: "ship small fixes to documents without asking first",
		switches.Merge:    "merge its own pull requests once the merge check agrees",
		switches.Evolve:   "pay a model to propose changes to its own prompts",
	}[name]
}

// lever is the page of one switch.
type lever struct {
	position
	Heading, Action string
	Guard           guard
	Objection       *objection
}

// flip serves a pause link. Its subject is a switch, or empty for all. The link alone turns it off;
// turning it on is guarded.
func flip(ctx context.Context, v *visit) (p page, err error) {
	name := cmp.Or(switches.Name(v.link.Subject), switches.All)
	if name.Check() != nil {
		return gone(), nil //nolint:nilerr // the page is the answer
	}
	to := v.field("to")
	switch {
	case to == "off":
		// Nothing else is read first: pausing must work when little else does.
		return seeOther(v.self("")), v.Desk.Switches.Set(ctx, name, false)
	case v.posted() && to != "on":
		return badForm(), nil
	}
	l := lever{position: v.position(ctx, name), Action: v.self("")}
	l.Heading = l.heading(v.query("done") == "on")
	if l.On && !v.posted() {
		return show(l.Heading, "switch.html", l), nil
	}
	if l.Guard, err = v.guard(ctx); err != nil || !v.posted() {
		return show(l.Heading, "switch.html", l), err
	}
	if err = l.Guard.pass(ctx, v); err == nil {
		return seeOther(v.self("on")), v.Desk.Switches.Set(ctx, name, true)
	}
	if l.Objection = objectionTo(err); l.Objection == nil {
		return page{}, err
	}
	return show(l.Heading, "switch.html", l).withStatus(l.Objection.status), nil
}

func (p position) heading(resumed bool) string {
	switch {
	case p.Name != switches.All:
		return "The " + string(p.Name) + " switch is " + switches.Word(p.On)
	case !p.On:
		return "Saturday is paused"
	case resumed:
		return "Saturday is running again"
	default:
		return "Pause Saturday?"
	}
}
