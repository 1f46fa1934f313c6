// Package sweeptrigger starts a sweep early, for slow work that a request has left due. The schedule does it anyway.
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

// Nudger invokes one function, and does not wait for it.
type Nudger struct {
	f        *cloud.Function
	db       *record.DB
	client   *lambda.Client
	function string
	kinds    []record.EffectKind
}

// New names the function that performs some kinds of effect. The caller's policy must allow invoking it.
func New(f *cloud.Function, db *record.DB, function string, kinds ...record.EffectKind) Nudger {
	return Nudger{f, db, lambda.NewFromConfig(f.AWS), function, kinds}
}

// IfDue starts a sweep if there is such an effect for it.
func (n Nudger) IfDue(ctx context.Context) {
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	effects, err := record.List[record.Effect](ctx, n.db, "")
	if slices.ContainsFunc(effects, func(e *record.Effect) bool { return slices.Contains(n.kinds, e.Kind) && !e.Due.After(n.f.Now()) }) {
		_, err = n.client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &n.function, InvocationType: types.InvocationTypeEvent, Payload: []byte("{}")})
	}
	if err != nil {
		n.f.Log.WarnContext(ctx, "left work for the next sweep", "error", err)
	}
}

// AfterForms nudges when a form has been accepted, which a stranger's never is.
func (n Nudger) AfterForms(site http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := &noted{ResponseWriter: w}
		if site.ServeHTTP(answer, r); r.Method == http.MethodPost && answer.status < http.StatusBadRequest {
			n.IfDue(r.Context())
		}
	})
}

type noted struct {
	http.ResponseWriter
	status int
}

func (n *noted) WriteHeader(status int) {
	n.status = status
	n.ResponseWriter.WriteHeader(status)
}
