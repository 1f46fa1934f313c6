// Fit prints a rules file with its bias and weights fitted to a folder of pairs, by logistic regression.
//
//	go run ./evals/voice/fit shared/check/voice/rules.md PAIRS
package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"regexp"

	"github.com/saturday/saturday/evals/voice/pairs"
	"github.com/saturday/saturday/shared/check/voice"
)

const (
	rounds       = 2000
	learningRate = 0.25
	momentum     = 0.9
	ridge        = 0.001
	// A rule that fewer texts show keeps the weight that it was given.
	fewestTexts = 50
	// leastWeight keeps a weight on the side of zero that its rule's author chose.
	leastWeight = 0.1
	// A false alarm on plain prose costs this many misses.
	falseAlarmCost = 3
)

// example is a text's strengths, after a 1 for the bias. Its share makes each set count equally.
type example struct {
	strengths    []float64
	label, share float64
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: fit RULES PAIRS")
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	rules, err := voice.ParseRules(string(text))
	if err != nil {
		log.Fatal(err)
	}
	sets, err := pairs.Read(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	weights := []float64{rules.Bias}
	for _, s := range rules.Signals(nil) {
		weights = append(weights, s.Weight)
	}
	setting := regexp.MustCompile(`(?m)^(- (?:bias|weight):).*`)
	if len(setting.FindAll(text, -1)) != len(weights) {
		log.Fatal("the rules need one bias, first, and one weight each")
	}
	fit(weights, examples(rules, sets))
	fmt.Print(setting.ReplaceAllStringFunc(string(text), func(line string) string {
		line, weights = fmt.Sprintf("%s %.2f", setting.FindStringSubmatch(line)[1], weights[0]), weights[1:]
		return line
	}))
}

// examples also takes a plain text that has no partner, as prose that must score low.
func examples(rules *voice.Rules, sets []pairs.Set) (all []example) {
	add := func(prose voice.Prose, label float64) {
		e := example{strengths: []float64{1}, label: label}
		for _, s := range rules.Signals(prose) {
			e.strengths = append(e.strengths, s.Strength)
		}
		all = append(all, e)
	}
	for _, set := range sets {
		first := len(all)
		for _, p := range set.Pairs {
			if p.Machine == "" {
				add(voice.Plain(p.Plain), 0)
			} else if plain, machine, ok := p.Matched(); ok {
				add(plain, 0)
				add(machine, 1)
			}
		}
		for i := first; i < len(all); i++ {
			all[i].share = (falseAlarmCost - (falseAlarmCost-1)*all[i].label) / 2 / float64((len(all)-first)*len(sets))
		}
	}
	return all
}

// fit replaces the weights by gradient descent. It takes only their signs from the old ones, so that fitting
// twice gives the same result as fitting once.
func fit(weights []float64, all []example) {
	var fitted []int
	for i := 1; i < len(weights); i++ {
		if textsShowing(i, all) >= fewestTexts {
			fitted, weights[i] = append(fitted, i), math.Copysign(leastWeight, weights[i])
		}
	}
	weights[0] = 0
	velocity := make([]float64, len(weights))
	for range rounds {
		slopes := gradient(weights, all)
		velocity[0] = momentum*velocity[0] - learningRate*slopes[0]
		weights[0] += velocity[0]
		for _, i := range fitted {
			velocity[i] = momentum*velocity[i] - learningRate*(slopes[i]+ridge*weights[i])
			sign := math.Copysign(1, weights[i])
			weights[i] = sign * max(sign*(weights[i]+velocity[i]), leastWeight)
		}
	}
}

func textsShowing(rule int, all []example) (n int) {
	for _, e := range all {
		if e.strengths[rule] > 0 {
			n++
		}
	}
	return n
}

func gradient(weights []float64, all []example) []float64 {
	slopes := make([]float64, len(weights))
	for _, e := range all {
		odds := 0.0
		for i, strength := range e.strengths {
			odds += weights[i] * strength
		}
		miss := e.share * (1/(1+math.Exp(-odds)) - e.label)
		for i, strength := range e.strengths {
			slopes[i] += miss * strength
		}
	}
	return slopes
}
