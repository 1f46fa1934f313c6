package build

import "slices"

// Phase is one of a build's eight conversations, and the name of its prompt.
type Phase string

// The phases, in order.
const (
	Planning       Phase = "plan"
	AuditResearch  Phase = "audit-research"
	AuditTrace     Phase = "audit-trace"
	AuditBreakage  Phase = "audit-breakage"
	Implementing   Phase = "implement"
	AuditFix       Phase = "audit-fix"
	AuditScope     Phase = "audit-scope"
	AuditAftermath Phase = "audit-aftermath"
)

// Phases lists the phases in order.
func Phases() []Phase {
	return []Phase{Planning, AuditResearch, AuditTrace, AuditBreakage, Implementing, AuditFix, AuditScope, AuditAftermath}
}

// Title names a phase for people.
func (p Phase) Title() string {
	return map[Phase]string{
		Planning:       "Plan",
		AuditResearch:  "Is the research done?",
		AuditTrace:     "Does it hold when traced another way?",
		AuditBreakage:  "What else would the plan break?",
		Implementing:   "Implement",
		AuditFix:       "Does the change fix the finding?",
		AuditScope:     "Is it the plan, and nothing more?",
		AuditAftermath: "What else does the change break?",
	}[p]
}

// Number is the phase's position, from 1 to 8. It is 0 for an unknown phase.
func (p Phase) Number() int { return slices.Index(Phases(), p) + 1 }

// IsAudit reports whether the phase judges another's work.
func (p Phase) IsAudit() bool { return p != p.Subject() }

// Subject is the phase whose work this one does or judges: Planning or Implementing.
func (p Phase) Subject() Phase {
	if p.Number() < Implementing.Number() {
		return Planning
	}
	return Implementing
}

// next is empty after the last phase.
func (p Phase) next() Phase { return append(Phases(), "")[p.Number()] }
