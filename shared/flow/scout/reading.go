package scout

import (
	"context"
	"slices"

	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/stage/readplan"
	"github.com/saturday/saturday/shared/stage/research"
)

// maxFreeSessions bounds the slices of a pass whose model costs nothing, and so has no cap to stop it.
const maxFreeSessions = 50

// reading hands out the sessions of one pass: first those that were interrupted, then a first look at each slice,
// then the look across slices, and further looks at the slices that yielded much.
type reading struct {
	*researchRun
	pass       *Pass
	choice     *model.Choice
	share      int
	stage      research.Researcher
	assignment research.Assignment
	background string
	// willTest is set if this run will try to reproduce its findings, and backlog counts the earlier ones among them.
	willTest bool
	backlog  int

	running map[*research.Session]bool
}

// read works on a pass until it is finished, or its share of the cap would not cover another session.
func (q *researchRun) read(ctx context.Context, p *Pass, choice *model.Choice, share int) error {
	t, err := topicOf(q.RepoContext, q.run, p.Topic)
	if err != nil {
		return err
	}
	config := q.config(choice, share+finishingShare)
	r := &reading{researchRun: q, pass: p, choice: choice, share: share, running: map[*research.Session]bool{}}
	r.stage = research.Researcher{
		Evidence: q.checker, Explorer: q.explorer(p.Base), Before: q.before(ctx, p.Base), Harness: q.Harness,
		Agent: agent.New(config), Tools: q.consult(t).Offered(), Reported: q.reported,
	}
	if err := r.offerTests(ctx); err != nil {
		return err
	}
	if r.background, err = q.sourcesSay(ctx, t, config); err != nil {
		return err
	}
	memory, err := q.recall(ctx)
	if err != nil {
		return err
	}
	all, _ := coverage.ScopeOf(q.Code, topic.Topic{}, q.Config.Ignore)
	r.assignment = research.Assignment{
		Repo: q.repo.Name, Topic: t, Files: readplan.SourceFirst(all), Rejections: memory.Rejections, Known: memory.Open, MaxTurns: q.caps.ResearchTurns,
		SliceBytes: r.pass.SliceBytes,
	}
	q.admitted = r.showProgress
	return agent.Parallel(ctx, choice.Parallel, func() (agent.Job, error) {
		session, err := r.next(ctx)
		if session == nil {
			return nil, err
		}
		r.running[session] = true
		return func(ctx context.Context) error { return r.converse(ctx, session) }, nil
	})
}

// offerTests lets the researcher run tests if they can run here, and notes whether findings will be reproduced.
func (r *reading) offerTests(ctx context.Context) error {
	tests, err := r.openTests(ctx)
	if tests != nil {
		r.stage.Tools = append(r.stage.Tools, tests.ForResearch()...)
	}
	if r.willTest = tests != nil || (r.with.TestsInJob && r.whyNoJob(ctx) == nil); !r.willTest {
		return err
	}
	untested, err := r.untested(ctx)
	r.backlog = len(untested)
	return err
}

func (r *reading) converse(ctx context.Context, s *research.Session) error {
	defer delete(r.running, s)
	if err := r.stage.Run(ctx, s); err != nil {
		return err
	}
	c := s.Conversation
	if tooLarge := c.End == agent.OutOfRoom && c.Turns == 0 && s.Angle == 0 && s.Slice.Bytes() > minSliceBytes; tooLarge {
		// The model's context is smaller than a slice, so what is left is planned again in smaller ones.
		if smaller := max(min(r.pass.SliceBytes, s.Slice.Bytes()/2), minSliceBytes); r.pass.SliceBytes > minSliceBytes {
			r.pass.SliceBytes, r.pass.Slices = smaller, slices.DeleteFunc(r.pass.Slices, func(other *research.Session) bool { return other == s })
			delete(r.plans, r.pass)
			return nil
		}
	}
	return r.storeApart(ctx, c)
}

// next returns a session to run, or nil if there is none for now.
func (r *reading) next(ctx context.Context) (*research.Session, error) {
	sessions := r.pass.Sessions()
	if i := slices.IndexFunc(sessions, func(s *research.Session) bool { return s.Conversation.End == "" && !r.running[s] }); i >= 0 {
		return sessions[i], nil
	}
	waiting, err := r.waiting(ctx, r.pass)
	if err != nil || r.stopped() {
		return nil, err
	}
	if len(waiting) > 0 && (len(sessions) == 0 || r.affords(waiting[0].Bytes(), true)) {
		s, err := r.begin(ctx, waiting[0], 0)
		if err == nil {
			r.setWaiting(r.pass, waiting[1:])
		}
		return s, err
	}
	firstLookRunning := slices.ContainsFunc(r.pass.firstLooks(), func(s *research.Session) bool { return r.running[s] })
	if !firstLookRunning && r.overviewDue() && (len(sessions) == 0 || r.affords(overviewBytes, false)) {
		return r.begin(ctx, coverage.Slice{}, 0)
	}
	if rich := r.richest(); rich != nil && len(waiting) == 0 && r.affords(rich.Slice.Bytes(), true) {
		return r.begin(ctx, rich.Slice, rich.Angle+1)
	}
	return nil, nil
}

// stopped reports whether another session is pointless: the money is gone, or the provider is down.
func (r *reading) stopped() bool {
	var breaker agent.Breaker
	for _, s := range r.pass.Sessions() {
		if end := s.Conversation.End; end != "" {
			breaker.Note(end)
		}
	}
	return breaker.Tripped()
}

// overviewDue holds once there are slices to compare, or if only the topic's sources have news.
func (r *reading) overviewDue() bool {
	sound := len(slices.DeleteFunc(r.pass.firstLooks(), func(s *research.Session) bool { return !s.Sound() }))
	return r.pass.Overview == nil && r.pass.Base == "" && (sound > 1 || (len(r.pass.Slices) == 0 && r.background != ""))
}

// richest returns the latest look at the slice that most deserves another.
func (r *reading) richest() (richest *research.Session) {
	for _, s := range r.pass.Slices {
		followed := slices.ContainsFunc(r.pass.Slices, func(later *research.Session) bool {
			return later.Angle > s.Angle && later.Slice.Parts[0] == s.Slice.Parts[0]
		})
		if !followed && !r.running[s] && s.WantsAnotherLook() && (richest == nil || len(s.Standing()) > len(richest.Standing())) {
			richest = s
		}
	}
	return richest
}

// affords reports whether a session that opens with so much source is likely to fit. It keeps back enough for
// the sessions that are running, for reviewing and reproducing what has been found, and if asked for the overview.
func (r *reading) affords(bytes int, keepForOverview bool) bool {
	price := r.choice.Price
	if price == (model.Price{}) {
		return !keepForOverview || len(r.pass.Slices) < maxFreeSessions
	}
	expected := r.Budget.Spent + usual.session(price, bytes)
	for s := range r.running {
		expected += usual.session(price, s.Slice.Bytes()) - s.Conversation.Cost
	}
	if keepForOverview && r.pass.Overview == nil && r.pass.Base == "" && len(r.pass.Slices) > 1 {
		expected += usual.session(price, overviewBytes)
	}
	later := usual.review(price) * money.Amount(len(r.reported()))
	if r.willTest {
		// Claims are still to come from the sessions that are running, and from this one.
		claims := r.backlog + len(r.reported()) + usual.claims*(len(r.running)+1)
		later += min(usual.reproduction(price)*money.Amount(claims), r.run.Cap.Percent(reproduceReserve))
	}
	return expected <= r.run.Cap.Percent(r.share) && expected+later <= r.run.Cap.Percent(secondPassShare)
}

func (r *reading) begin(ctx context.Context, slice coverage.Slice, angle int) (*research.Session, error) {
	a, overview := r.assignment, len(slice.Parts) == 0
	reported := r.reported()
	slices.Reverse(reported)
	a.Slice, a.Angle, a.Earlier, a.Known = slice, angle, r.pass.Slices, append(reported, a.Known...)
	if overview || len(r.pass.Slices) == 0 { // the sources' news is not paid for again with every slice
		a.Background = r.background
	}
	s, err := r.stage.Begin(ctx, a)
	switch {
	case err != nil:
		return nil, err
	case overview:
		r.pass.Overview = s
	default:
		r.pass.Slices = append(r.pass.Slices, s)
	}
	return s, nil
}

func (r *reading) showProgress() {
	at := flow.Progress{Doing: "research: " + r.pass.Topic, Unit: "slices", Total: r.pass.Waiting, Findings: len(r.reported())}
	for _, s := range r.pass.firstLooks() {
		if at.Total++; s.Conversation.End != "" {
			at.Done++
		}
	}
	for _, s := range r.pass.Sessions() {
		at.Turn += s.Conversation.Turns
	}
	at.Turn++
	r.report(at)
}
