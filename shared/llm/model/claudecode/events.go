package claudecode

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/saturday/saturday/shared/llm/model"
)

const notSignedIn = "Claude Code is not signed in, or its login has expired: run claude auth login"

// checkTools accepts the program's list of tools only if it is exactly Saturday's.
func checkTools(announcement gjson.Result, tools []model.Tool) error {
	var missing, extra []string
	for _, tool := range tools {
		missing = append(missing, toolPrefix+tool.Name)
	}
	for _, name := range announcement.Get("tools").Array() {
		if i := slices.Index(missing, name.Str); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			extra = append(extra, name.Str)
		}
	}
	switch {
	case len(extra) > 0:
		return &model.Error{Message: "Claude Code offers the model tools that are not Saturday's, so Saturday will not use it: " + strings.Join(extra, ", ")}
	case len(missing) > 0:
		return &model.Error{Message: "Claude Code could not reach Saturday's tools on " + loopback + "; a firewall or an administrator's policy may forbid it"}
	}
	return nil
}

// withoutConfirmed drops the results that a user event shows whole. Of a failure it is enough that it shows as one,
// because the program words some itself, such as a call to an unknown tool.
func withoutConfirmed(results []model.Result, event gjson.Result) []model.Result {
	for _, block := range event.Get("message.content").Array() {
		shown := block.Get("content").Str
		for _, text := range block.Get("content.#.text").Array() {
			shown += text.Str
		}
		results = slices.DeleteFunc(results, func(r model.Result) bool {
			sent := strings.TrimSpace(string([]rune(r.Text))) // invalid bytes are replaced, as in JSON
			return r.CallID == block.Get("tool_use_id").Str && r.Failed == block.Get("is_error").Bool() && (r.Failed || strings.Contains(shown, sent))
		})
	}
	return results
}

// usageLimit returns an error if the plan's allowance is used up. Where the account allows paid overage,
// the program would carry on at the owner's expense.
func usageLimit(info gjson.Result) error {
	overage := info.Get("isUsingOverage").Bool() || info.Get("overageInUse").Bool()
	resets := info.Get("resetsAt")
	if !overage && (info.Get("status").Str != "rejected" || !resets.Exists()) { // a plain 429 has no reset time
		return nil
	}
	until := time.Unix(resets.Int(), 0)
	if !resets.Exists() {
		until = time.Now().Add(time.Hour)
	} else if until.Before(time.Now()) { // this machine's clock is ahead
		until = time.Now().Add(time.Minute)
	}
	return &model.Error{
		Status: http.StatusTooManyRequests, Until: until, Billed: overage,
		Message: "the usage limit of your Claude plan is reached until " + until.Format("Mon 2 Jan 15:04 MST"),
	}
}

// failure reads a result event that came in place of a reply.
func failure(result gjson.Result, billed bool) error {
	status := int(result.Get("api_error_status").Int())
	reason := cmp.Or(result.Get("result").Str, result.Get("errors.0").Str, result.Get("subtype").Str)
	message := "Claude Code failed: " + reason
	if status == http.StatusUnauthorized || strings.Contains(reason, "/login") {
		status, message = http.StatusUnauthorized, fmt.Sprintf("%s (%s)", notSignedIn, reason)
	}
	unreachable := status == 0 && slices.ContainsFunc([]string{"connect", "timed out"}, func(sign string) bool {
		return strings.Contains(strings.ToLower(reason), sign)
	})
	passing := unreachable || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
	return &model.Error{Status: status, Message: message, Billed: billed, Passing: passing}
}
