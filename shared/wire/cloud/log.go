package cloud

import (
	"context"
	"io"
	"log/slog"
	"regexp"
	"sync"

	"github.com/aws/aws-lambda-go/lambdacontext"
)

// newLog writes lines of JSON, each with the request's id and what About has named. No line holds a signed link.
func newLog(w io.Writer) *slog.Logger {
	return slog.New(contextual{slog.NewJSONHandler(w, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			a.Key = "timestamp" // Lambda's name for it
		}
		if _, failure := a.Value.Any().(error); failure || a.Value.Kind() == slog.KindString {
			a.Value = slog.StringValue(scrub(a.Value.String()))
		}
		return a
	}})})
}

// credentials finds the parts of an address that can grant access: a sealed link's token, a query, and a password.
var credentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(/l/)[\w.~-]{20,}|(https?://[^\s"?]+\?)[^\s"]+|(://)[^\s"/@]+@`)
})

// scrub removes credentials from addresses, because errors often quote the URL that failed.
func scrub(text string) string { return credentials().ReplaceAllString(text, "${1}${2}${3}…") }

type subjectKey struct{}

// subject is what one invocation is working on. It is filled in as that becomes known, so that the line
// which reports a failure at the very end has it too.
type subject struct {
	mu    sync.Mutex
	attrs []slog.Attr
}

func withSubject(ctx context.Context) context.Context {
	return context.WithValue(ctx, subjectKey{}, &subject{})
}

// About adds a field, such as the run's id, to every later line of this invocation.
func About(ctx context.Context, key, value string) {
	if s, ok := ctx.Value(subjectKey{}).(*subject); ok {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.attrs = append(s.attrs, slog.String(key, value))
	}
}

type contextual struct{ slog.Handler }

func (c contextual) Handle(ctx context.Context, r slog.Record) error {
	if invocation, ok := lambdacontext.FromContext(ctx); ok {
		r.AddAttrs(slog.String("requestId", invocation.AwsRequestID))
	}
	if s, ok := ctx.Value(subjectKey{}).(*subject); ok {
		s.mu.Lock()
		r.AddAttrs(s.attrs...)
		s.mu.Unlock()
	}
	return c.Handler.Handle(ctx, r)
}

func (c contextual) WithAttrs(attrs []slog.Attr) slog.Handler {
	return contextual{c.Handler.WithAttrs(attrs)}
}

func (c contextual) WithGroup(name string) slog.Handler { return contextual{c.Handler.WithGroup(name)} }
