package dynamo

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/store/storetest"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
)

func TestConforms(t *testing.T) {
	_, cfg := moto.Start(t)
	s := New(cfg, "records")
	_, err := s.client.CreateTable(t.Context(), &dynamodb.CreateTableInput{
		TableName: s.table, BillingMode: types.BillingModePayPerRequest,
		KeySchema:            []types.KeySchemaElement{{AttributeName: new("pk"), KeyType: "HASH"}, {AttributeName: new("sk"), KeyType: "RANGE"}},
		AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("pk"), AttributeType: "S"}, {AttributeName: new("sk"), AttributeType: "S"}},
	})
	testenv.Want(t, err, nil)
	storetest.Conform(t, s)
}

// scripted gives answers that moto never does, to requests that must each hold a phrase.
func scripted(t *testing.T, phrase string, answers ...string) *Store {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), phrase) {
			t.Errorf("no %s in %s", phrase, body)
		}
		answer := answers[min(int(calls.Add(1)), len(answers))-1]
		if strings.Contains(answer, "__type") {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(server.Close)
	return New(moto.Config(server.URL), "records")
}

func TestAClashIsRetried(t *testing.T) {
	clash := `{"__type":"TransactionCanceledException","CancellationReasons":[{"Code":"None"},{"Code":"TransactionConflict"}]}`
	s := scripted(t, "ClientRequestToken", clash, clash, "{}")
	testenv.Want(t, s.Commit(t.Context(), []store.Write{{Partition: "p", Key: "k"}}), nil)
}

func TestListReadsConsistentlyPastAnEmptyPage(t *testing.T) {
	s := scripted(t, `"ConsistentRead":true`, `{"Items":[],"LastEvaluatedKey":{"sk":{"S":"a"}}}`,
		`{"Items":[{"sk":{"S":"b"},"version":{"N":"1"},"value":{"B":""}}]}`)
	if page, err := s.List(t.Context(), "p", "", ""); len(page.Items) != 1 {
		t.Errorf("got %v, %v", page, err)
	}
}
