package web

import (
	"cmp"
	"context"

	"github.com/saturday/saturday/shared/backend/switches"
)

// switchState is a kill switch as it reads now.
type switchState struct {
	Name           switches.Name
	Allows         string
	On, Unreadable bool
}

func (v *visit) readSwitch(ctx context.Context, name switches.Name) switchState {
	on, err := v.Env.Switches.On(ctx, name)
	v.log(ctx, err)
	return switchState{Name: name, Allows: allows(name), On: on && err == nil, Unreadable: err != nil}
}

// allows completes "Saturday may".
func allows(name switches.Name) string {
	return map[switches.Name]string{
		switches.All:      "do whatever the other switches allow",
		switches.Research: "audit your repositories, and pay a model to read them",
		switches.Email:    "send you email",
		switches.Approval: "accept your answers and act on them",
		switches.Build:    "build the fixes that you say Yes to",
		switches.AutoShip: "make and merge small fixes to documents without asking first",
		switches.Merge:    "merge its own pull requests once the merge check agrees",
		switches.Evolve:   "pay a model to propose changes to its own prompts",
	}[name]
}

// switchPage is the page of one switch.
type switchPage struct {
	switchState
	form
}

// serveSwitch serves a pause link. Its subject is a switch, or empty for all. The link alone turns it off;
// turning it on needs the passphrase.
func serveSwitch(ctx context.Context, v *visit) (p page, err error) {
	name := cmp.Or(switches.Name(v.link.Subject), switches.All)
	if name.Check() != nil {
		return notFound(), nil //nolint:nilerr // the page is the answer
	}
	to := v.field("to")
	switch {
	case to == "off":
		// Nothing else is read first: pausing must work when little else does.
		return seeOther(v.self("")), v.Env.Switches.Set(ctx, name, false)
	case v.posted() && to != "on":
		return badForm(), nil
	}
	s := switchPage{switchState: v.readSwitch(ctx, name), form: form{Action: v.self("")}}
	s.Heading = s.heading(v.query("done") == "on")
	shown := show(s.Heading, "switch.html", &s)
	if s.On && !v.posted() {
		return shown, nil
	}
	if s.Guard, err = v.guard(ctx); err != nil || !v.posted() {
		return shown, err
	}
	if err = s.Guard.check(ctx, v); err == nil {
		return seeOther(v.self("on")), v.Env.Switches.Set(ctx, name, true)
	}
	return s.refuse(shown, err)
}

func (p switchState) heading(resumed bool) string {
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
