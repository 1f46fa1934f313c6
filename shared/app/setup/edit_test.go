package setup

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/saturday/saturday/shared/config/settings"
)

func TestMakeDefaultKeepsTheRestOfTheFile(t *testing.T) {
	const stack = "stack:\n  name: team\n  region: eu-west-1\n"
	for before, want := range map[string]string{
		"":                                    stack,
		"# Só um comentário":                  "# Só um comentário\n" + stack,
		"stack:\n\n# Caps.\ncaps: {scout: 5}": stack + "\n# Caps.\ncaps: {scout: 5}",
		"\ufeffstack:\r\n    # Ours.\r\n    name: old # work\r\n\r\neffort:   low\r\n": "\ufeffstack:\r\n  # Ours.\r\n  name: team # work\r\n  region: eu-west-1\r\n\r\neffort:   low\r\n",
		"{effort: low}\n": "{effort: low}\n", // refused, and left alone
	} {
		file := filepath.Join(t.TempDir(), "settings.yml")
		if err := os.WriteFile(file, []byte(before), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := MakeDefault(filepath.Dir(file), settings.Stack{Name: "team", Region: "eu-west-1"})
		if got, _ := os.ReadFile(file); string(got) != want || (err != nil) != (before == want) {
			t.Errorf("%q became %q, %v", before, got, err)
		}
	}
}

func TestRepositoriesKeepTheirOptions(t *testing.T) {
	got, err := editRepos("repos:\n- a/old\n- {name: a/Shop, every: 2w} # slow\neffort: low\n", []string{"a/shop", "a/new"}, []string{"A/old"})
	if want := "repos:\n  - {name: a/Shop, every: 2w} # slow\n  - a/new\neffort: low\n"; got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestValuesStayText(t *testing.T) {
	const from = "Audits #1 <a@example.com>"
	text, err := applyAll("effort: low\ncaps:\n  month: 9\n", []Edit{{"mail.from", from}, {"effort", ""}, {"caps.month", ""}})
	if err != nil {
		t.Fatal(err)
	}
	if got, err := parse("", text); err != nil || got.Mail.From != from || got.Effort != "" || got.Caps.Month.String() != "$150.00" {
		t.Errorf("%q gives %+v, %v", text, got, err)
	}
}

func TestRegistration(t *testing.T) {
	for api, want := range map[string]string{
		"": "https://github.com", "https://git.example.com/api/v3": "https://git.example.com", "https://api.acme.ghe.com": "https://acme.ghe.com",
	} {
		if got := registration(api, ""); got != want+"/settings/apps/new" {
			t.Errorf("%q: %s", api, got)
		}
	}
}
