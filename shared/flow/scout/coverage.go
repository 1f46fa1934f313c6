package scout

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/stage/readplan"
	"github.com/saturday/saturday/shared/stage/research"
)

// Why a file that could be read was not.
const (
	notReached = "not reached yet"
	notSound   = "its conversation did not end soundly"
)

// pass records what one pass read, and what it leaves owed.
func (t *tally) pass(ctx context.Context, p *Pass) error {
	subject, err := topicOf(t.study, t.run, p.Topic)
	if err != nil {
		return err
	}
	f, err := t.filesOf(ctx, t.study, t.before, p, t.base)
	if err != nil {
		return err
	}
	shown, hidden := shownIn(p), unshowable(t.study.Code, p, f.read)
	for _, file := range hidden { // it stays unread, and is no longer news
		text, err := t.study.Code.Text(ctx, file)
		if err != nil {
			return err
		}
		shown = append(shown, coverage.Read{Path: file, From: 1, Lines: strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1})
	}
	after := f.read.With(t.study.Code, shown)

	report := t.countFiles(p, f, after)
	unfinished := slices.ContainsFunc(p.firstLooks(), func(s *research.Session) bool { return !s.Sound() })
	if len(p.Slices) == 0 && p.Overview != nil {
		unfinished = !p.Overview.Sound()
	}
	readAll := p.Waiting == 0 && !unfinished && len(p.Sessions())+len(hidden) > 0
	report.Whole = readAll && !t.hasUnheard(p.Topic)
	t.Reports = append(t.Reports, report)
	failed := t.explain(p, report, hidden)
	if err := t.remember(ctx, subject, readAll, nil); err != nil || t.base != nil {
		return err
	}
	if p.Base == "" {
		for _, file := range after.Deleted(t.study.Code) {
			delete(after, file)
		}
	}
	key, err := t.store(ctx, p.Topic, after)
	t.mark(subject, report, key, readAll, failed || t.secondPassBroke())
	return err
}

// shownIn lists the lines that reached the model in the sessions that ended soundly. In a review of changes only the
// slices count, since reading a file as it is now does not show what was removed from it.
func shownIn(p *Pass) (shown []coverage.Read) {
	for _, s := range p.Sessions() {
		switch {
		case !s.Sound():
		case p.Base == "":
			shown = append(shown, s.Conversation.Shown...)
		default:
			shown = append(shown, s.Slice.Reads()...)
		}
	}
	return shown
}

// unshowable lists the newly changed text files that have a line too long to show.
func unshowable(code *snapshot.Snapshot, p *Pass, read coverage.Coverage) (files []string) {
	for _, u := range p.Unreadable {
		if e, _ := code.Stat(u.Path); p.Base != "" && u.Reason == readplan.LongLine && read[u.Path].ID != e.ID {
			files = append(files, u.Path)
		}
	}
	return files
}

// countFiles adds the files of a pass to the run's coverage, and returns the pass's own count.
func (t *tally) countFiles(p *Pass, f passFiles, after coverage.Coverage) briefing.Pass {
	report := briefing.Pass{Topic: p.Topic}
	reasons, bytesRead, bytesLeft := map[string]string{}, 0, p.WaitingBytes
	for _, s := range p.Sessions() {
		report.Turns += s.Conversation.Turns
	}
	for _, s := range p.firstLooks() {
		if s.Sound() {
			bytesRead += s.Slice.Bytes()
			continue
		}
		bytesLeft += s.Slice.Bytes()
		for _, file := range s.Slice.Paths() {
			reasons[file] = notSound
		}
	}
	if bytesLeft > 0 && bytesRead > 0 {
		t.Coverage.RunsLeft = max(t.Coverage.RunsLeft, (bytesLeft+bytesRead-1)/bytesRead)
	}
	for _, u := range p.Unreadable {
		reasons[u.Path] = u.Reason
	}
	note := func(file string, read bool) {
		reason := cmp.Or(reasons[file], notReached)
		if report.Files++; read {
			report.Read, reason = report.Read+1, ""
		}
		t.unread[file] = cmp.Or(t.unread[file], reason)
	}
	for _, e := range f.scope {
		note(e.Path, after.Covers(e))
	}
	for _, file := range f.deleted {
		note(file, after[file].ID == "")
	}
	for _, u := range f.leftOut {
		t.unread[u.Path] = u.Reason
	}
	return report
}

// mark moves a topic in the queue, or the review of changes on to this commit. A run aimed at some paths moves neither.
func (t *tally) mark(subject topic.Topic, report briefing.Pass, key string, readAll, failed bool) {
	narrowed := len(t.run.Aim.Paths) > 0
	if subject.Name == topic.Changes {
		if t.after.Reviewed.Coverage = key; readAll && !narrowed {
			t.after.Reviewed.Commit = t.run.Commit
		}
		return
	}
	due := t.due(subject.Name)
	due.Coverage, due.Brief = key, coverage.BriefHash(subject)
	if narrowed && t.run.Aim.Ask == "" {
		return
	}
	switch due.Read, due.Files = report.Read, report.Files; {
	case report.Whole:
		due.Finish(t.Now())
	case failed:
		due.Fail(t.Now())
	default:
		due.Yield(t.Now())
	}
}
