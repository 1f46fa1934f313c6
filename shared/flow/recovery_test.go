package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/decision"
)

// noCoverage fails the validator after it has stored its findings.
type noCoverage struct{ blob.Store }

func (n noCoverage) Put(ctx context.Context, key string, data []byte) error {
	if strings.HasPrefix(key, "coverage/") {
		return errors.New("the disk is full")
	}
	return n.Store.Put(ctx, key, data)
}

func TestAValidatorThatGivesUpStillBriefsWhatItStored(t *testing.T) {
	r := newRig(t, shop())
	r.researcher, r.Blobs = reports("store.go", injection()), noCoverage{r.Blobs}
	r.want(r.scout("security"), briefing.Incomplete, 1, finding.Kept)
	r.contains(r.resend.Sent()[0].Text, injection().Title)
	r.contains(r.resend.Sent()[0].Text, "the disk is full")
}

type hidden struct{ flow.Code }

func (hidden) Head(context.Context, *record.Repo) (string, error) {
	return "", &codehost.Error{Message: "the App is not installed", Final: true}
}

func TestAYesWhoseCodeIsOutOfReachIsHandedBack(t *testing.T) {
	r := newRig(t, shop())
	r.researcher = reports("store.go", injection())
	id := r.scout("security").Findings[0].ID
	r.code = hidden{}
	decider := r.decider()
	decider.Effects.Handlers[record.TellOutcome] = r.post().Outcomes()
	f := must(decider.Decide(t.Context(), id, decision.Reply{Answer: finding.Yes}))
	left, sent := must(record.List[record.Effect](t.Context(), r.DB, "")), r.resend.Sent()
	if f.State != finding.Waiting || len(left) > 0 || len(sent) != 2 {
		t.Fatalf("it is %s, with %d effects left and %d emails", f.State, len(left), len(sent))
	}
	r.contains(sent[1].Text, "the App is not installed")
	r.contains(sent[1].Text, "Try again")
}
