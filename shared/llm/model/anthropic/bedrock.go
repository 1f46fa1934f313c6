package anthropic

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/llm/model/internal/httpcall"
)

// NewBedrock returns a model at Bedrock's Messages endpoint. The configuration needs a region and credentials.
// The SDK's own Bedrock option is not used, since it prefers a token from the environment to them.
func NewBedrock(options Options, cfg aws.Config, now func() time.Time) model.Model {
	options.URL = cmp.Or(options.URL, "https://bedrock-runtime."+cfg.Region+".amazonaws.com/anthropic")
	sign := func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		credentials, err := cfg.Credentials.Retrieve(request.Context())
		if err != nil {
			return nil, fmt.Errorf("sign in to AWS first: %w", err)
		}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		hash := fmt.Sprintf("%x", sha256.Sum256(body))
		if err := v4.NewSigner().SignHTTP(request.Context(), credentials, request, hash, "bedrock", cfg.Region, now()); err != nil {
			return nil, err
		}
		return next(request)
	}
	return adapter{auth: option.WithMiddleware(sign), hourCache: options.HourCache, provider: httpcall.Provider{
		Endpoint: options.Endpoint, Name: "Bedrock", KeyRemedy: "check that the AWS credentials may invoke this model", DefaultStall: 5 * time.Minute,
	}}
}
