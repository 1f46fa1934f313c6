package codingagent

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/domain/money"
	"github.com/saturday/saturday/shared/llm/model"
	"github.com/saturday/saturday/shared/repo/sandbox"
)

// Codex drives the owner's Codex, which confines its commands with a sandbox of its own.
type Codex struct {
	Model, Effort string
	Price         model.Price
	Getenv        func(string) string
}

// Codex has no cap of its own, and tells its usage only at the end. So its steps are counted, each as one of this size.
func usualStep() model.Usage { return model.Usage{Input: 3_000, CacheRead: 40_000, Output: 600} }

const mostSteps = 100

// Start implements Driver.
func (c Codex) Start(commandEnv []string, limit money.Amount) (sandbox.Program, Reader, error) {
	const home, login = ".codex", ".codex/auth.json"
	path, readable, found := Installed(c.Getenv, "codex")
	if !found {
		return sandbox.Program{}, nil, &model.Error{Message: "codex is not on PATH; install it, or name another agent"}
	}
	stored := filepath.Join(cmp.Or(c.Getenv("CODEX_HOME"), filepath.Join(c.Getenv("HOME"), home)), "auth.json")
	if !exists(stored) {
		return sandbox.Program{}, nil, &model.Error{Status: http.StatusUnauthorized, Message: "Codex has no login in " + stored +
			`: run codex login. A login in the keyring cannot be used, so set cli_auth_credentials_store = "file" first`}
	}
	options := []string{
		`approval_policy="never"`, `web_search="disabled"`, "allow_login_shell=false", `default_permissions="task"`,
		fmt.Sprintf(`permissions.task.filesystem={":root"="read",%q="write","/tmp"="write",%q="deny"}`, sandbox.Work, sandbox.Private+"/"+login),
		`shell_environment_policy.inherit="none"`, "shell_environment_policy.set=" + inlineTable(commandEnv),
	}
	// These would reach the owner's accounts, or spend money that the usage does not show.
	for feature := range strings.FieldsSeq("apps plugins hooks image_generation browser_use computer_use shell_snapshot unbounded_connection_retries") {
		options = append(options, "features."+feature+"=false")
	}
	if options = append(options, "agents.enabled=false"); c.Effort != "" {
		options = append(options, fmt.Sprintf("model_reasoning_effort=%q", c.Effort))
	}
	// With --strict-config, a version that does not know one of the options stops, and does not run less confined.
	args := []string{path, "exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--strict-config", "--model=" + c.Model}
	for _, option := range options {
		args = append(args, "-c", option)
	}
	env, certificates := Network(c.Getenv)
	return sandbox.Program{
		Args: append(args, "-"), Env: append(env, "CODEX_HOME="+sandbox.Private+"/"+home), Readable: append(readable, certificates...),
		Logins: map[string]string{login: stored}, Locked: []string{home},
	}, c.reader(limit), nil
}

// inlineTable writes NAME=value pairs in TOML. Of two with one name, the later wins.
func inlineTable(variables []string) string {
	values := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = fmt.Sprintf("%s=%q", name, value)
	}
	return "{" + strings.Join(slices.Sorted(maps.Values(values)), ",") + "}"
}

func (c Codex) reader(limit money.Amount) Reader {
	stepsLeft := mostSteps
	if each := c.Price.Cost(usualStep()); each > 0 {
		stepsLeft = min(stepsLeft, int(limit/each))
	}
	return func(line string, a *Attempt) bool {
		switch event := gjson.Parse(line); event.Get("type").Str {
		case "item.completed":
			if readCodexItem(event.Get("item"), a) {
				stepsLeft--
			}
		case "turn.completed":
			count := func(name string) int { return int(event.Get("usage." + name + "_tokens").Int()) }
			used := model.Usage{CacheRead: count("cached_input"), CacheWrite: count("cache_write_input"), Output: count("output")}
			used.Input = count("input") - used.Prompt()
			a.Cost(c.Price.Cost(used), used.Prompt()+used.Output)
		case "turn.failed":
			reason := event.Get("error.message").Str
			lasting := slices.ContainsFunc([]string{"status 401", "access token", "refresh token", "invalid_request"}, func(sign string) bool {
				return strings.Contains(reason, sign)
			})
			a.Fail(&model.Error{Message: "Codex failed: " + reason, Passing: !lasting})
		}
		return stepsLeft >= 0
	}
}

// readCodexItem reports whether the item is a step that the model will be asked to follow up.
func readCodexItem(item gjson.Result, a *Attempt) (step bool) {
	switch item.Get("type").Str {
	case "agent_message":
		a.Add("agent", item.Get("text").Str, false)
	case "command_execution":
		a.Ran(item.Get("command").Str)
		a.Add("agent", item.Get("command").Str, false)
		a.Add("tool", item.Get("aggregated_output").Str, item.Get("exit_code").Int() != 0)
		return true
	case "file_change":
		for _, file := range item.Get("changes.#.path").Array() {
			a.Edited(file.Str)
			a.Add("agent", "Changed "+file.Str, item.Get("status").Str == "failed")
		}
		return true
	}
	return false
}
