package mailtest

import (
	"net/http"
	"strconv"
	"time"
)

// Fault is one way for a send to go wrong.
type Fault struct {
	// Status, Name and Message make the answer. With no Name the body is not JSON, as from a proxy.
	Status        int
	Name, Message string
	RetryAfter    time.Duration
	// Drop closes the connection with no answer.
	Drop bool
	// After lets the email go out before the failure.
	After bool
	// During is called while the send holds its key and has not gone out, so a test can race it.
	During func()
}

// RateLimited is the 429 that passes after a wait.
func RateLimited(wait time.Duration) Fault {
	return Fault{Status: http.StatusTooManyRequests, Name: "rate_limit_exceeded", Message: "Too many requests.", RetryAfter: wait}
}

// DailyQuota is the 429 that lasts until tomorrow.
func DailyQuota() Fault {
	return refusal(http.StatusTooManyRequests, "daily_quota_exceeded", "You have reached your daily email sending quota.")
}

// MonthlyQuota is the 429 that lasts until next month.
func MonthlyQuota() Fault {
	return refusal(http.StatusTooManyRequests, "monthly_quota_exceeded", "You have reached your monthly email sending quota.")
}

// StillRunning is the 409 for a key whose first request has not finished.
func StillRunning() Fault {
	return refusal(http.StatusConflict, "concurrent_idempotent_requests", "Same idempotency key used while original request is still in progress.")
}

// Outage is a 500 before anything was sent.
func Outage() Fault {
	return refusal(http.StatusInternalServerError, "internal_server_error", "An unexpected error occurred.")
}

// LostAnswer sends the email and then drops the connection.
func LostAnswer() Fault { return Fault{Drop: true, After: true} }

func refusal(status int, name, message string) Fault {
	return Fault{Status: status, Name: name, Message: message}
}

func (f Fault) fails() bool { return f.Status != 0 || f.Drop }

func (f Fault) write(w http.ResponseWriter) {
	if f.Drop {
		panic(http.ErrAbortHandler)
	}
	if f.RetryAfter > 0 {
		seconds := strconv.Itoa(int((f.RetryAfter + time.Second - 1) / time.Second))
		w.Header().Set("Retry-After", seconds)
		w.Header().Set("Ratelimit-Reset", seconds)
		w.Header().Set("Ratelimit-Remaining", "0")
	}
	if f.Name == "" {
		http.Error(w, "<html>"+http.StatusText(f.Status)+"</html>", f.Status)
		return
	}
	writeJSON(w, f.Status, struct {
		Status  int    `json:"statusCode"`
		Name    string `json:"name"`
		Message string `json:"message"`
	}{f.Status, f.Name, f.Message})
}
