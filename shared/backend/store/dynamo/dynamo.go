// Package dynamo is the store.Backend of a stack: one DynamoDB table with the string keys "pk" and "sk".
//
// Reading needs dynamodb:GetItem and dynamodb:Query. Every commit is a transaction, which needs
// dynamodb:PutItem, and dynamodb:DeleteItem to delete.
package dynamo

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/saturday/saturday/shared/backend/store"
)

// Store is a table.
type Store struct {
	client *dynamodb.Client
	table  *string
}

// New returns the store in an existing table.
func New(cfg aws.Config, table string) *Store {
	return &Store{client: dynamodb.NewFromConfig(cfg), table: &table}
}

// Get implements store.Backend.
func (s *Store) Get(ctx context.Context, partition, key string) (store.Item, error) {
	if err := store.CheckKey(partition, key); err != nil {
		return store.Item{}, err
	}
	out, err := s.client.GetItem(ctx, &dynamodb.GetItemInput{
		TableName: s.table, Key: address(partition, key), ConsistentRead: new(true),
	})
	if err != nil {
		return store.Item{}, fmt.Errorf("read %s %s: %w", partition, key, err)
	}
	if len(out.Item) == 0 {
		return store.Item{}, store.ErrNotFound
	}
	return decode(partition, out.Item)
}

// List implements store.Backend.
func (s *Store) List(ctx context.Context, partition, prefix, after string) (store.Page, error) {
	if err := store.CheckList(partition, prefix, after); err != nil {
		return store.Page{}, err
	}
	query := s.query(partition, prefix)
	// DynamoDB refuses to start from a key outside the range.
	switch {
	case after != "" && strings.HasPrefix(after, prefix):
		query.ExclusiveStartKey = address(partition, after)
	case after > prefix:
		return store.Page{}, nil
	}
	// DynamoDB ends its own pages at 1 MB, and may send an empty one before the last.
	var items []store.Item
	for {
		query.Limit = new(int32(store.PageSize + 1 - len(items)))
		out, err := s.client.Query(ctx, query)
		if err != nil {
			return store.Page{}, fmt.Errorf("list %s: %w", partition, err)
		}
		for _, raw := range out.Items {
			item, err := decode(partition, raw)
			if err != nil {
				return store.Page{}, err
			}
			items = append(items, item)
		}
		if len(items) > store.PageSize || len(out.LastEvaluatedKey) == 0 {
			return store.PageOf(items), nil
		}
		query.ExclusiveStartKey = out.LastEvaluatedKey
	}
}

func (s *Store) query(partition, prefix string) *dynamodb.QueryInput {
	query := &dynamodb.QueryInput{
		TableName:                 s.table,
		ConsistentRead:            new(true),
		KeyConditionExpression:    new("#pk = :pk"),
		ExpressionAttributeNames:  map[string]string{"#pk": "pk"},
		ExpressionAttributeValues: attributes{":pk": text(partition)},
	}
	if prefix != "" {
		*query.KeyConditionExpression += " AND begins_with(#sk, :prefix)"
		query.ExpressionAttributeNames["#sk"] = "sk"
		query.ExpressionAttributeValues[":prefix"] = text(prefix)
	}
	return query
}

type attributes = map[string]types.AttributeValue

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func address(partition, key string) attributes {
	return attributes{"pk": text(partition), "sk": text(key)}
}

func encode(w store.Write) attributes {
	item := address(w.Partition, w.Key)
	item["version"] = number(w.Version + 1)
	item["value"] = &types.AttributeValueMemberB{Value: append([]byte{}, w.Value...)} // nil would be sent as null
	return item
}

func decode(partition string, raw attributes) (store.Item, error) {
	key, hasKey := raw["sk"].(*types.AttributeValueMemberS)
	version, hasVersion := raw["version"].(*types.AttributeValueMemberN)
	value, hasValue := raw["value"].(*types.AttributeValueMemberB)
	if !hasKey || !hasVersion || !hasValue {
		return store.Item{}, fmt.Errorf("partition %q holds an item that Saturday did not write; remove it from the table", partition)
	}
	n, err := strconv.ParseInt(version.Value, 10, 64)
	if err != nil {
		return store.Item{}, fmt.Errorf("the version of %s %s: %w", partition, key.Value, err)
	}
	return store.Item{Partition: partition, Key: key.Value, Version: n, Value: value.Value}, nil
}
