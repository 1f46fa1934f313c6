package harnesslint

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

const claudeSettings = ".claude/settings.json"

// A path counts from the repository's root only: ~/.claude/skills is the user's own.
var patterns = sync.OnceValue(func() (p struct{ path, skill, script *regexp.Regexp }) {
	p.path = regexp.MustCompile("(?:^|[\\s`'\"(\\[])(?:\\./)?(\\.(?:claude|agents)/(?:skills|hooks)/[^\\s`'\")\\]#,;:]+)")
	p.skill = regexp.MustCompile("(?i)`/?([a-z0-9][\\w-]*)` skill\\b|\\bthe skill `/?([a-z0-9][\\w-]*)`|\\bSkill\\(([a-z0-9][\\w-]*)(?: \\*|:\\*)?\\)")
	p.script = regexp.MustCompile(`(?:^|\s)(?:(?:\$CLAUDE_PROJECT_DIR|\$\{CLAUDE_PROJECT_DIR\}|\.)/)?(\.claude/hooks/[^\s;&|]+|[\pL\d_.-]+(?:/[\pL\d_.-]+)+\.(?:sh|bash|py|js|mjs|cjs|ts|rb|ps1)\b)`)
	return p
})

// mention is a skill or hook that a file names: by its path, or a skill by its name alone.
type mention struct {
	kind         Kind
	name, path   string
	file, within string
}

// namedGaps finds the skills and hooks that the agents' files name, and that the commit lacks.
func namedGaps(ctx context.Context, code *snapshot.Snapshot) (gaps []Gap, err error) {
	for _, file := range []string{"AGENTS.md", "CLAUDE.md", claudeSettings} {
		text, err := code.Text(ctx, file)
		if snapshot.Unreadable(err) {
			continue // CLAUDE.md is often a link to AGENTS.md
		} else if err != nil {
			return nil, err
		}
		mentions := inText(file, text)
		if file == claudeSettings {
			if mentions, err = inSettings(text); err != nil {
				gaps = append(gaps, Gap{HookAbsent, file, fmt.Sprintf("%s cannot be read, so none of its hooks runs: %v", file, err), "Fix its JSON."})
			}
		}
		for _, m := range mentions {
			reported := slices.ContainsFunc(gaps, func(g Gap) bool { return g.Kind == m.kind && g.Subject == m.name })
			if !reported && m.absent(code) {
				gaps = append(gaps, m.gap())
			}
		}
	}
	return gaps, nil
}

func inText(file, text string) (found []mention) {
	for i, line := range strings.Split(text, "\n") {
		within := fmt.Sprintf(":%d", i+1)
		for _, match := range patterns().path.FindAllStringSubmatch(line, -1) {
			named := strings.TrimRight(match[1], "./")
			m := mention{kind: HookAbsent, name: named, path: named, file: file, within: within}
			if parts := strings.Split(named, "/"); len(parts) < 3 {
				continue
			} else if parts[1] == "skills" {
				m.kind, m.name = SkillAbsent, parts[2]
			}
			found = append(found, m)
		}
		for _, match := range patterns().skill.FindAllStringSubmatch(line, -1) {
			found = append(found, mention{kind: SkillAbsent, name: strings.Join(match[1:], ""), file: file, within: within})
		}
	}
	return found
}

// inSettings finds the scripts that hooks run, and the skills that are allowed. One that is denied need not exist.
func inSettings(text string) (found []mention, err error) {
	var doc struct {
		Hooks       map[string][]struct{ Hooks []struct{ Command string } }
		Permissions struct{ Allow []string }
	}
	if err := json.Unmarshal([]byte(text), &doc); err != nil {
		return nil, err
	}
	unquote := strings.NewReplacer(`"`, "", `'`, "")
	for _, event := range slices.Sorted(maps.Keys(doc.Hooks)) {
		for _, matcher := range doc.Hooks[event] {
			for _, hook := range matcher.Hooks {
				for _, match := range patterns().script.FindAllStringSubmatch(unquote.Replace(hook.Command), -1) {
					found = append(found, mention{HookAbsent, match[1], match[1], claudeSettings, " (" + event + ")"})
				}
			}
		}
	}
	for _, match := range patterns().skill.FindAllStringSubmatch(strings.Join(doc.Permissions.Allow, " "), -1) {
		found = append(found, mention{kind: SkillAbsent, name: strings.Join(match[1:], ""), file: claudeSettings})
	}
	return found, nil
}

// absent is false whenever the commit cannot tell, as for a placeholder or a path through a link.
func (m mention) absent(code *snapshot.Snapshot) bool {
	if m.path == "" {
		name := strings.ToLower(m.name)
		return len(code.Glob("**/skills/"+name+"/SKILL.md", ".claude/commands/**/"+name+".md")) == 0 &&
			!behindLink(code, ".claude/skills/"+name) && !behindLink(code, ".agents/skills/"+name)
	}
	if strings.ContainsAny(m.path, "*<>{}$…") || strings.HasPrefix(m.path, "../") || code.Vendored(m.path) {
		return false
	}
	_, isFile := code.Stat(m.path)
	return !isFile && !code.IsDir(m.path) && !behindLink(code, m.path)
}

// behindLink reports whether a path goes through a symbolic link or a submodule.
func behindLink(code *snapshot.Snapshot, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if e, found := code.Stat(name); found && (e.Mode == snapshot.Symlink || e.Mode == snapshot.Submodule) {
			return true
		}
	}
	return false
}

func (m mention) gap() Gap {
	what := m.path
	if what == "" {
		what = "the skill " + m.name
	}
	return Gap{m.kind, m.name, fmt.Sprintf("%s%s names %s, which is not in the repository.", m.file, m.within, what), "Commit it, or stop naming it."}
}
