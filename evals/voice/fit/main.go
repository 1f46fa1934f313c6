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
	rounds, pace = 1000, 0.25
	momentum     = 0.9
	ridge        = 0.001
	// A rule that fewer texts show keeps the weight that it was given.
	fewestTexts = 50
	// least keeps a weight on the side of zero that its rule's author chose.
	least = 0.1
	// A false alarm on plain prose costs this many misses.
	caution = 3
)

// example is a text's strengths, after a 1 for the bias. Its share gives each set an equal say.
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
			all[i].share = (caution - (caution-1)*all[i].label) / 2 / float64((len(all)-first)*len(sets))
		}
	}
	return all
}

func fit(weights []float64, all []example) {
	shown, speed := make([]int, len(weights)), make([]float64, len(weights))
	for _, e := range all {
		for i, strength := range e.strengths {
			if strength > 0 {
				shown[i]++
			}
		}
	}
	for range rounds {
		for i, slope := range gradient(weights, all) {
			if shown[i] < fewestTexts {
				continue
			}
			if i == 0 {
				speed[0] = momentum*speed[0] - pace*slope
				weights[0] += speed[0]
				continue
			}
			speed[i] = momentum*speed[i] - pace*(slope+ridge*weights[i])
			side := math.Copysign(1, weights[i])
			weights[i] = side * max(side*(weights[i]+speed[i]), least)
		}
	}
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
