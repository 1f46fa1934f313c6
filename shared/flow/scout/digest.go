package scout

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/domain/topic"
	"github.com/saturday/saturday/shared/llm/agent"
	"github.com/saturday/saturday/shared/stage/digest"
)

// Digest is one morning brief that the run means to write. Draft is nil until it begins.
type Digest struct {
	Topic string        `json:"topic"`
	Draft *digest.Draft `json:"draft,omitempty"`
}

// chooseDigests takes every wanted digest that has news, and returns the topics that are audits.
func (q *researchRun) chooseDigests(ctx context.Context, wanted []topic.Topic) (audits []topic.Topic, err error) {
	for _, t := range wanted {
		if !t.Digest {
			if !q.run.Digests {
				audits = append(audits, t)
			}
			continue
		}
		switch news, err := q.gather(ctx, t); {
		case err != nil:
			return nil, err
		case len(t.Sources) == 0:
			q.incomplete(briefing.IncompleteReason{Cause: "configuration", Text: fmt.Sprintf("The digest %s has nothing to gather from; list its sources in %s.", t.Name, t.File)})
		case news:
			q.Digests = append(q.Digests, &Digest{Topic: t.Name})
		default:
			q.skip(t)
		}
	}
	return audits, nil
}

// digest writes the briefs. They come after the audit and spend what it left, so they never cost it its turn.
func (q *researchRun) digest(ctx context.Context) error {
	if len(q.Digests) == 0 {
		return nil
	}
	choice, err := q.with.Models(ctx, settings.Research)
	if err != nil {
		return err
	}
	if choice == nil {
		return errors.New("this run began with a model, and none is named now")
	}
	for _, d := range q.Digests {
		if err := q.write(ctx, d, q.runner(choice, secondPassShare)); err != nil {
			return err
		}
	}
	return nil
}

func (q *researchRun) write(ctx context.Context, d *Digest, runner agent.Runner) error {
	t, err := q.Topic(d.Topic)
	if err != nil {
		return err
	}
	past, err := heard(ctx, q.Env, q.repo, t.Name)
	if err != nil {
		return err
	}
	writer := digest.Writer{
		Editor:  digest.Editor{Library: &q.Documents, Mask: q.with.Mask, Past: past},
		Sources: q.consult(t), Harness: q.Harness, Runner: runner,
	}
	if d.Draft == nil {
		if err := q.search(ctx, t, runner); err != nil {
			return err
		}
		d.Draft = writer.Begin(t, q.caps.ResearchTurns)
	}
	q.follow("digest: "+t.Name, d.Draft.Conversation)
	return writer.Run(ctx, d.Draft)
}

// digests puts each brief that has items into the briefing, and records how far its topic got.
func (t *tally) digests(ctx context.Context) error {
	for _, d := range t.Digests {
		if d.Draft == nil || d.Draft.Conversation.End == "" {
			continue // research gave up, and said why
		}
		subject, err := t.study.Topic(d.Topic)
		if err != nil {
			return err
		}
		c, turn := d.Draft.Conversation, coverage.Find(t.turns, d.Topic)
		if c.End == agent.Finished {
			turn.Finish("", t.Now())
		} else {
			turn.Fail(t.Now())
			t.incomplete(briefing.IncompleteReason{Cause: "digest-" + d.Topic, Text: fmt.Sprintf(
				"The digest %s could not finish: %s. It will be tried again.", d.Topic, strings.TrimSuffix(c.Detail, "."))})
		}
		if len(d.Draft.Items) > 0 {
			heading := fmt.Sprintf("Morning brief on %s, %s", d.Topic, t.Now().Format("2 January 2006"))
			t.Sections = append(t.Sections, briefing.Section{Heading: heading, Items: d.Draft.Items})
		}
		if d.Draft.Refused != "" {
			t.Notes = append(t.Notes, fmt.Sprintf("An item for the digest %s was turned down: %s.", d.Topic, d.Draft.Refused))
		}
		if err := t.remember(ctx, subject, c.End == agent.Finished, d.Draft.Items); err != nil {
			return err
		}
	}
	return nil
}
