package s3

import (
	"context"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Link returns an address at which anyone can read a blob for a while, with this store's own permission.
func (s *Store) Link(ctx context.Context, key string, life time.Duration) (string, error) {
	signed, err := s3.NewPresignClient(s.client).PresignGetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: &key}, s3.WithPresignExpires(life))
	if err != nil {
		return "", s.explain(key, err)
	}
	return signed.URL, nil
}
