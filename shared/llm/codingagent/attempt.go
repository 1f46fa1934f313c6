package codingagent

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/improve/score"
	"github.com/saturday/saturday/shared/llm/model"
)

// Attempt is what an agent did with one task.
type Attempt struct {
	// Trace is masked.
	Trace []score.Step
	// Spent is at list prices. If the agent ended without saying, it is the whole limit.
	Spent  money.Amount
	Tokens int

	costKnown bool
	failure   *model.Error
	// commands are those run since the last edit. They are known only if the agent reports them.
	commands []string
	reports  bool
}

// Add records a step.
func (a *Attempt) Add(actor, text string, failed bool) {
	if strings.TrimSpace(text) != "" {
		a.Trace = append(a.Trace, score.Step{Actor: actor, Text: text, Failed: failed})
	}
}

// Edited records that the agent changed a file with one of its tools. Prose needs no test, so it does not count.
func (a *Attempt) Edited(file string) {
	if a.reports = true; !strings.EqualFold(path.Ext(file), ".md") {
		a.commands = nil
	}
}

var (
	separator = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\S*sh -l?c ["']?|["']$|&&|\|\||[;|\n(]`) })
	writes    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((sed|perl) (.* )?-\w*i|(apply_)?patch\b|git apply|(cat|echo|printf)\b.*>>? *[\w.])`)
	})
	runsTests = sync.OnceValue(func() *regexp.Regexp {
		const launcher = `(\w+=\S*|time|timeout \S+|env|npx|bunx|(uv|poetry|pdm|hatch|pipenv) run|(pnpm|npm|yarn|bundle)( exec)?|\S*python[\d.]* -m|-\S+) +`
		return regexp.MustCompile(`^(` + launcher + `)*(\S*/)?(pytest|unittest|tox|nox|vitest|jest|mocha|ava|rspec|phpunit|ctest|(node|tsx) .*--test|` +
			`(go|cargo|npm|pnpm|yarn|bun|deno|make|just|task|mvnw?|gradlew?|dotnet|mix|swift|rake) +(-\S+ +)*(run +)?(test|nextest|check|verify|vitest))\b`)
	})
)

// Ran records a command line.
func (a *Attempt) Ran(line string) {
	a.reports = true
	for _, command := range separator().Split(line, -1) {
		if command = strings.TrimSpace(command); writes().MatchString(command) {
			a.commands = nil
		} else {
			a.commands = append(a.commands, command)
		}
	}
}

// Cost records what the whole attempt cost.
func (a *Attempt) Cost(spent money.Amount, tokens int) {
	a.Spent, a.Tokens, a.costKnown = spent, tokens, true
}

// Fail records that the agent or its provider failed. The first failure is kept.
func (a *Attempt) Fail(err *model.Error) { a.failure = cmp.Or(a.failure, err) }

// CheckedWork reports whether the agent ran tests after its last edit: with a well-known runner, or with a command that
// begins as the repository's test command does. It is unknown for an agent that does not report its commands.
func (a *Attempt) CheckedWork(test []string) (checked, known bool) {
	own := strings.TrimSpace(strings.ReplaceAll(strings.Join(test[:min(len(test), 2)], " "), "{file}", ""))
	return slices.ContainsFunc(a.commands, func(command string) bool {
		return runsTests().MatchString(command) || own != "" && strings.HasPrefix(command, own)
	}), a.reports
}
