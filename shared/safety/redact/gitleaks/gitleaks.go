// Package gitleaks masks secrets with the rules that are built into gitleaks.
//
// The scanned repository cannot turn a rule off: no .gitleaks.toml or .gitleaksignore is read, and a
// "gitleaks:allow" comment allows nothing.
package gitleaks

import (
	"crypto/sha256"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/saturday/saturday/shared/safety/redact"
)

// cacheSize is how many texts a masker keeps the results for. The rules are slow, and a run
// reads, searches and quotes the same files again and again.
const cacheSize = 4096

// New returns a masker that is safe for concurrent use. It loads its rules when first used.
func New() redact.Masker {
	known, _ := lru.New[[sha256.Size]byte, []string](cacheSize) // it fails only for a size below 1
	return masker{sync.OnceValue(load), known}
}

type masker struct {
	detector func() *detect.Detector
	known    *lru.Cache[[sha256.Size]byte, []string]
}

func (m masker) Mask(text string) string {
	secrets := m.secrets(text)
	if len(secrets) == 0 {
		return text
	}
	hidden := make([]bool, len(text)) // by byte, since secrets may overlap
	for _, value := range secrets {
		markAll(hidden, text, value)
	}
	return replace(text, hidden)
}

func (m masker) secrets(text string) []string {
	if text == "" {
		return nil
	}
	key := sha256.Sum256([]byte(text))
	if secrets, ok := m.known.Get(key); ok {
		return secrets
	}
	var secrets []string
	for _, f := range m.detector().DetectString(text) {
		if f.Secret != "" {
			secrets = append(secrets, strings.Clone(f.Secret)) // a substring would keep the whole text alive
		}
	}
	slices.Sort(secrets)
	secrets = slices.Compact(secrets)
	m.known.Add(key, secrets)
	return secrets
}

// markAll marks every occurrence, because a rule may match the value in only one of the places where it appears.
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
			out.WriteString(redact.Mask)
		}
	}
	return out.String()
}
