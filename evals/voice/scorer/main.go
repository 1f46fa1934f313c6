// Scorer judges pairs by a candidate's voice rules. Quality is 1 when the machine text scores 100 and the plain one 0,
// and 0.5 when they tie. Cost is the size of the rules, in words.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/saturday/saturday/evals/voice/pairs"
	"github.com/saturday/saturday/shared/check/voice"
	"github.com/saturday/saturday/shared/improve/score"
)

type request struct {
	Case   string
	Repeat int
	Input  pairs.Pair
}

func main() {
	text, err := os.ReadFile(filepath.Join(os.Getenv("SATURDAY_CANDIDATE"), voice.RulesFile))
	if err != nil {
		log.Fatal(err)
	}
	// Rules that do not parse lose every case. They do not stop a search.
	rules, mistake := voice.ParseRules(string(text))
	size := len(strings.Fields(strings.ReplaceAll(string(text), "/", " ")))
	out := json.NewEncoder(os.Stdout)
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var r request
		if err := in.Decode(&r); err != nil {
			log.Fatal(err)
		}
		if r.Input.Plain == "" || r.Input.Machine == "" {
			log.Fatalf(`case %s needs a "plain" and a "machine" text`, r.Case)
		}
		run := score.Run{Case: r.Case, Repeat: r.Repeat, Cost: float64(size)}
		if mistake != nil {
			run.Error = mistake.Error()
		} else {
			run.Quality, run.Trace = judge(rules, r.Input)
		}
		if err := out.Encode(run); err != nil {
			log.Fatal(err)
		}
	}
}

func judge(rules *voice.Rules, p pairs.Pair) (float64, []score.Step) {
	plain, machine, _ := p.Matched() // a short pair is still a fair one
	low, high := rules.Check(plain, voice.Overlay{}).Score, rules.Check(machine, voice.Overlay{}).Score
	return 0.5 + (high-low)/200, []score.Step{
		{Actor: "plain", Text: explain(rules, plain, low), Failed: low > 50},
		{Actor: "machine", Text: explain(rules, machine, high), Failed: high <= 50},
	}
}

func explain(rules *voice.Rules, prose voice.Prose, score float64) string {
	var out strings.Builder
	for _, block := range prose {
		fmt.Fprintln(&out, block.Text)
	}
	fmt.Fprintf(&out, "Scored %g.", score)
	for _, s := range rules.Signals(prose) {
		if s.Strength > 0 {
			fmt.Fprintf(&out, " %s %+.2f.", s.Rule, s.Weight*s.Strength)
		}
	}
	return out.String()
}
