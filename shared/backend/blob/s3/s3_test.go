package s3

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/saturday/saturday/shared/backend/blob/blobtest"
	"github.com/saturday/saturday/shared/testenv"
	"github.com/saturday/saturday/shared/testenv/moto"
)

func TestConforms(t *testing.T) {
	_, cfg := moto.Start(t)
	s := New(cfg, "blobs")
	// The bucket is versioned so that moto keeps an object that is replaced while it is being read.
	_, err := s.client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &s.bucket})
	testenv.Want(t, err, nil)
	_, err = s.client.PutBucketVersioning(t.Context(), &s3.PutBucketVersioningInput{
		Bucket: &s.bucket, VersioningConfiguration: &types.VersioningConfiguration{Status: types.BucketVersioningStatusEnabled},
	})
	testenv.Want(t, err, nil)
	blobtest.Conform(t, s)
}
