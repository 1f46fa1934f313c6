package rig

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/saturday/saturday/shared/backend/store"
	"github.com/saturday/saturday/shared/backend/store/dynamo"
)

// instant also finds the time of a build's leave, with what leads up to it. That one is sealed, and must not move.
var instant = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"leave":\{[^{}]*?"at":)?"2\d{3}-\d\d-\d\dT[\d:.]+(?:Z|[+-][\d:]+)"`)
})

// Age stands for time passing. The binaries keep the real clock, so every instant in the records is moved back.
func (s *Stack) Age(by time.Duration) {
	ctx, backend := context.Background(), dynamo.New(s.AWS, s.Template.Table.Name)
	pages := dynamodb.NewScanPaginator(dynamodb.NewFromConfig(s.AWS), &dynamodb.ScanInput{TableName: &s.Template.Table.Name})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if s.check(err); err != nil {
			return
		}
		for _, item := range page.Items {
			partition, key := item["pk"].(*types.AttributeValueMemberS), item["sk"].(*types.AttributeValueMemberS)
			s.check(age(ctx, backend, partition.Value, key.Value, by))
		}
	}
}

func age(ctx context.Context, backend store.Backend, partition, key string, by time.Duration) error {
	for {
		item, err := backend.Get(ctx, partition, key)
		if errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		aged := instant().ReplaceAllStringFunc(string(item.Value), func(quoted string) string {
			at, err := time.Parse(time.RFC3339Nano, strings.Trim(quoted, `"`))
			if err != nil {
				return quoted
			}
			return `"` + at.Add(-by).Format(time.RFC3339Nano) + `"`
		})
		err = backend.Commit(ctx, []store.Write{{Partition: partition, Key: key, Version: item.Version, Value: []byte(aged)}})
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}
