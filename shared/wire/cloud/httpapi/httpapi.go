// Package httpapi puts an http.Handler behind the stack's HTTP API.
package httpapi

import (
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/awslabs/aws-lambda-go-api-proxy/httpadapter"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/wire/cloud"
)

// settingsLife is how long settings are cached, so that anonymous requests cannot use up the SSM throughput
// that the kill switches need.
const settingsLife = time.Minute

// Handler answers the API's events with what build makes of the owner's settings.
func Handler(f *cloud.Function, build func(settings.Settings) http.Handler) cloud.Handler[events.APIGatewayV2HTTPRequest, events.APIGatewayV2HTTPResponse] {
	// Lambda gives an instance one event at a time.
	var site *httpadapter.HandlerAdapterV2
	var built time.Time
	return func(ctx context.Context, request events.APIGatewayV2HTTPRequest) (events.APIGatewayV2HTTPResponse, error) {
		if f.Now().Sub(built) > settingsLife {
			// Settings that went bad must not take away the page that pauses Saturday, so the last good ones stay.
			if owner, err := f.Params.Settings(ctx); err != nil {
				f.Failed(ctx, err)
			} else {
				site, built = httpadapter.NewV2(build(owner)), f.Now()
			}
		}
		if site == nil {
			return plain(http.StatusServiceUnavailable, "Saturday cannot read its settings, so nothing was done. Run saturday doctor."), nil
		}
		response, err := site.ProxyWithContext(ctx, request)
		f.Log.InfoContext(ctx, "answered", "method", request.RequestContext.HTTP.Method, "status", response.StatusCode)
		return response, err
	}
}

func plain(status int, text string) events.APIGatewayV2HTTPResponse {
	return events.APIGatewayV2HTTPResponse{
		StatusCode: status, Body: text + "\n",
		Headers: map[string]string{"Content-Type": "text/plain; charset=utf-8", "Cache-Control": "no-store"},
	}
}
