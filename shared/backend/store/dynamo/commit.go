package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/saturday/saturday/shared/backend/retry"
	"github.com/saturday/saturday/shared/backend/store"
)

// Commit implements store.Backend. Even one write goes as a transaction, because the SDK gives
// that a request token: when it resends after a lost answer, the write does not conflict with itself.
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	if err := store.CheckWrites(writes); err != nil || len(writes) == 0 {
		return err
	}
	actions := make([]types.TransactWriteItem, len(writes))
	for i, w := range writes {
		actions[i] = s.action(w)
	}
	policy := retry.Policy{Tries: 8, FirstWait: 20 * time.Millisecond, LongestWait: 2 * time.Second, Jitter: 1} // waits 2.5 s at most
	err := policy.Do(ctx, func() error {
		_, err := s.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions})
		switch {
		case cancelledFor(err, "ConditionalCheckFailed"):
			return store.ErrConflict
		case cancelledFor(err, "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"):
			return retry.Again(err)
		}
		return err
	})
	if err != nil && !errors.Is(err, store.ErrConflict) {
		return fmt.Errorf("save records: %w", err)
	}
	return err
}

func (s *Store) action(w store.Write) types.TransactWriteItem {
	condition, names, values := "attribute_not_exists(#pk)", map[string]string{"#pk": "pk"}, attributes(nil)
	if w.Version > 0 {
		condition, names, values = "#v = :v", map[string]string{"#v": "version"}, attributes{":v": number(w.Version)}
	}
	if w.Delete {
		return types.TransactWriteItem{Delete: &types.Delete{
			TableName: s.table, Key: address(w.Partition, w.Key),
			ConditionExpression: &condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
		}}
	}
	return types.TransactWriteItem{Put: &types.Put{
		TableName: s.table, Item: encode(w),
		ConditionExpression: &condition, ExpressionAttributeNames: names, ExpressionAttributeValues: values,
	}}
}

// cancelledFor reports whether err cancels a transaction for one of the reasons. The SDK retries none of them.
func cancelledFor(err error, codes ...string) bool {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	return ok && slices.ContainsFunc(cancelled.CancellationReasons, func(reason types.CancellationReason) bool {
		return slices.Contains(codes, aws.ToString(reason.Code))
	})
}
