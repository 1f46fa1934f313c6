package redact_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/safety/redact"
)

func TestIsFile(t *testing.T) {
	for want, paths := range map[bool]string{
		true: `.env app/.ENV app\.env .env.local .env.production.bak .env~ prod.env .envrc examples/.env
			id_rsa keys/id_ed25519_deploy tls/example.com.key server.PEM store.p12 .ssh/deploy
			.aws/credentials credentials.json secrets.yml client_secret_1.json .npmrc .netrc .git-credentials
			.kube/config .docker/config.json terraform.tfstate terraform.tfstate.backup`,
		false: `.env.example .ENV.Sample .env.local.template example.env .env.dist .env.d.ts env.go .environment
			id_rsa.pub .ssh/known_hosts key.go credentials.go secrets.py docs/secrets.md secrets/README.md
			secrets.example.yml service-account.sample.json serviceaccount.yaml config.json .git/config`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if redact.IsFile(path) != want {
				t.Errorf("IsFile(%q) = %v", path, !want)
			}
		}
	}
}
