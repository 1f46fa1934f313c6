package faults

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/store/dynamo"
	"github.com/saturday/saturday/shared/testenv/moto"
)

// motoTables starts moto, and gives each world an empty table in it.
func motoTables(t *testing.T) func(*testing.T) store.Backend {
	_, cfg := moto.Start(t)
	client, made := dynamodb.NewFromConfig(cfg), 0
	return func(t *testing.T) store.Backend {
		made++
		table := fmt.Sprint("records-", made)
		must(client.CreateTable(t.Context(), &dynamodb.CreateTableInput{
			TableName: &table, BillingMode: types.BillingModePayPerRequest,
			KeySchema:            []types.KeySchemaElement{{AttributeName: new("pk"), KeyType: "HASH"}, {AttributeName: new("sk"), KeyType: "RANGE"}},
			AttributeDefinitions: []types.AttributeDefinition{{AttributeName: new("pk"), AttributeType: "S"}, {AttributeName: new("sk"), AttributeType: "S"}},
		}))
		return dynamo.New(cfg, table)
	}
}
