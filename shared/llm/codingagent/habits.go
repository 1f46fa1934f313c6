package codingagent

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/saturday/saturday/shared/repo/sandbox"
)

var (
	isShell = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\S*sh -l?c `) })
	// edits matches a command that changes files in place.
	edits = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^((sed|perl) (.* )?-\w*i|(apply_)?patch\b|git apply)`)
	})
	runsTests = sync.OnceValue(func() *regexp.Regexp {
		const launcher = `(\w+=\S*|timeout \S+|env|npx|bunx|(uv|poetry|pdm|hatch|pipenv) run|(pnpm|npm|yarn|bundle)( exec)?|\S*python[\d.]* -m|-\S+) +`
		return regexp.MustCompile(`^(` + launcher + `)*(\S*/)?(pytest|unittest|tox|nox|vitest|jest|mocha|ava|rspec|phpunit|ctest|(node|tsx) .*--test|` +
			`(go|cargo|npm|pnpm|yarn|bun|deno|make|just|task|mvnw?|gradlew?|dotnet|mix|swift|rake) +(-\S+ +)*(run +)?(test|nextest|check|verify|vitest))\b`)
	})
	// scriptWrites matches the calls with which a script in Python or JavaScript writes a file.
	scriptWrites = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\.write_text\(|open\(.*,\s*["'][wa]|writeFileSync\(`)
	})
	quotedFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`["']([\w./-]+\.\w+|/[\w./-]+)["']`) })
)

// Edited records that the agent changed a file. Prose needs no test, and a file outside the copy is no part of the work.
func (a *Attempt) Edited(file string) {
	a.reports = true
	inCopy := !path.IsAbs(file) || strings.HasPrefix(file, sandbox.Code+"/")
	if inCopy && !strings.EqualFold(path.Ext(file), ".md") {
		a.commands = nil
	}
}

// Ran records a command line. One that is not valid bash ran nothing.
func (a *Attempt) Ran(line string) {
	a.reports = true
	script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			a.ranStatement(statement)
		}
		return true
	})
}

func (a *Attempt) ranStatement(statement *syntax.Stmt) {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 {
		return
	}
	var words, targets []string
	for _, word := range call.Args {
		words = append(words, unquote(word))
	}
	command, input := strings.Join(words, " "), ""
	for _, redirect := range statement.Redirs {
		if redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut {
			targets = append(targets, unquote(redirect.Word))
		} else if redirect.Hdoc != nil {
			input = unquote(redirect.Hdoc)
		}
	}
	piped := a.printed
	a.printed = slices.Contains([]string{"cat", "echo", "printf"}, words[0])
	switch {
	case isShell().MatchString(command) && len(words) > 2:
		a.Ran(words[2])
	case a.printed:
		for _, file := range targets {
			a.Edited(file)
		}
	case words[0] == "tee" && (input != "" || piped): // after any other command it only keeps a log
		a.Edited(words[len(words)-1])
	case edits().MatchString(command):
		a.commands = nil
	case scriptWrites().MatchString(command + "\n" + input):
		files := quotedFile().FindAllStringSubmatch(command+"\n"+input, -1)
		for _, file := range files {
			a.Edited(file[1])
		}
		if len(files) == 0 {
			a.commands = nil
		}
	default:
		a.commands = append(a.commands, command)
	}
}

// unquote returns a word's text. It expands nothing, so a variable is left out.
func unquote(word *syntax.Word) string {
	var text strings.Builder
	syntax.Walk(word, func(node syntax.Node) bool {
		switch part := node.(type) {
		case *syntax.Lit:
			text.WriteString(strings.ReplaceAll(part.Value, `\"`, `"`))
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.ParamExp, *syntax.CmdSubst:
			return false
		}
		return true
	})
	return text.String()
}

// CheckedWork reports whether the agent ran tests after its last edit: with a well-known runner, or with the
// repository's own test command. It is unknown for an agent that does not report its commands.
func (a *Attempt) CheckedWork(test []string) (checked, known bool) {
	// The command is known by its words up to the last that is no option, before any file: python manage.py test.
	if file := slices.IndexFunc(test, func(word string) bool { return strings.Contains(word, "{file}") }); file >= 0 {
		test = test[:file]
	}
	for len(test) > 0 && strings.HasPrefix(test[len(test)-1], "-") {
		test = test[:len(test)-1]
	}
	return slices.ContainsFunc(a.commands, func(command string) bool {
		return runsTests().MatchString(command) || len(test) > 0 && strings.HasPrefix(command+" ", strings.Join(test, " ")+" ")
	}), a.reports
}
