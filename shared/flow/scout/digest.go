package scout

import (
	"context"
	"fmt"
	"strings"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/record"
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

// digest comes after the audit and spends what that left, so a digest never takes an audit's money.
func (s Scout) digest(ctx context.Context, run string) (Outcome, error) {
	return s.modelStep(ctx, run, record.Digest, func(c *Checkpoint) bool { return len(c.Digests) > 0 }, (*researchRun).writeDigests)
}

func (q *researchRun) writeDigests(ctx context.Context) error {
	choice, err := q.model(ctx, settings.Research)
	if err != nil {
		return err
	}
	for _, d := range q.Digests {
		if err := q.write(ctx, d, q.config(choice, secondPassShare)); err != nil {
			return err
		}
	}
	return nil
}

func (q *researchRun) write(ctx context.Context, d *Digest, config agent.Config) error {
	t, err := q.Topic(d.Topic)
	if err != nil {
		return err
	}
	past, err := heard(ctx, q.Env, q.repo, t.Name)
	if err != nil {
		return err
	}
	writer := digest.Writer{
		Editor:  digest.Editor{Documents: &q.Documents, Mask: q.with.Mask, Past: past},
		Sources: q.consult(t), Harness: q.Harness, Agent: agent.New(config),
	}
	if d.Draft == nil {
		if err := q.search(ctx, t, config); err != nil {
			return err
		}
		d.Draft = writer.Begin(ctx, t, q.caps.ResearchTurns)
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
		c, turn := d.Draft.Conversation, t.due(d.Topic)
		if c.End == agent.Finished {
			turn.Finish(t.Now())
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
