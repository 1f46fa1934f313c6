package fix

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/config/repoconfig"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/finding"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

// wholeKeys masks a key only if it sees the line that opens it, as is so for a PEM block.
type wholeKeys struct{}

func (wholeKeys) Mask(text string) string {
	if strings.Contains(text, "BEGIN") {
		return strings.ReplaceAll(text, "hunter2", "[masked]")
	}
	return text
}

func TestTheStoredDiffHoldsNoSecret(t *testing.T) {
	const key = "BEGIN\n1\n2\n3\n4\n5\nhunter2\n"
	before := snapshot.FromFiles(map[string]string{"app.py": key + "old\n", ".env": "A=hunter2\n"})
	after := before.With(snapshot.Change{Path: "app.py", Data: []byte(key + "new\n")}, snapshot.Change{Path: ".env", Delete: true})
	p := Publisher{Env: flow.Env{Blobs: blob.Memory()}, Mask: wholeKeys{}}
	stored, err := p.storeDiff(t.Context(), "b", before, after, []string{".env", "app.py"})
	if err != nil {
		t.Fatal(err)
	}
	files, err := record.Load[[]finding.FileDiff](t.Context(), p.Blobs, stored)
	if err != nil || (*files)[0].Hunks != "" || (*files)[1].Hunks != "@@ -5,4 +5,4 @@\n 4\n 5\n [masked]\n-old\n+new\n" {
		t.Errorf("the diff is %q, %v", files, err)
	}
}

func TestOffersForSeveralFindingsAskTheCodeHostOnce(t *testing.T) {
	asked := 0
	offers := Planner{
		Env: flow.Env{DB: record.Open(store.Memory()), Switches: switches.Stored(store.Memory()), Now: time.Now}, Settings: settings.Settings{Caps: repoconfig.DefaultCaps()},
		SetUp: func(context.Context, *record.Repo) (string, error) { asked++; return "", nil },
	}.Cached()
	for range 3 {
		offer, err := offers.Offer(t.Context(), &record.Repo{ID: "shop"}, finding.Finding{Edits: []finding.Edit{{Path: "README.md", Line: 1, Old: "a", New: "b"}}})
		if err != nil || !offer.Possible || asked != 1 {
			t.Fatalf("the offer is %+v, %v, after %d requests", offer, err, asked)
		}
	}
}
