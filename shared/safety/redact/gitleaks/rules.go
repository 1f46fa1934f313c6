package gitleaks

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/viper"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
)

// load avoids detect.NewDetectorDefaultConfig, which works on viper's global state.
func load() *detect.Detector {
	rules, err := builtinRules()
	if err != nil {
		panic(fmt.Sprintf("the rules compiled into gitleaks do not load: %v", err)) // no input can cause this
	}
	// A key that was cut short, as in a log or a patch, has no END line for the built-in rule to find.
	addRule(&rules, "cut-private-key", "-----begin", `-----BEGIN[ A-Z0-9]* PRIVATE KEY[ A-Z]*-----((?:(?:\s|\\[rn])+[A-Za-z0-9+/=]{20,})+)`, 3)
	// A masker is given no path, and these rules are exact enough without one.
	for _, id := range []string{"kubernetes-secret-yaml", "nuget-config-password"} {
		rule := rules.Rules[id]
		rule.Path = nil
		rules.Rules[id] = rule
	}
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
