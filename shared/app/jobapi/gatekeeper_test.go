package jobapi_test

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/saturday/saturday/shared/app/jobapi"
	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/flow/fix"
	"github.com/saturday/saturday/shared/flow/job"
	"github.com/saturday/saturday/shared/safety/jobidentity"
	"github.com/saturday/saturday/shared/safety/jobidentity/jobidentitytest"
	"github.com/saturday/saturday/shared/stage/build"
	"github.com/saturday/saturday/shared/testenv"
)

func pass() job.Credential {
	return job.Credential{ID: buildID, Token: "a token that the job made up"}
}

// upload adds a file, with every audit agreed.
func upload(path string) fix.Submission {
	s := fix.Submission{Outcome: build.Built}
	s.Patch = fmt.Appendf(nil, "diff --git a/%[1]s b/%[1]s\nnew file mode 100644\n--- /dev/null\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+new\n", path)
	for _, phase := range build.Phases() {
		if phase != phase.Subject() {
			s.Record.Audits = append(s.Record.Audits, build.Audit{Phase: phase, Agreed: true})
		}
	}
	return s
}

func TestOnlyTheDispatchedJobGetsAnything(t *testing.T) {
	r := newRig(t)
	type token = jobidentitytest.Token
	replace := func(old, with string) func(*token) {
		return func(k *token) { k.Workflow = strings.Replace(k.Workflow, old, with, 1); k.JobWorkflow = k.Workflow }
	}
	sign := func(spoil func(*token)) string {
		draft := r.issuer.Draft(r.job(), r.url)
		spoil(&draft)
		return r.issuer.Sign(draft)
	}
	sound := strings.Split(sign(func(*token) {}), ".")
	invalid, stranger, notYours := jobidentity.ErrInvalid, jobapi.ErrForbidden, job.ErrNotYours
	cases := map[string]struct {
		token string
		want  error
	}{
		"no token":                {"", invalid},
		"another's key":           {jobidentitytest.Serve(t).Sign(r.issuer.Draft(r.job(), r.url)), invalid},
		"unsigned":                {base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + sound[1] + ".", invalid},
		"another algorithm":       {sign(func(k *token) { k.Algorithm = jose.PS256 }), invalid},
		"another issuer":          {sign(func(k *token) { k.Issuer += "/other" }), invalid},
		"another audience":        {sign(func(k *token) { k.Audience = jwt.Audience{"https://github.com/acme"} }), invalid},
		"expired":                 {sign(func(k *token) { k.Expiry = jwt.NewNumericDate(time.Now().Add(-time.Second)) }), invalid},
		"not yet valid":           {sign(func(k *token) { k.NotBefore = jwt.NewNumericDate(time.Now().Add(time.Hour)) }), invalid},
		"another workflow":        {sign(replace(fix.Workflow, "ci.yml")), stranger},
		"another branch's file":   {sign(replace("heads/main", "heads/main-2")), stranger},
		"another branch":          {sign(func(k *token) { k.Ref = "refs/heads/topic" }), stranger},
		"a tag called main":       {sign(func(k *token) { k.Ref = "refs/tags/main" }), stranger},
		"a reusable workflow":     {sign(func(k *token) { k.JobWorkflow = "else/where/.github/workflows/x.yml@refs/heads/main" }), stranger},
		"another event":           {sign(func(k *token) { k.Event = "pull_request_target" }), stranger},
		"the same name":           {sign(func(k *token) { k.RepositoryID++ }), stranger},
		"no run":                  {sign(func(k *token) { k.Run = 0 }), stranger},
		"an unwatched repository": {sign(func(k *token) { k.Job = jobidentitytest.Dispatched("else/where", 9, fix.Workflow, theRun) }), stranger},
		"another repository": {sign(func(k *token) {
			k.Job = jobidentitytest.Dispatched(r.other.Name, r.other.Number, fix.Workflow, theRun)
		}), notYours},
		"another run": {sign(func(k *token) { k.Run++ }), notYours},
	}
	for _, state := range []record.BuildState{record.BuildStarting, record.BuildRunning} {
		for name, c := range cases {
			gate := r.with(func(context.Context, string) (string, error) { return c.token, nil })
			_, claimErr := gate.Claim(t.Context(), pass())
			if err := gate.Submit(t.Context(), pass(), 0, upload("b.txt")); !errors.Is(claimErr, c.want) || !errors.Is(err, c.want) || gate.Access.Key != "" {
				t.Errorf("%s: claim: %v; submit: %v; want %v", name, claimErr, err, c.want)
			}
		}
		if b := r.build(); b.State != state || b.Patch != "" {
			t.Fatalf("the build is %+v", b)
		}
		// The subject counts for nothing.
		gate := r.with(func(context.Context, string) (string, error) {
			return sign(func(k *token) { k.Subject = "repo:x@1/y@2" }), nil
		})
		_, err := gate.Claim(t.Context(), pass())
		r.ok(err)
	}
	if n := r.issuer.Fetches.Load(); n > 2 {
		t.Errorf("bad tokens cost the issuer %d requests", n)
	}
}

func TestAnUploadNeedsTheClaim(t *testing.T) {
	r := newRig(t)
	gate, rerun := r.as(r.job()), r.job()
	rerun.Attempt++
	testenv.Want(t, gate.Submit(t.Context(), pass(), 0, upload("b.txt")), job.ErrNotYours)
	_, err := gate.Claim(t.Context(), pass())
	r.ok(err)
	_, err = r.as(rerun).Claim(t.Context(), pass())
	testenv.Want(t, err, job.ErrNotYours)
	testenv.Want(t, r.as(rerun).Submit(t.Context(), pass(), 0, upload("b.txt")), job.ErrNotYours)
	if r.publish(); len(r.repo.PullRequests()) > 0 || r.submitted.Load() > 0 {
		t.Error("a refused upload was published")
	}
}

func TestThePolicyHoldsWhateverTheJobSays(t *testing.T) {
	for path, pulls := range map[string]int{"b.txt": 1, ".github/workflows/ci.yml": 0} {
		t.Run(path, func(t *testing.T) {
			r := newRig(t)
			gate := r.as(r.job())
			r.lose.Store(2)
			_, err := gate.Claim(t.Context(), pass())
			r.ok(err)
			r.lose.Store(1)
			r.ok(gate.Submit(t.Context(), pass(), 0, upload(path)))
			if r.publish(); len(r.repo.PullRequests()) != pulls || (pulls == 0) != strings.Contains(r.build().Why, "patch was refused") {
				t.Errorf("%d pull requests: %s", len(r.repo.PullRequests()), r.build().Why)
			}
			if tokens := r.issuer.Issued.Load(); tokens != 5 || gate.Access.Key != modelKey {
				t.Errorf("five tries took %d tokens, and got the key %q", tokens, gate.Access.Key)
			}
		})
	}
}

func TestTheKeyIsLentOnlyWhenItIsNeeded(t *testing.T) {
	t.Run("paused", func(t *testing.T) {
		r := newRig(t)
		gate := r.as(r.job())
		r.ok(r.Switches.Set(t.Context(), switches.Build, false))
		session, _, err := job.Begin(t.Context(), gate, buildID)
		r.ok(errors.Join(err, r.Switches.Set(t.Context(), switches.Build, true)))
		if err := session.Report(t.Context(), 0, fix.Report{}); gate.Access.Key != "" || !errors.As(err, new(job.StopError)) {
			t.Errorf("the key is %q, and a report gives %v", gate.Access.Key, err)
		}
	})
	t.Run("an exact edit", func(t *testing.T) {
		r := newRig(t)
		gate, b := r.as(r.job()), r.build()
		b.Approval = record.Approval{}
		r.ok(r.DB.Update(t.Context(), func(tx *record.Tx) error { tx.Put(b); return nil }))
		if _, err := gate.Claim(t.Context(), pass()); err != nil || gate.Access.Key != "" {
			t.Errorf("the key is %q, %v", gate.Access.Key, err)
		}
	})
}

func TestLargeCheckpoints(t *testing.T) {
	r := newRig(t)
	gate, noise := r.as(r.job()), make([]byte, 4<<20)
	_, _ = rand.Read(noise)
	prose := `"` + strings.Repeat("words ", 7<<20/6) + `"` // more than Lambda takes, until it is packed
	_, err := gate.Claim(t.Context(), pass())
	r.ok(err)
	for _, checkpoint := range []string{prose, `"` + base64.StdEncoding.EncodeToString(noise) + `"`} {
		_, err = gate.Report(t.Context(), pass(), 0, fix.Report{Checkpoint: json.RawMessage(checkpoint)})
		if checkpoint == prose {
			r.ok(err)
		} else {
			testenv.Want(t, err, job.ErrBadRequest)
		}
		if a, err := gate.Claim(t.Context(), pass()); string(a.Assignment.Checkpoint) != prose {
			t.Errorf("the checkpoint has %d bytes, %v", len(a.Assignment.Checkpoint), err)
		}
	}
}

func (r *rig) post(call, body string) (status int, answer map[string]string) {
	request, err := http.NewRequest(http.MethodPost, r.url+"/"+call, strings.NewReader(body))
	r.ok(err)
	request.Header.Set("Authorization", "Bearer "+r.issuer.Sign(r.issuer.Draft(r.job(), r.url)))
	response, err := new(http.Client).Do(request)
	r.ok(err)
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&answer) // a refusal is plain text
	return response.StatusCode, answer
}

func TestTheProgramComesWithItsChecksum(t *testing.T) {
	r := newRig(t)
	r.binary.File = filepath.Join(t.TempDir(), "saturday")
	if status, _ := r.post("binary", ""); status != http.StatusServiceUnavailable {
		t.Errorf("with no program the answer is %d", status)
	}
	r.ok(os.WriteFile(r.binary.File, []byte("program"), 0o600))
	_, link := r.post("binary", "")
	if stored, err := r.Blobs.Get(t.Context(), link["url"]); string(stored) != "program" || link["sha256"] != fmt.Sprintf("%x", sha256.Sum256(stored)) {
		t.Errorf("%v leads to %q, %v", link, stored, err)
	}
}

func TestMalformedRequests(t *testing.T) {
	r := newRig(t)
	for _, call := range []string{"claim", "report", "submit", "dry"} {
		for _, body := range []string{"", "{}"} {
			if status, _ := r.post(call, body); status != http.StatusBadRequest {
				t.Errorf("%s with %q: %d", call, body, status)
			}
		}
	}
}

// A job that is running while its stack is upgraded goes on sending these.
func TestTheJSONOfEachCall(t *testing.T) {
	r := newRig(t)
	credential := `"build":"` + buildID + `","token":"a token that the job made up"`
	call := func(name, fields string) map[string]json.RawMessage {
		answer, err := jobapi.Call[json.RawMessage, map[string]json.RawMessage](name).Make(t.Context(), r.as(r.job()).Client, []byte("{"+credential+fields+"}"))
		r.ok(err)
		return answer
	}
	if answer := call("claim", ""); !strings.Contains(string(answer["assignment"]), `"terms":`) || answer["orders"] == nil || answer["access"] == nil {
		t.Errorf("the claim gave %s", answer)
	}
	spent, err := json.Marshal(30 * money.Cent)
	r.ok(err)
	call("report", `,"phase":"plan","spent":`+string(spent))
	call("submit", `,"outcome":"objected","why":"no","spent":`+string(spent))
	if b := r.build(); b.State != record.BuildObjected || b.Spent != 30*money.Cent || len(b.Phases) != 1 {
		t.Errorf("the build is %+v", b)
	}
}

func TestIDs(t *testing.T) {
	for id, valid := range map[string]bool{
		record.NewID("github.com/acme/shop", "build"): true, jobapi.NewDryID(): true,
		"": false, buildID + "\n": false, buildID + "; ls": false, "../" + buildID: false, "::error::" + buildID: false,
	} {
		if jobapi.ValidID(id) != valid {
			t.Errorf("ValidID(%q) is not %v", id, valid)
		}
	}
}
