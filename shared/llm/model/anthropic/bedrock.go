package anthropic

import (
	"cmp"
	"context"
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
	bedrock := newAdapter(options, "Bedrock", "check that the AWS credentials may invoke this model, and that the account has sent Anthropic's use-case form")
	bedrock.searches = false
	bedrock.client.Sign = func(request *http.Request, body []byte) error {
		credentials, err := cfg.Credentials.Retrieve(request.Context())
		if err != nil {
			return fmt.Errorf("sign in to AWS first: %w", err)
		}
		return v4.NewSigner().SignHTTP(request.Context(), credentials, request, fmt.Sprintf("%x", sha256.Sum256(body)), "bedrock", cfg.Region, now())
	}
	return onBedrock{bedrock}
}

type onBedrock struct{ adapter }

// Probe pays for one token. Nothing free shows whether the account may use the model.
func (b onBedrock) Probe(ctx context.Context) error {
	_, err := b.Reply(ctx, model.Request{MaxTokens: 1, Messages: []model.Message{{Role: model.User, Text: "Hello."}}})
	return err
}
