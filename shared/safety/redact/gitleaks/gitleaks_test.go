package gitleaks_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/safety/redact"
	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
)

const (
	random = "x7Kq2mVb9LpZ4tRw8NcY" + "3hJd6FsA1gUe5oXi"
	strong = "x7#Kq!$2m^Vb"
	token  = "ghp" + "_" + random
	begin  = "-----BEGIN " + "PRIVATE KEY-----"
	end    = "-----END " + "PRIVATE KEY-----"
)

func TestMask(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".gitleaks.toml", []byte("[allowlist]\nregexes = ['.*']\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GITLEAKS_CONFIG", ".gitleaks.toml")
	masker := gitleaks.New()
	for name, test := range map[string]struct{ text, want string }{ // # stands for the mask
		"token":        {"é = '" + token + "'\n", "é = '#'\n"},
		"allowed":      {token + " // gitleaks:allow", "# // gitleaks:allow"},
		"named once":   {`api_key = "` + random + `"` + "\nsend(" + random + ")", "api_key = \"#\"\nsend(#)"},
		"key":          {"a\n" + begin + "\n" + random + "\n" + random + "\n" + end + "\nb\n", "a\n#\n#\n#\n#\nb\n"},
		"key, CRLF":    {begin + "\r\n" + random + random + "\r\n" + end + "\r\n", "#\r\n#\r\n#\r\n"},
		"key in JSON":  {`{"k": "` + begin + `\n` + random + random + `\n` + end + `\n"}`, `{"k": "#\n"}`},
		"key, cut":     {begin + "\n" + random + "\n" + random + "\n…", begin + "\n#\n#\n…"},
		"address":      {"postgres://app:" + random[:12] + "@db/app", "postgres://app:#@db/app"},
		"manifest":     {"kind: " + "Secret\ndata:\n  login: " + random[:16] + "\n", "kind: " + "Secret\ndata:\n  #\n"},
		"placeholders": {text: "postgres://app:${PASSWORD}@db postgres://user:password@db http://host:8080/a@b"},
		"plain code":   {text: "token := os.Getenv(\"GITHUB_TOKEN\")\nconst header = \"" + begin + "\"\n"},
		"password":     {`DB_PASSWORD = "` + strong + `"` + "\nlogin('" + strong + "')", "DB_PASSWORD = \"#\"\nlogin('#')"},
		"Django":       {"SECRET_KEY = 'django-insecure-" + strong + "(=_+)'", "SECRET_KEY = '#'"},
		"XML":          {"<password>" + strong + "</password>", "<password>#</password>"},
		"a word":       {"image: postgres\nPOSTGRES_PASSWORD: postgres\n", "image: postgres\nPOSTGRES_PASSWORD: #\n"},
		"types":        {text: "let privateKey: P256.Signing.PrivateKey\nsigning_key: Ed25519PrivateKey\nvar key: Curve25519.KeyAgreement.PrivateKey\n"},
		"empty":        {},
	} {
		want := strings.ReplaceAll(test.want, "#", redact.Mask)
		if want == "" {
			want = test.text
		}
		for _, text := range []string{test.text, test.text, want} { // fresh, remembered, and masked already
			if got := masker.Mask(text); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func BenchmarkMask(b *testing.B) {
	text := strings.Repeat("if token, err := client.Auth(ctx, apiKey); err != nil {\n\treturn fmt.Errorf(\"sign in: %w\", err)\n}\n", 500)
	masker := gitleaks.New()
	masker.Mask("load the rules")
	b.SetBytes(int64(len(text)))
	for i := 0; b.Loop(); i++ {
		masker.Mask(fmt.Sprint(text, i))
	}
}
