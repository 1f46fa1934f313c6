// Package gitleaks masks secrets with the rules that are built into gitleaks.
//
// The text under study has no say: no .gitleaks.toml or .gitleaksignore is read, and a
// "gitleaks:allow" comment allows nothing.
package gitleaks

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/spf13/viper"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/saturday/saturday/shared/secret"
)

// New returns a masker that is safe for concurrent use. It loads its rules when first used.
func New() secret.Masker {
	return masker{sync.OnceValue(load)}
}

type masker struct {
	detector func() *detect.Detector
}

func (m masker) Mask(text string) string {
	if text == "" {
		return ""
	}
	var hidden []bool // by byte; secrets may overlap
	seen := map[string]bool{}
	for _, f := range m.detector().DetectString(text) {
		if f.Secret == "" || seen[f.Secret] {
			continue
		}
		seen[f.Secret] = true
		if hidden == nil {
			hidden = make([]bool, len(text))
		}
		markAll(hidden, text, f.Secret)
	}
	if hidden == nil {
		return text
	}
	return replace(text, hidden)
}

// markAll marks every occurrence, because a rule may know a value as a secret in only one place.
func markAll(hidden []bool, text, value string) {
	for at := 0; ; {
		i := strings.Index(text[at:], value)
		if i < 0 {
			return
		}
		at += i
		for end := at + len(value); at < end; at++ {
			hidden[at] = text[at] != '\n' && text[at] != '\r'
		}
	}
}

// replace puts one mask in place of each run of hidden bytes.
func replace(text string, hidden []bool) string {
	var out strings.Builder
	for i := range len(text) {
		switch {
		case !hidden[i]:
			out.WriteByte(text[i])
		case i == 0 || !hidden[i-1]:
			out.WriteString(secret.Mask)
		}
	}
	return out.String()
}

// load avoids detect.NewDetectorDefaultConfig, which works on viper's global state.
func load() *detect.Detector {
	rules, err := builtinRules()
	if err != nil {
		panic(fmt.Sprintf("the rules compiled into gitleaks do not load: %v", err)) // no input can cause this
	}
	addRule(&rules, "url-password", "://", `://[^\s:/@"'<>]*:([^\s/@"'<>$%{}\[\]()*][^\s/@"'<>{}]{7,})@`, 3)
	d := detect.NewDetector(rules)
	d.IgnoreGitleaksAllow = true
	return d
}

func builtinRules() (config.Config, error) {
	v := viper.New()
	v.SetConfigType("toml")
	if err := v.ReadConfig(strings.NewReader(config.DefaultConfig)); err != nil {
		return config.Config{}, err
	}
	var raw config.ViperConfig
	if err := v.Unmarshal(&raw); err != nil {
		return config.Config{}, err
	}
	return raw.Translate()
}

// addRule covers a kind of secret that gitleaks leaves out. The pattern's first group is the secret.
func addRule(rules *config.Config, id, keyword, pattern string, entropy float64) {
	rules.Rules[id] = config.Rule{RuleID: id, Keywords: []string{keyword}, Regex: regexp.MustCompile(pattern), Entropy: entropy}
	rules.Keywords[keyword] = struct{}{}
}
