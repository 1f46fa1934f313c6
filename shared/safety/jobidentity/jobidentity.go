// Package jobidentity lets a GitHub Actions job prove who it is. It holds the claims of the job's OIDC token, and fetches
// a token from inside a job. Package oidc verifies tokens, and package jobidentitytest is a fake issuer.
package jobidentity

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
)

// GitHub is the issuer for github.com.
const GitHub = "https://token.actions.githubusercontent.com"

// ErrInvalid means that a token is forged, has expired, or is meant for someone else.
var ErrInvalid = errors.New("the identity token is not valid here")

// Job is what the issuer says of a job. It has no "sub", whose form depends on a repository's age and settings.
type Job struct {
	Repository   string `json:"repository"` // owner/name
	RepositoryID int64  `json:"repository_id,string"`
	// Workflow is owner/name/path@ref. JobWorkflow differs from it in a job of a reusable workflow.
	Workflow    string `json:"workflow_ref"`
	JobWorkflow string `json:"job_workflow_ref,omitempty"`
	Ref         string `json:"ref"`
	Event       string `json:"event_name"`
	Run         int64  `json:"run_id,string"`
	Attempt     int    `json:"run_attempt,string"`
}

// The variables that a job with "id-token: write" is given.
const (
	URLVariable    = "ACTIONS_ID_TOKEN_REQUEST_URL"
	BearerVariable = "ACTIONS_ID_TOKEN_REQUEST_TOKEN"
)

// Source gets tokens inside a job.
type Source struct {
	client *http.Client
	url    url.URL
	bearer string
}

// NewSource reads the job's environment.
func NewSource(client *http.Client, getenv func(string) string) (Source, error) {
	address, err := url.Parse(getenv(URLVariable))
	if err != nil || address.Host == "" || getenv(BearerVariable) == "" {
		return Source{}, errors.New("this is not a GitHub Actions job with the permission id-token: write")
	}
	return Source{client, *address, getenv(BearerVariable)}, nil
}

// Token gets a new token. One lasts only minutes, so get one for each call.
func (s Source) Token(ctx context.Context, audience string) (string, error) {
	query := s.url.Query()
	query.Set("audience", audience)
	s.url.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url.String(), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+s.bearer)
	response, err := s.client.Do(request)
	if err != nil {
		return "", fmt.Errorf("get an identity token: %w", err)
	}
	defer response.Body.Close()
	var answer struct{ Value string }
	if json.NewDecoder(response.Body).Decode(&answer) != nil || answer.Value == "" {
		return "", fmt.Errorf("GitHub gave no identity token (status %d)", response.StatusCode)
	}
	return answer.Value, nil
}
