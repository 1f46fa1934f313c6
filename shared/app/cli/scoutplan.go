package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/saturday/saturday/shared/config/settings"
	"github.com/saturday/saturday/shared/domain/briefing"
	"github.com/saturday/saturday/shared/flow"
	"github.com/saturday/saturday/shared/flow/scout"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/safety/escape"
	"github.com/saturday/saturday/shared/wire"
)

// noKnownPrice is what a plan says of a model, in place of a price.
const noKnownPrice = `%s has no known price. Unless it is free and on a private network, it needs one under "prices" in settings.yaml.`

const (
	// exampleModel prices a plan when no model is named.
	exampleModel = "anthropic/claude-opus-5-6"
	planRows     = 40
)

// planScout prints what a scout would read and cost. It needs no key.
func (p *program) planScout(ctx context.Context, home *wire.Home, from flow.Code, dir string, o scoutOptions) error {
	order, code, err := p.order(ctx, dir, o)
	if err != nil {
		return err
	}
	defer code.Close()
	if err := o.apply(ctx, home, &home.Settings.Caps.Scout); err != nil {
		return err
	}
	named := home.Settings.For(settings.Research).Model
	name := cmp.Or(named, exampleModel)
	price, priced := home.Price(name)
	plan, err := scout.Scout{Env: home.Env, Code: from, Mask: home.Mask, Caps: home.Settings.Caps}.Preview(ctx, order, code, model.Choice{Price: price, ContextSize: home.ContextSize(name)})
	if err != nil {
		return err
	}
	if p.json {
		return emit(p, struct {
			Home   wire.Target `json:"home"`
			Model  string      `json:"model"`
			Priced bool        `json:"priced"`
			scout.Preview
		}{p.home, name, priced, plan})
	}
	if len(plan.Slices) == 0 {
		p.say("There is nothing new for a model to read. To read a topic once more, add --topic NAME --again.")
		return nil
	}
	p.saySlices(plan)
	if !priced {
		p.say(noKnownPrice, name)
	} else {
		p.say("Reading it all and checking the claims would cost about $%.2f to $%.2f on %s.", plan.Low.Float(), plan.High.Float(), name)
	}
	p.say("One run spends at most %s, so this takes about %s.", plan.Cap, briefing.Count(plan.Runs, "run", "runs"))
	if named == "" {
		p.remark("No model is named, so that price is an example. Name one with --model or SATURDAY_MODEL.")
	}
	return nil
}

func (p *program) saySlices(plan scout.Preview) {
	p.say("%s, riskiest first:", briefing.Count(len(plan.Slices), "slice", "slices"))
	for i, s := range plan.Slices[:min(len(plan.Slices), planRows)] {
		files := escape.Cut(escape.Line(strings.Join(s.Files, " ")), 70)
		p.say("%3d  %-12s %3d KB  %-8s  %s", i+1, s.Topic, (s.Bytes+1023)/1024, briefing.Count(len(s.Files), "file", "files"), files)
	}
	if more := len(plan.Slices) - planRows; more > 0 {
		p.say("     %s; --json lists them all", briefing.AndMore(more))
	}
	if plan.Unreadable > 0 {
		p.say("%s left out, as vendored, generated, secret or not text.", briefing.Count(plan.Unreadable, "file is", "files are"))
	}
}
