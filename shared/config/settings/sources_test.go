package settings_test

import (
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/config/settings"
)

func TestAMistakeInASourceIsExplained(t *testing.T) {
	for entry, want := range map[string]string{
		"My News: {search: 1}":                                       "cannot name a source",
		"s: {search: 1, sarif: a}":                                   "exactly one of",
		"s: {search: 99}":                                            "from 1 to 20",
		"s: {github: [isues]}":                                       `"issues"`,
		"s: {search: 1, hosts: [a.example]}":                         "no effect",
		"s: {feed: a.example}":                                       "not a web address",
		"s: {feed: 'https://me:hunter2@a.example'}":                  "password",
		"s: {feed: 'https://a.example', hosts: ['*.a.example']}":     "alone and in full",
		"s: {feed: 'https://a.example', private: [intranet]}":        "addresses or networks",
		"s: {feed: 'https://a.example', auth: hunter2}":              "SATURDAY_SOURCE_",
		"s: {command: x, tools: [a], env: {K: SATURDAY_MODEL_KEY}}":  "SATURDAY_SOURCE_",
		"s: {mcp: 'https://a.example'}":                              "lists no tools",
		"s: {command: x, calls: [{tool: a, arguments: 'not json'}]}": "arguments as JSON",
	} {
		_, err := settings.Parse("settings.yaml", []byte("sources:\n  "+entry), func(string) string { return "" })
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), ":2") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", entry, err)
		}
	}
}
