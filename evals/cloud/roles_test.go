package cloud

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/saturday/saturday/evals/cloud/iam"
	"github.com/saturday/saturday/evals/cloud/rig"
	"github.com/saturday/saturday/shared/backend/blob"
	"github.com/saturday/saturday/shared/backend/blob/s3"
	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/store/dynamo"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/backend/vault/ssm"
	"github.com/saturday/saturday/shared/config/stack"
)

// TestWhoMayDoWhat lists, for each dangerous permission, the only functions that have it.
func TestWhoMayDoWhat(t *testing.T) {
	const name = stack.Name("saturday")
	deployed := rig.Template(t, string(name), map[string]string{"Bedrock": "yes"})
	secret := func(n vault.Name) iam.Call {
		return iam.Call{Action: "ssm:GetParameter", Resource: iam.ARN("ssm", "parameter"+name.Secrets()+"/"+string(n))}
	}
	token := func(alias string) iam.Call {
		return iam.Call{Action: "lambda:InvokeFunction", Resource: deployed.Functions["Broker"].ARN + alias}
	}
	table := func(action, partition string) iam.Call {
		return iam.Call{Action: action, Resource: iam.ARN("dynamodb", "table/"+deployed.Table.Name), LeadingKey: partition}
	}
	write := func(parameter string) iam.Call {
		return iam.Call{Action: "ssm:PutParameter", Resource: iam.ARN("ssm", "parameter"+parameter)}
	}
	for call, want := range map[iam.Call]string{
		secret(vault.GitHubApp):            "Broker",
		secret(vault.LinkKeys):             "Approval Briefer Sweeper",
		secret(vault.Passphrase):           "Approval",
		secret(vault.ModelKeyOf("openai")): "Briefer Evolver Gatekeeper Researcher",
		secret(vault.ModelKey):             "Briefer Evolver Gatekeeper Researcher",
		secret(vault.PeopleKey):            "Evolver",
		secret(vault.SealKeys):             "Gatekeeper",

		token(""):         "",
		token(":read"):    "Evolver Researcher Validator",
		token(":brief"):   "Sweeper",
		token(":approve"): "Approval Sweeper",
		token(":publish"): "Gatekeeper",

		table("dynamodb:PutItem", "effect"):       "Approval Briefer Evolver Gatekeeper Sweeper",
		table("dynamodb:PutItem", "reproduction"): "Gatekeeper Researcher Sweeper",
		table("dynamodb:PutItem", "case"):         "Evolver",
		table("dynamodb:PutItem", "finding"):      "Approval Gatekeeper Sweeper Validator",
		table("dynamodb:PutItem", "waiting"):      "Approval Gatekeeper Sweeper Validator",
		table("dynamodb:PutItem", "adoption"):     "",
		table("dynamodb:Scan", ""):                "",

		write(name.Switches() + "/all"):      "Approval",
		write(name.Settings()):               "",
		write(name.Secrets() + "/link-keys"): "",

		{Action: "s3:GetObject", Resource: "arn:aws:s3:::" + deployed.Bucket + "/mail/x.json"}:                    "Approval Briefer Sweeper",
		{Action: "bedrock:InvokeModel", Resource: "arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude"}: "Briefer Evolver Researcher",
	} {
		allowed := slices.DeleteFunc(slices.Sorted(maps.Keys(deployed.Functions)), func(id string) bool { return !deployed.Functions[id].Policy.Allows(call) })
		if got := strings.Join(allowed, " "); got != want {
			t.Errorf("%s is allowed to %q, want %q", call, got, want)
		}
	}
}

func TestATransactionMayFinishAnEffectAndStoreItsResult(t *testing.T) {
	deployed := rig.Template(t, "saturday", nil)
	request := httptest.NewRequest(http.MethodPost, "/", nil)
	request.Header.Set("Authorization", "Credential=key/date/region/dynamodb/aws4_request")
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810.TransactWriteItems")
	calls, err := iam.Needs(request, fmt.Appendf(nil, `{"TransactItems": [
		{"Delete": {"TableName": %[1]q, "Key": {"pk": {"S": "effect"}}}},
		{"Put": {"TableName": %[1]q, "Item": {"pk": {"S": "build"}}}}]}`, deployed.Table.Name))
	if err != nil || len(calls) != 4 {
		t.Fatalf("it needs %v, %v", calls, err)
	}
	for _, id := range []string{"Approval", "Briefer", "Gatekeeper", "Sweeper"} {
		for _, call := range calls {
			if !deployed.Functions[id].Policy.Allows(call) {
				t.Errorf("%s may not %s", id, call)
			}
		}
	}
}

func brokerAliases(t *testing.T, r *rig.Rig) {
	w, repo := watching(t, r, auditor(false))
	unwatched := w.GitHub.Add("acme/payroll", shop())
	for _, role := range codehost.Roles() {
		token, failure := rig.Invoke[codehost.Token](w.Stack, "Broker:"+string(role), map[string]string{"repo": repo.ID, "role": string(codehost.Publish)})
		repos, permissions := w.GitHub.Grant(token.Value)
		if failure != nil || !slices.Equal(repos, []string{repo.ID}) || !maps.Equal(permissions, role.Permissions()) {
			t.Errorf("%s got %v on %v, %v", role, permissions, repos, failure)
		}
	}
	for function, id := range map[string]string{"Broker": repo.ID, "Broker:read": unwatched.ID} {
		if _, failure := rig.Invoke[codehost.Token](w.Stack, function, map[string]string{"repo": id}); failure == nil || failure.Name != stack.Refused {
			t.Errorf("%s for %s: %v", function, id, failure)
		}
	}
}

// policyIsEnforced shows that the check under every other scenario can fail.
func policyIsEnforced(t *testing.T, r *rig.Rig) {
	w, _ := watching(t, r, auditor(false))
	ctx, researcher := t.Context(), w.As("Researcher")
	_, keyErr := ssm.New(researcher, w.Name.Secrets(), time.Now).Get(ctx, vault.LinkKeys)
	_, mailErr := s3.New(researcher, w.Outputs.Bucket).Get(ctx, "mail/x.json")
	writeErr := dynamo.New(researcher, w.Outputs.Table).Commit(ctx, []store.Write{
		{Partition: "run", Key: "a", Value: []byte("{}")}, {Partition: "effect", Key: "b", Value: []byte("{}")},
	})
	if denials := w.Denials(); len(denials) != 3 || keyErr == nil || mailErr == nil || writeErr == nil {
		t.Errorf("denials %q; errors %v, %v, %v", denials, keyErr, mailErr, writeErr)
	}

	const absent = "runs/maps/none.json"
	_, mayList := s3.New(researcher, w.Outputs.Bucket).Get(ctx, absent)
	_, mayNot := s3.New(w.As("Briefer"), w.Outputs.Bucket).Get(ctx, absent)
	if denials := w.Denials(); len(denials) != 1 || !errors.Is(mayList, blob.ErrNotFound) || !strings.Contains(mayNot.Error(), "AccessDenied") {
		t.Errorf("a missing key: denials %q; errors %v, %v", denials, mayList, mayNot)
	}

	sweeper := w.Template.Functions["Sweeper"]
	sweeper.Policy = slices.DeleteFunc(sweeper.Policy, func(s iam.Statement) bool { return s.Sid == "WriteRecords" })
	w.Template.Functions["Sweeper"] = sweeper
	w.Sweep()
	if denial := one(t, "denial", w.Denials()); !strings.Contains(denial, "Sweeper may not dynamodb:PutItem") {
		t.Errorf("the real binary, with a statement taken from its policy: %s", denial)
	}
}
