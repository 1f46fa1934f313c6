// Package sweeptrigger starts a sweep at once when a request has left slow work to do.
// If that fails, the next scheduled sweep does the work.
package sweeptrigger

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/wire/cloud"
)

const limit = 4 * time.Second

// Trigger invokes one function, and does not wait for it.
type Trigger struct {
	f        *cloud.Function
	db       *record.DB
	client   *lambda.Client
	function string
	kinds    []record.EffectKind
}

// New names the function that performs some kinds of effect. The caller's policy must allow invoking it.
func New(f *cloud.Function, db *record.DB, function string, kinds ...record.EffectKind) Trigger {
	return Trigger{f, db, lambda.NewFromConfig(f.AWS), function, kinds}
}

// IfDue starts a sweep if there is such an effect for it.
func (t Trigger) IfDue(ctx context.Context) {
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	effects, err := record.List[record.Effect](ctx, t.db, "")
	if slices.ContainsFunc(effects, func(e *record.Effect) bool { return slices.Contains(t.kinds, e.Kind) && !e.Due.After(t.f.Now()) }) {
		_, err = t.client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &t.function, InvocationType: types.InvocationTypeEvent, Payload: []byte("{}")})
	}
	if err != nil {
		t.f.Log.WarnContext(ctx, "left work for the next sweep", "error", err)
	}
}

// AfterForms calls IfDue after each accepted form, so an unauthorized request cannot start a sweep.
func (t Trigger) AfterForms(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := &statusRecorder{ResponseWriter: w}
		if site.ServeHTTP(answer, r); r.Method == http.MethodPost && answer.status < http.StatusBadRequest {
			t.IfDue(r.Context())
		}
	})
}

type statusRecorder struct {
	http.ResponseWriter
	status int
}

func (r *statusRecorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}
