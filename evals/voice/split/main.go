// Split makes a voice suite from a folder of your own pairs. Run it at the top of Saturday's checkout:
//
//	go run ./evals/voice/split PAIRS SUITE
package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"path/filepath"

	"github.com/saturday/saturday/evals/voice/pairs"
	"github.com/saturday/saturday/shared/check/voice"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: split PAIRS SUITE")
	}
	if err := split(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func split(from, to string) error {
	sets, err := pairs.Read(from)
	if err != nil {
		return err
	}
	checkout, err := os.Getwd()
	if err != nil {
		return err
	}
	files := map[string]string{
		voice.RulesFile: voice.RulesText(),
		"suite.yaml":    fmt.Sprintf("kind: command\ncommand: [go, -C, %q, run, ./evals/voice/scorer]\nfiles: [rules.md]\nrepeats: 1\n", checkout),
	}
	if err := os.Mkdir(to, 0o750); err != nil { // never over a suite that exists
		return err
	}
	for name, text := range cases(sets) {
		files[name] = string(text)
	}
	for name, text := range files {
		name = filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// cases deals pairs out by their plain text, so that one with several partners is in one split only.
func cases(sets []pairs.Set) map[string][]byte {
	files := map[string][]byte{}
	for _, set := range sets {
		for i, p := range set.Pairs {
			if _, _, ok := p.Matched(); !ok {
				continue
			}
			p.ID = fmt.Sprintf("%s-%d", set.Name, i+1)
			line, _ := json.Marshal(p) // strings always encode
			split := []string{"tune", "tune", "heldout", "test"}[crc32.ChecksumIEEE([]byte(p.Plain))%4]
			name := filepath.Join("cases", split, set.Name+".jsonl")
			files[name] = append(append(files[name], line...), '\n')
		}
	}
	return files
}
