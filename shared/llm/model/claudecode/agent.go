package claudecode

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/codingagent"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/sandbox"
)

// Agent is a codingagent.Driver: Claude Code with its own prompt and tools, as the owner uses it. It reads the
// repository's CLAUDE.md and skills, and none of the owner's settings, hooks, plugins, memory or MCP servers.
type Agent struct {
	Model, Effort string
	Price         model.Price
	Getenv        func(string) string
}

// Start implements codingagent.Driver.
func (c Agent) Start(_ []string, limit money.Amount) (sandbox.Program, codingagent.Reader, error) {
	const login = "login"
	path, readable, found := codingagent.Installed(c.Getenv, "claude")
	if !found {
		return sandbox.Program{}, nil, &model.Error{Message: "claude is not on PATH; install Claude Code, or name another agent"}
	}
	args := []string{
		path, "--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence", "--model=" + c.Model,
		// With --restricted it loads no settings, and no guidance that a command could write later or link to the login.
		// The next two options give it back the guidance at the top of the copy.
		"--restricted", "--add-dir", sandbox.Code, "--plugin-dir", sandbox.Code + "/.claude", "--strict-mcp-config",
		"--settings", fmt.Sprintf(`{"disableAllHooks":true,"permissions":{"deny":["Read(/%s/**)","Read(//proc/**)"]}}`, sandbox.Private),
		"--tools", "Bash,Read,Edit,Write,Glob,Grep,Skill", "--permission-mode", "dontAsk",
		"--allowedTools", "Bash,Skill,Edit,Write",
	}
	if limit > 0 { // it looks at its budget only after a call, so one call's worth is kept back
		args = append(args, fmt.Sprintf("--max-budget-usd=%g", c.atListPrices(limit.Percent(75))))
	}
	if c.Effort != "" {
		args = append(args, "--effort="+c.Effort)
	}
	env, certificates := codingagent.Network(c.Getenv)
	program := sandbox.Program{Args: args, Readable: append(readable, certificates...), Locked: []string{".claude"}, Env: append(env,
		"CLAUDE_CODE_SHELL="+sandbox.Shell, "CLAUDE_SECURESTORAGE_CONFIG_DIR="+sandbox.Private+"/"+login,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS=1",
		"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1", "DISABLE_COMPACT=1",
		"CLAUDE_CODE_NO_MODEL_FALLBACK=1", "CLAUDE_CODE_MAX_RETRIES=2",
	)}
	// The whole folder is shared, because the program renews its login under a lock that it keeps there.
	stored := cmp.Or(c.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(c.Getenv("HOME"), ".claude"))
	if _, err := os.Stat(stored); err == nil {
		program.Logins = map[string]string{login: stored}
	}
	return program, c.read, nil
}

// atListPrices converts dollars at the owner's prices to those in which the program counts its budget.
func (c Agent) atListPrices(amount money.Amount) float64 {
	list, known := model.ListPrice("anthropic/" + c.Model)
	if used := (model.Usage{CacheWrite: 30_000, CacheRead: 100_000, Output: 5_000}); known && c.Price.Cost(used) > 0 {
		return amount.Float() * list.Cost(used).Float() / c.Price.Cost(used).Float()
	}
	return amount.Float()
}

func (c Agent) read(line string, a *codingagent.Attempt) (goOn bool) {
	switch event := gjson.Parse(line); event.Get("type").Str {
	case "assistant":
		if !event.Get("error").Exists() { // the program tells of a failure in the model's voice too
			readBlocks(event, a)
		}
	case "user":
		readBlocks(event, a)
	case "rate_limit_event":
		if limit, reached := errors.AsType[*model.Error](usageLimit(event.Get("rate_limit_info"))); reached {
			a.Fail(limit)
			return !limit.Billed
		}
	case "result":
		c.readResult(event, a)
	}
	return true
}

func readBlocks(event gjson.Result, a *codingagent.Attempt) {
	for _, block := range event.Get("message.content").Array() {
		switch block.Get("type").Str {
		case "text":
			a.Add("agent", block.Get("text").Str, false)
		case "tool_result":
			a.Add("tool", block.Get("content").String(), block.Get("is_error").Bool())
		case "tool_use":
			tool := block.Get("name").Str
			if a.Add("agent", tool+" "+block.Get("input").Raw, false); tool == "Bash" {
				a.Ran(block.Get("input.command").Str)
			} else if tool == "Edit" || tool == "Write" {
				a.Edited(block.Get("input.file_path").Str)
			}
		}
	}
}

// readResult prices the usage itself, so that a price in the owner's settings applies.
func (c Agent) readResult(result gjson.Result, a *codingagent.Attempt) {
	var used model.Usage
	for _, each := range result.Get("modelUsage").Map() {
		count := func(name string) int { return int(each.Get(name + "Tokens").Int()) }
		hour := count("cacheCreationEphemeral1hInput")
		used.Input, used.Output, used.CacheRead = used.Input+count("input"), used.Output+count("output"), used.CacheRead+count("cacheReadInput")
		used.CacheWrite, used.CacheWriteHour = used.CacheWrite+count("cacheCreationInput")-hour, used.CacheWriteHour+hour
	}
	price := c.Price
	price.LongFactor = 0 // it applies to one long prompt, and this is the sum of many
	a.Cost(price.Cost(used), used.Prompt()+used.Output)
	atCap := strings.HasPrefix(result.Get("subtype").Str, "error_max_")
	if broke, ok := errors.AsType[*model.Error](failure(result, false)); ok && result.Get("is_error").Bool() && !atCap {
		a.Fail(broke)
	}
}
