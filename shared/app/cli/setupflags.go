package cli

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/saturday/saturday/shared/app/setup"
	"github.com/saturday/saturday/shared/backend/vault"
	"github.com/saturday/saturday/shared/wire"
)

type setupOptions struct {
	setup.Request
	file, appKey string
	appID        int64
	show         bool
}

func (o *setupOptions) add(command *cobra.Command) {
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.Watch, "repo", nil, "watch this `owner/name` too")
	flags.StringSliceVar(&o.Drop, "drop-repo", nil, "stop watching this `owner/name`; its records stay")
	for _, f := range [][3]string{
		{"mail-to", "mail.to", "send briefings to these `addresses`"},
		{"mail-from", "mail.from", "send them from this `address`, on a domain verified at Resend"},
		{"model", "model", "the model's `name`: anthropic/ID, bedrock/ID, openai/ID or compatible/ID"},
		{"model-url", "model_url", "the `address` of a compatible/ server"},
		{"scout-cap", "caps.scout", "the most `dollars` that one scout may spend"},
		{"month-cap", "caps.month", "the most `dollars` to spend in a month"},
	} {
		flags.Func(f[0], f[2], func(value string) error { return o.edit(f[1] + "=" + value) })
	}
	flags.Func("set", "change any setting, as `key=value`, such as caps.build=40; an empty value restores the default", o.edit)
	flags.StringVar(&o.file, "settings", "", "replace all the settings with this `file`, or - for standard input")
	flags.BoolVar(&o.show, "show", false, "only print the stack's settings")
	flags.BoolVar(&o.CreateApp, "create-app", false, "create the GitHub App in a browser, even with no terminal")
	flags.StringVar(&o.Org, "org", "", "the `organisation` that is to own the new App (default: your own account)")
	flags.Int64Var(&o.appID, "app-id", 0, "the `id` of a GitHub App that exists")
	flags.StringVar(&o.appKey, "app-key", "", "the `file` of that App's private key")
	flags.Func("rotate", "sign with a new `key` from now on: link-keys or seal-keys", secretNames(&o.Rotate))
	flags.Func("replace", "replace a `secret`: link-keys, seal-keys, people-key, passphrase, resend-key, model-key, model-key-PROVIDER, source-NAME or github-app", secretNames(&o.Replace))
	flags.BoolVar(&o.NoTestEmail, "no-test-email", false, "send no test email")
	command.MarkFlagsRequiredTogether("app-id", "app-key")
	command.MarkFlagsMutuallyExclusive("app-id", "create-app")
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Name != "show" {
			command.MarkFlagsMutuallyExclusive("show", f.Name)
		}
	})
}

func (o *setupOptions) edit(assignment string) error {
	key, value, found := strings.Cut(assignment, "=")
	if !found {
		return usagef("write it like caps.month=200")
	}
	o.Edits = append(o.Edits, setup.Edit{Key: strings.TrimSpace(key), Value: strings.TrimSpace(value)})
	return nil
}

func secretNames(into *[]vault.Name) func(string) error {
	return func(list string) error {
		for name := range strings.SplitSeq(list, ",") {
			*into = append(*into, vault.Name(strings.TrimSpace(name)))
		}
		return nil
	}
}

// request completes the flags with the files that they name, and the surrounding checkout.
func (o *setupOptions) request(command *cobra.Command, p *program) (setup.Request, error) {
	if o.file != "" {
		text, err := p.readText(o.file)
		if err != nil {
			return o.Request, err
		}
		if strings.TrimSpace(text) == "" {
			return o.Request, usagef("--settings %s is empty, and would erase the stack's settings; start from saturday setup --show", o.file)
		}
		o.Text = &text
	}
	if o.appKey != "" {
		pem, err := p.readText(o.appKey)
		if err != nil {
			return o.Request, err
		}
		o.App = wire.AppSecret(o.appID, vault.Trim(pem))
	}
	if id, _ := surroundingID(command.Context(), "."); strings.Count(id, "/") == 2 && !filepath.IsAbs(id) { // only a suggestion
		_, o.Here, _ = strings.Cut(id, "/")
	}
	return o.Request, nil
}

func (p *program) readText(name string) (string, error) {
	file, err := p.input(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return string(data), err
}
