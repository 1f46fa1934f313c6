// Package build turns a finding into a patch, in eight phases: a plan, three audits of it, the change,
// and three audits of that. Each phase is a fresh conversation.
//
// The change lives in memory, laid over a snapshot. Package writepolicy checks every edit and then the whole patch, so
// nothing here relies on a model following its prompt.
package build

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/repo/sandbox"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/repo/testrun"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

//go:embed prompts/*.md
var prompts embed.FS

// Prompts returns this stage's part of the harness.
func Prompts() []harness.File { return harness.Prompts(prompts) }

// maxRounds is how many versions of the plan, and of the change, may be audited.
const maxRounds = 3

// Builder builds on one commit.
type Builder struct {
	Base    *snapshot.Snapshot
	Rules   writepolicy.Rules
	Harness harness.Harness
	Mask    redact.Masker
	// Lint runs the base branch's linter. It may be nil.
	Lint func(context.Context, *snapshot.Snapshot) (sandbox.Result, error)
	// Tests prepares Base's tests, or returns a *testrun.Unavailable. It may be nil.
	Tests func(context.Context) (testrun.Suite, error)
	// Writer plans and implements; without one, only a finding's exact edits can be made.
	// Auditor is the Writer unless it is set.
	Writer, Auditor agent.Agent
	// AddsNoTests tells every phase that the change must add no test, because the finding may not be shown in public.
	AddsNoTests bool
	// Turns caps each conversation. Zero means the default cap.
	Turns int
	// Progress, unless nil, is called as each phase begins or resumes.
	Progress func(Phase)
}

// Run continues a build until s.Outcome is set; the caller then stores s once more. An error is an
// interruption, after which the state that was last saved can be run again.
func (b Builder) Run(ctx context.Context, s *State) error {
	if s.Phase.Number() == 0 {
		return fmt.Errorf("the build is in an unknown phase, %q", s.Phase)
	}
	if b.Rules.Mask == nil {
		b.Rules.Mask = b.Mask
	}
	b.Harness = harness.New(Prompts()...).With(b.Harness.Files()...) // the defaults ensure that no audit has an empty prompt
	b.Turns = cmp.Or(b.Turns, repoconfig.DefaultCaps().BuildTurns)
	j := &job{Builder: b, State: s, code: b.Base.With(s.Edits...)}
	if s.Outcome != "" {
		return nil
	}
	if err := j.openTests(ctx); err != nil {
		return err
	}
	for s.Outcome == "" {
		if err := j.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// job is a build while it runs.
type job struct {
	Builder
	State *State
	code  *snapshot.Snapshot // Base with State.Edits

	suite    testrun.Suite // nil if tests cannot run
	baseline testrun.Result
}

func (j *job) step(ctx context.Context) error {
	s := j.State
	begun := s.Conversation != nil || len(s.Past) > 0
	switch {
	case s.Exact, !begun && len(s.Finding.Edits) > 0 && (s.Note == "" || j.Writer == nil): // a note is for a model to read
		return j.exact(ctx)
	case j.Writer == nil:
		s.end(Failed, "this finding has no exact fix, so building it takes a model; name one with --model or SATURDAY_MODEL")
		return nil
	}
	if err := j.converse(ctx); err != nil || s.Outcome != "" {
		return err
	}
	return j.conclude(ctx)
}

// converse runs the current phase's conversation until it ends, or a tool ends the build.
func (j *job) converse(ctx context.Context) error {
	s, tools := j.State, j.tools()
	if j.Progress != nil {
		j.Progress(s.Phase)
	}
	if s.Phase == Implementing {
		if err := j.addReproduction(ctx); err != nil {
			return err
		}
	}
	if s.Conversation == nil {
		opening, err := j.opening(ctx)
		if err != nil {
			return err
		}
		s.Conversation = agent.Open(j.system(), opening, tools, j.Turns)
	}
	speaker := j.Writer
	if s.Phase.IsAudit() && j.Auditor != nil {
		speaker = j.Auditor
	}
	if err := speaker.Run(ctx, s.Conversation, tools); !errors.Is(err, agent.ErrInterrupted) {
		return err
	}
	return nil
}

// conclude acts on a conversation that has ended.
func (j *job) conclude(ctx context.Context) error {
	s, c := j.State, j.State.Conversation
	why := fmt.Sprintf("in phase %d of 8 (%s), %s", s.Phase.Number(), s.Phase, j.tidy(c.Detail, maxReason))
	switch {
	case c.End.Capped():
		s.stopAt(map[agent.Ending]Limit{agent.OutOfTurns: Turns, agent.OutOfMoney: Dollars, agent.OutOfRoom: Room}[c.End], why)
		return nil
	case c.End != agent.Finished && s.Phase.IsAudit():
		s.rule(false, "This audit could not be read, which counts as an objection: "+j.tidy(c.Detail, maxReason))
	case c.End != agent.Finished:
		s.end(Failed, why)
		return nil
	case s.Phase == Implementing:
		if _, err := j.lint(ctx); err != nil {
			return err
		}
	}
	return j.advance(ctx)
}

// advance enters the next phase. After the third audit it goes forward, goes back to the writer, or ends the build.
func (j *job) advance(ctx context.Context) error {
	s := j.State
	next, subject, against := s.Phase.next(), s.Phase.Subject(), objections(s.Audits)
	switch {
	case next != "" && next.IsAudit():
		s.enter(next)
	case len(against) > 0 && s.round() >= maxRounds:
		s.end(Objected, fmt.Sprintf("an audit still objected after %d rounds: %s", maxRounds, against[0].Reason))
	case len(against) > 0:
		i := slices.IndexFunc(s.Audits, func(a Audit) bool { return a.Phase.Subject() == subject })
		s.Earlier, s.Audits = append(s.Earlier, s.Audits[i:]...), s.Audits[:i]
		s.enter(subject)
	case next != "":
		s.enter(next)
	default:
		return j.finish(ctx)
	}
	return nil
}

// finish checks the whole patch against the current write policy, and then against the tests.
func (j *job) finish(ctx context.Context) error {
	diff, err := j.diff(ctx, j.code, j.State.Edits)
	if err != nil {
		return err
	}
	switch verdict := j.Rules.Judge(j.Base, diff); {
	case verdict.OverCap:
		j.State.stopAt(Size, strings.Join(verdict.Reasons, "; "))
	case !verdict.Allowed:
		j.State.end(Failed, "the policy refuses the change: "+strings.Join(verdict.Reasons, "; "))
	default:
		return j.handOver(ctx, diff)
	}
	return nil
}

// handOver ends the build with its patch, unless the tests fail.
func (j *job) handOver(ctx context.Context, diff []byte) error {
	if _, err := j.lint(ctx); err != nil {
		return err
	}
	if err := j.checkTests(ctx); err != nil {
		return err
	}
	if j.State.Tests.Failing() {
		j.State.end(Failed, failure(j.State.Tests))
		return nil
	}
	j.State.Patch = diff
	j.State.end(Built, "")
	return nil
}

// lint returns the linter's result for the latest edit, and runs it at most once for that edit.
func (j *job) lint(ctx context.Context) (sandbox.Result, error) {
	if j.State.Lint != nil {
		return *j.State.Lint, nil
	}
	result := sandbox.Result{Output: "The linter did not run: this repository has none set."}
	if j.Lint != nil {
		var err error
		if result, err = j.Lint(ctx, j.code); err != nil {
			return result, err
		}
	}
	result.Output = j.Mask.Mask(result.Output)
	j.State.Lint = &result
	return result, nil
}

// round counts the versions of the current subject, this one included.
func (s *State) round() int {
	if last := len(s.Earlier) - 1; last >= 0 && s.Earlier[last].Phase.Subject() == s.Phase.Subject() {
		return s.Earlier[last].Round + 1
	}
	return 1
}

// rule records the current audit's verdict. Concluding a phase twice, as after an interruption, records it once.
func (s *State) rule(agreed bool, reason string) {
	s.Audits = slices.DeleteFunc(s.Audits, func(a Audit) bool { return a.Phase == s.Phase })
	s.Audits = append(s.Audits, Audit{Phase: s.Phase, Angle: s.Phase.Title(), Round: s.round(), Agreed: agreed, Reason: reason})
}

// tidy cleans and shortens a model's text before it is stored.
func (j *job) tidy(text string, runes int) string {
	return escape.Cut(strings.TrimSpace(j.Mask.Mask(text)), runes)
}
