// Scorer routes support tickets by the rules in a candidate's rules.md. Quality is whether a ticket reaches its
// queue. Cost is the words read to route it, as a prompt's tokens would be.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

type request struct {
	Case   string
	Repeat int
	Input  struct{ Ticket, Queue string }
}

type answer struct {
	Case    string  `json:"case"`
	Repeat  int     `json:"repeat"`
	Quality float64 `json:"quality"`
	Cost    int     `json:"cost"`
	Trace   []step  `json:"trace"`
}

type step struct {
	Actor  string `json:"actor"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

func main() {
	text, err := os.ReadFile(filepath.Join(os.Getenv("SATURDAY_CANDIDATE"), "rules.md"))
	if err != nil {
		log.Fatal(err)
	}
	keywords, length := parse(string(text)), len(words(string(text)))
	out := json.NewEncoder(os.Stdout)
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var r request
		if err := in.Decode(&r); err != nil {
			log.Fatal(err)
		}
		a := score(keywords, r)
		a.Cost = length + len(words(r.Input.Ticket))
		if err := out.Encode(a); err != nil {
			log.Fatal(err)
		}
	}
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// parse reads lines like "- queue: word, word".
func parse(rules string) map[string][]string {
	keywords := map[string][]string{}
	for line := range strings.Lines(rules) {
		if rule, ok := strings.CutPrefix(line, "- "); ok {
			queue, list, _ := strings.Cut(rule, ":")
			keywords[queue] = append(keywords[queue], words(list)...)
		}
	}
	return keywords
}

func score(keywords map[string][]string, r request) answer {
	chosen, most, seen := "a person", 0, []string{}
	for _, queue := range slices.Sorted(maps.Keys(keywords)) {
		votes := slices.DeleteFunc(words(r.Input.Ticket), func(w string) bool { return !slices.Contains(keywords[queue], w) })
		if len(votes) > 0 {
			seen = append(seen, fmt.Sprintf("%s %v", queue, votes))
		}
		if len(votes) > most {
			chosen, most = queue, len(votes)
		} else if len(votes) == most {
			chosen = "a person"
		}
	}
	a := answer{Case: r.Case, Repeat: r.Repeat, Trace: []step{
		{Actor: "read", Text: r.Input.Ticket},
		{Actor: "match", Text: fmt.Sprintf("votes: %v", seen), Failed: most == 0},
		{Actor: "route", Text: fmt.Sprintf("sent to %s; belongs in %s", chosen, r.Input.Queue), Failed: chosen != r.Input.Queue},
	}}
	if chosen == r.Input.Queue {
		a.Quality = 1
	}
	return a
}
