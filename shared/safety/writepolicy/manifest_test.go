package writepolicy_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/safety/redact/gitleaks"
	"github.com/saturday/saturday/shared/safety/writepolicy"
)

func TestLinterSettingsInPackageJSON(t *testing.T) {
	const header = "--- a/package.json\n+++ b/package.json\n@@ -1,2 +1,3 @@\n"
	rules := writepolicy.Rules{Mask: gitleaks.New()}
	for lines, reason := range map[[3]string]string{
		{` "eslintConfig": {`, ` "rules": {`, `+"eqeqeq": "off",`}: "inside a manifest",
		{` {`, ` "name": "shop",`, `+"eslintIgnore": ["src"],`}:    "inside a manifest",
		{` "prettier": {`, ` },`, `+"private": true,`}:             "",
		{` {`, ` "devDependencies": {`, `+"prettier": "^3.0.0",`}:  "",
	} {
		expect(t, rules, nil, header+strings.Join(lines[:], "\n")+"\n", reason)
	}
	expect(t, rules, nil, create(".pipelines/build.yml", "x"), "CI configuration")
	expect(t, rules, nil, create(".ansible-lint", "x"), "linter configuration")
}
