package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/switches"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/record"
	"github.com/saturday/saturday/shared/llm/model"
)

// stuckAfter is how long an effect may keep failing before it counts as stuck. The stack's alarm uses the same time.
const stuckAfter = 6 * time.Hour

// Resend is a Resend account.
type Resend interface {
	// Check returns nil if the key is good.
	Check(ctx context.Context) error
	// Verified lists the domains that may send. With a send-only key, known is false.
	Verified(ctx context.Context) (domains []string, known bool, err error)
}

// Home is what the checks of both homes look at.
type Home struct {
	Settings settings.Settings
	Vault    vault.Vault
	// DB and Switches are nil on a laptop that has no records yet.
	DB       *record.DB
	Switches switches.Board
	Now      func() time.Time
	// Model sets up a stage's model, and Resend the account of a key. Neither makes a request.
	Model  func(context.Context, settings.Stage) (*model.Choice, error)
	Resend func(key string) Resend
	// AvailableModels says what on a laptop could serve as the model, and how to choose it.
	AvailableModels []string
	// Dir is the folder that the command is about.
	Dir string
}

// resend checks the key, the recipients and the sender. With no key it returns nothing.
func (h Home) resend(ctx context.Context, newKey, newAddress string) []Result {
	key, err := h.Vault.Get(ctx, vault.ResendKey)
	if errors.Is(err, vault.ErrNotSet) {
		return nil
	} else if err != nil {
		return failure(err, newKey)
	}
	account := h.Resend(key)
	if err := account.Check(ctx); err != nil {
		return failed(err.Error(), "if the key is wrong, "+newKey)
	}
	if len(h.Settings.Mail.To) == 0 {
		return failed("there is a Resend key but no recipient", newAddress)
	}
	return append(ok("Resend accepts the key; briefings go to %s", strings.Join(h.Settings.Mail.To, ", ")), sender(ctx, account, h.Settings.Mail.From)...)
}

func sender(ctx context.Context, account Resend, from string) []Result {
	domain := "resend.dev"
	if address, err := mail.ParseAddress(from); err == nil {
		domain = strings.ToLower(address.Address[strings.LastIndex(address.Address, "@")+1:])
	}
	if domain == "resend.dev" {
		return warning("the sender is Resend's test address, which can send only to the owner of the Resend account",
			"to write to anyone else, verify a domain at Resend and set mail.from")
	}
	switch verified, known, err := account.Verified(ctx); {
	case err != nil:
		return failure(err, "try again")
	case !known:
		return ok("the key is send-only, so it cannot check that %s is verified; a test email will show that", domain)
	case !slices.Contains(verified, domain):
		return failed("the sender's domain, "+domain+", is not verified at Resend", "verify it at https://resend.com/domains, or change mail.from")
	}
	return ok("%s is verified at Resend", domain)
}

func (h Home) switches(ctx context.Context) (problems []Result) {
	if h.Switches == nil {
		return nil
	}
	var off []string
	for _, name := range switches.Names() {
		if on, err := h.Switches.On(ctx, name); err != nil {
			problems = append(problems, failed(err.Error(), "it is treated as off; set it with saturday pause "+string(name)+" or saturday resume "+string(name))...)
		} else if !on && name.StartsOn() {
			off = append(off, string(name))
		}
	}
	if names := strings.Join(off, " "); names != "" {
		problems = append(problems, warning("paused: "+names, "if that is unintended, run saturday resume "+names)...)
	}
	return orOK(problems, "nothing is paused")
}

func (h Home) effects(ctx context.Context) (problems []Result) {
	if h.DB == nil {
		return nil
	}
	effects, err := record.List[record.Effect](ctx, h.DB, "")
	if err != nil {
		return failure(err, "check that you may read the home's records")
	}
	for _, e := range effects {
		age := h.Now().Sub(e.Created)
		detail := fmt.Sprintf("%s %s has waited %s", e.Kind, e.Subject, age.Round(time.Minute))
		switch {
		case e.Error != "" && age > stuckAfter:
			problems = append(problems, failed(detail+": "+e.Error, "fix the cause; it will then be retried")...)
		case e.Error != "":
			problems = append(problems, warning(detail+": "+e.Error, "it will be tried again; fix the cause if it lasts")...)
		case h.Now().Sub(e.Due) > stuckAfter:
			problems = append(problems, warning(detail, "make sure that it is not paused; on this machine, run saturday scout or serve to carry it out")...)
		}
	}
	return orOK(problems, "nothing is stuck")
}
