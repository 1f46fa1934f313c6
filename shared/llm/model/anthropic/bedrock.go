package anthropic

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/saturday/saturday/shared/llm/model"
)

// NewBedrock returns a model at Bedrock's Messages endpoint. The configuration needs a region and credentials.
func NewBedrock(options Options, cfg aws.Config, now func() time.Time) model.Model {
	options.URL = cmp.Or(options.URL, "https://bedrock-runtime."+cfg.Region+".amazonaws.com/anthropic")
	bedrock := newAdapter(options, "Bedrock", "check that the AWS credentials may invoke this model")
	bedrock.searches = false
	bedrock.client.Sign = func(request *http.Request, body []byte) error {
		credentials, err := cfg.Credentials.Retrieve(request.Context())
		if err != nil {
			return fmt.Errorf("sign in to AWS first: %w", err)
		}
		return v4.NewSigner().SignHTTP(request.Context(), credentials, request, fmt.Sprintf("%x", sha256.Sum256(body)), "bedrock", cfg.Region, now())
	}
	return bedrock
}
