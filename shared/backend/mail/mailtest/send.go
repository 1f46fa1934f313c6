package mailtest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	netmail "net/mail"
	"slices"
	"strings"
	"time"
)

const keyLife = 24 * time.Hour

// attempt is what is remembered of an idempotency key.
type attempt struct {
	body string
	at   time.Time
	id   string // empty while the first request is running
}

func (r *Resend) send(w http.ResponseWriter, request *http.Request) {
	email := Email{Key: request.Header.Get("Idempotency-Key")}
	body, err := io.ReadAll(request.Body)
	if err != nil || json.Unmarshal(body, &email.Message) != nil {
		refusal(http.StatusBadRequest, "validation_error", "The request body is not an email.").write(w)
		return
	}
	if refused := r.validate(email); refused.fails() {
		refused.write(w)
		return
	}
	fault := r.nextFault()
	if fault.fails() && !fault.After {
		fault.write(w)
		return
	}
	id, refused := r.accept(email, string(body), fault.During)
	switch {
	case refused.fails():
		refused.write(w)
	case fault.fails():
		fault.write(w)
	default:
		writeJSON(w, http.StatusOK, map[string]string{"id": id})
	}
}

func (r *Resend) validate(email Email) Fault {
	from, err := netmail.ParseAddress(email.From)
	switch {
	case len(email.Key) > 256:
		return refusal(http.StatusBadRequest, "invalid_idempotency_key", "The key must be between 1-256 chars.")
	case len(email.To) == 0 || email.Subject == "" || email.HTML+email.Text == "":
		return refusal(http.StatusUnprocessableEntity, "missing_required_field", "The request body is missing a required field.")
	case err != nil || len(email.To) > 50:
		return refusal(http.StatusUnprocessableEntity, "validation_error", "Invalid from or to field.")
	}
	domain := from.Address[strings.LastIndex(from.Address, "@")+1:]
	trial, owner := from.Address == "onboarding@resend.dev", r.options.Owner
	if !trial && r.options.Domains != nil && !slices.Contains(r.options.Domains, domain) {
		return refusal(http.StatusForbidden, "validation_error", "The "+domain+" domain is not verified.")
	}
	for _, address := range email.To {
		to, err := netmail.ParseAddress(address)
		if err != nil {
			return refusal(http.StatusUnprocessableEntity, "validation_error", "Invalid to field.")
		}
		if trial && owner != "" && to.Address != owner {
			return refusal(http.StatusForbidden, "validation_error", "You can only send testing emails to your own email address ("+owner+").")
		}
	}
	return Fault{}
}

func (r *Resend) nextFault() (fault Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.faults) > 0 {
		fault, r.faults = r.faults[0], r.faults[1:]
	}
	return fault
}

// accept sends the email, or answers for the earlier request that had its key.
func (r *Resend) accept(email Email, body string, during func()) (id string, refused Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	email.Date = r.options.Now()
	if first := r.keys[email.Key]; email.Key != "" && first != nil && email.Date.Sub(first.at) < keyLife {
		return first.replay(body)
	}
	this := &attempt{body: body, at: email.Date}
	r.keys[email.Key] = this
	if during != nil {
		r.mu.Unlock()
		during()
		r.mu.Lock()
	}
	email.ID = fmt.Sprintf("00000000-0000-4000-8000-%012d", len(r.sent)+1)
	this.id = email.ID
	r.sent = append(r.sent, email)
	return email.ID, Fault{}
}

func (a *attempt) replay(body string) (id string, refused Fault) {
	switch {
	case a.body != body:
		return "", refusal(http.StatusConflict, "invalid_idempotent_request", "Same idempotency key used with a different request payload.")
	case a.id == "":
		return "", StillRunning()
	}
	return a.id, Fault{}
}
