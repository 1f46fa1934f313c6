// Package oidc verifies the identity tokens of one issuer.
package oidc

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"

	"github.com/saturday/saturday/shared/safety/jobidentity"
)

const (
	// keysLife bounds how long a withdrawn key is trusted.
	keysLife = time.Hour
	// refetchGap limits how often a bad token, which anyone can send, causes a request to the issuer.
	refetchGap = 30 * time.Second
	maxKeys    = 1 << 20
)

// Verifier keeps an issuer's keys. It is safe for concurrent use.
type Verifier struct {
	issuer string
	client *http.Client
	now    func() time.Time

	mu             sync.Mutex
	keys           oidc.StaticKeySet
	fetched, tried time.Time
	outage         error
}

// New makes no request.
func New(issuer string, client *http.Client, now func() time.Time) *Verifier {
	return &Verifier{issuer: issuer, client: client, now: now}
}

// Verify checks a token's RS256 signature, issuer, audience and times. A bad token is jobidentity.ErrInvalid; any other
// error means that the issuer's keys could not be had.
func (v *Verifier) Verify(ctx context.Context, token, audience string) (jobidentity.Job, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.now().Sub(v.fetched) < keysLife {
		if job, err := v.check(ctx, token, audience); err == nil {
			return job, nil
		}
	}
	if v.now().Sub(v.tried) >= refetchGap { // the issuer may have a new key
		v.tried, v.outage = v.now(), v.fetch(ctx)
	}
	if v.outage != nil {
		return jobidentity.Job{}, fmt.Errorf("read the keys of %s: %w", v.issuer, v.outage)
	}
	job, err := v.check(ctx, token, audience)
	if err != nil {
		return jobidentity.Job{}, fmt.Errorf("%w: %w", jobidentity.ErrInvalid, err)
	}
	return job, nil
}

func (v *Verifier) check(ctx context.Context, token, audience string) (job jobidentity.Job, err error) {
	rules := &oidc.Config{ClientID: audience, SupportedSigningAlgs: []string{oidc.RS256}, Now: v.now}
	verified, err := oidc.NewVerifier(v.issuer, &v.keys, rules).Verify(ctx, token)
	if err == nil {
		err = verified.Claims(&job)
	}
	return job, err
}

// fetch replaces the library's remote key set, which refetches for every bad token, and whose errors do not distinguish
// an outage from a forgery.
func (v *Verifier) fetch(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, v.issuer+"/.well-known/jwks", nil)
	if err != nil {
		return err
	}
	response, err := v.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var set jose.JSONWebKeySet
	if json.NewDecoder(io.LimitReader(response.Body, maxKeys)).Decode(&set) != nil || len(set.Keys) == 0 {
		return fmt.Errorf("the response (status %d) holds no keys", response.StatusCode)
	}
	v.keys, v.fetched = oidc.StaticKeySet{}, v.now()
	for _, key := range set.Keys {
		v.keys.PublicKeys = append(v.keys.PublicKeys, key.Key)
	}
	return nil
}
