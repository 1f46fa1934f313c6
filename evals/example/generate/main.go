// Generate writes the example's cases from a fixed seed. It never reads the rules. Run it in the suite's folder.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
)

type ticket struct {
	ID     string `json:"id"`
	Ticket string `json:"ticket"`
	Queue  string `json:"queue"`
}

func complaints() []ticket {
	var all []ticket
	add := func(queue string, texts ...string) {
		for _, text := range texts {
			all = append(all, ticket{Ticket: text, Queue: queue})
		}
	}
	add("billing", "I was charged twice.", "The invoice has the wrong address.", "I want a refund for my order.",
		"My card was declined.", "Please cancel the subscription and send a receipt.", "You took too much money.")
	add("account", "I forgot my password.", "The login page says I am locked out.", "How do I change my username?",
		"The verification mail never came.", "I cannot get in any more.")
	add("shipping", "The parcel came damaged.", "Tracking has not moved.", "The courier left my order in the rain.",
		"The delivery went to a neighbour.", "Where is my parcel?")
	add("bugs", "The app crashes on start.", "I get an error and a blank screen.", "Search freezes when I type.",
		"The export stops halfway.", "The link to the invoice is broken.")
	add("security", "I think I was hacked.", "Is this mail from you or is it phishing?", "My laptop was stolen while signed in.")
	return all
}

func main() {
	random, all := rand.New(rand.NewPCG(1, 1)), complaints()
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	for _, split := range []struct {
		name string
		size int
	}{{"tune", 100}, {"heldout", 100}, {"test", 50}} {
		var lines bytes.Buffer
		for i := range split.size {
			t := all[random.IntN(len(all))]
			t.ID = fmt.Sprintf("%s-%03d", split.name, i+1)
			t.Ticket = fmt.Sprintf("%s %s %s Customer %d.", pick("Hello.", "Good morning.", "Me again.", "Help!"), t.Ticket,
				pick("Thanks.", "It began on Monday.", "This is urgent.", "No rush."), 1000+random.IntN(9000))
			if err := json.NewEncoder(&lines).Encode(t); err != nil {
				log.Fatal(err)
			}
		}
		if err := os.WriteFile(filepath.Join("cases", split.name, "tickets.jsonl"), lines.Bytes(), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
