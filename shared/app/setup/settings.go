package setup

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/llm/model"
)

const suggestedModel = "anthropic/claude-opus-5-6"

// draftSettings applies the environment variables and then the flags to the stack's settings. It stores nothing.
func (w *wizard) draftSettings(ctx context.Context) (err error) {
	if w.stored, err = w.Settings.Read(ctx); err != nil {
		return err
	}
	w.before, _ = parse("", w.stored) // invalid settings are not an error here, since the request may fix them
	text := w.stored
	if w.Text != nil {
		text = *w.Text
	} else if text, err = applyAll(text, w.fromVariables()); err != nil {
		return err
	}
	if text, err = applyAll(text, w.Edits); err != nil {
		return err
	}
	for _, name := range w.Drop {
		if !slices.ContainsFunc(w.before.Repos, func(r settings.Repo) bool { return strings.EqualFold(r.Name, name) }) {
			w.warn("%s was not watched, so there was nothing to drop.", name)
		}
	}
	if len(w.Watch)+len(w.Drop) > 0 {
		if text, err = editRepos(text, w.Watch, w.Drop); err != nil {
			return err
		}
	}
	return w.setDraft(text)
}

// fromVariables fills only the parts that the stack lacks. The variables are also this laptop's own settings,
// and must not become the stack's whenever setup is run for something else.
func (w *wizard) fromVariables() (edits []Edit) {
	take := func(lacking bool, keys ...string) {
		for pair := range slices.Chunk(keys, 2) {
			if value := strings.TrimSpace(w.Getenv(pair[0])); lacking && value != "" {
				edits = append(edits, Edit{pair[1], value})
				w.Say("Taking " + pair[1] + " from " + pair[0] + ".")
			}
		}
	}
	flagged := slices.ContainsFunc(w.Edits, func(e Edit) bool { return e.Key == "model" && !model.ProviderOf(e.Value).OwnServer })
	laptopOnly := model.ProviderOf(strings.TrimSpace(w.Getenv("SATURDAY_MODEL"))).LaptopOnly()
	take(w.before.For(settings.Research).Model == "" && !flagged && !laptopOnly, "SATURDAY_MODEL", "model", "SATURDAY_EFFORT", "effort", "SATURDAY_MODEL_URL", "model_url")
	take(len(w.before.Mail.To) == 0, "SATURDAY_MAIL_TO", "mail.to", "SATURDAY_MAIL_FROM", "mail.from", "SATURDAY_RESEND_URL", "mail.resend_url")
	take(w.stored == "", "SATURDAY_GITHUB_API_URL", "github.api_url",
		"SATURDAY_SCOUT_CAP", "caps.scout", "SATURDAY_BUILD_CAP", "caps.build", "SATURDAY_MONTH_CAP", "caps.month")
	return edits
}

// setDraft makes text the draft, if it is valid.
func (w *wizard) setDraft(text string) error {
	owner, err := parse("the stack's settings", text)
	if err != nil {
		return err
	}
	if len(owner.Providers(model.Provider.LaptopOnly)) > 0 {
		return usagef("%v", model.ErrLaptopOnly)
	}
	w.text, w.owner = text, owner
	return nil
}

// askSettings asks for what the draft still lacks.
func (w *wizard) askSettings(ctx context.Context) error {
	if w.Terminal == nil {
		return nil
	}
	unaddressed := len(w.owner.Mail.To) == 0
	for _, q := range []question{
		{func() bool { return len(w.owner.Repos) == 0 }, "repos", "Repositories to watch, as owner/name with commas between", w.Here},
		{func() bool { return unaddressed }, "mail.to", "Send briefings to", ""},
		{func() bool { return unaddressed && w.owner.Mail.From == "" }, "mail.from", "Send them from, on a domain verified at Resend", settings.Mail{}.Sender()},
		{func() bool { return w.owner.For(settings.Research).Model == "" }, "model", "Model, or none to check only the docs", suggestedModel},
		{func() bool { return model.ProviderOf(w.owner.Model).OwnServer && w.owner.ModelURL == "" }, "model_url", "Address of the model's server", ""},
	} {
		if !q.needed() {
			continue
		}
		if err := w.ask(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

type question struct {
	needed               func() bool
	key, text, suggested string
}

// ask repeats a question until the answer gives valid settings, or the owner skips it.
func (w *wizard) ask(ctx context.Context, q question) error {
	if q.suggested != "" {
		q.text += " [" + q.suggested + "]"
	}
	for {
		answer, err := w.Terminal.Ask(ctx, q.text)
		if answer = cmp.Or(answer, q.suggested); err != nil || answer == "" || answer == "none" {
			return err
		}
		var text string
		if q.key == "repos" {
			text, err = editRepos(w.text, strings.FieldsFunc(answer, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }), nil)
		} else {
			text, err = Edit{q.key, answer}.apply(w.text)
		}
		if err == nil {
			if err = w.setDraft(text); err == nil {
				return nil
			}
		}
		w.Say(err.Error())
	}
}

func (w *wizard) storeSettings(ctx context.Context) error {
	if w.text != w.stored || w.stored == "" {
		if err := w.Settings.Write(ctx, w.text); err != nil {
			return err
		}
		w.did("Stored the settings.")
	}
	if len(w.owner.Repos) == 0 {
		w.missing("a repository to watch; give --repo OWNER/NAME.")
	}
	if len(w.owner.Mail.To) == 0 {
		w.missing("a recipient for briefings; give --mail-to ADDRESS.")
	}
	return nil
}
