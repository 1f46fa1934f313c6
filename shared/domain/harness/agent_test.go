package harness_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/saturday/saturday/shared/domain/harness"
	"github.com/saturday/saturday/shared/repo/git"
	"github.com/saturday/saturday/shared/repo/git/gittest"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

func TestAnAgentsGuidanceIsWhatItReads(t *testing.T) {
	const claude, codex, skill = "claude-code/m", "codex/m", "/fix/SKILL.md"
	for name, c := range map[string]struct {
		agent, files string // a file is NAME, NAME=TEXT or NAME->TARGET
		reads, place string
	}{
		"only CLAUDE.md":         {claude, "CLAUDE.md", "CLAUDE.md", "CLAUDE.md .claude/skills"},
		"only the inner one":     {claude, ".claude/CLAUDE.md", ".claude/CLAUDE.md", ".claude/CLAUDE.md .claude/skills"},
		"only AGENTS.md":         {claude, "AGENTS.md", "AGENTS.md", "AGENTS.md .claude/skills"},
		"both":                   {claude, "AGENTS.md CLAUDE.md .agents/skills" + skill, "CLAUDE.md", "CLAUDE.md .claude/skills"},
		"an import":              {claude, "AGENTS.md CLAUDE.md=@AGENTS.md", "AGENTS.md CLAUDE.md", "AGENTS.md .claude/skills"},
		"links":                  {claude, "AGENTS.md CLAUDE.md->AGENTS.md .agents/skills" + skill + " .claude/skills->../.agents/skills", ".agents/skills" + skill + " AGENTS.md", "AGENTS.md .agents/skills"},
		"links to elsewhere":     {claude, "docs/ai.md CLAUDE.md->docs/ai.md skills" + skill + " .claude/skills->../skills", "docs/ai.md skills" + skill, "docs/ai.md skills"},
		"links in a loop":        {codex, "README.md AGENTS.md->CLAUDE.md CLAUDE.md->AGENTS.md", "", "AGENTS.md .agents/skills"},
		"a chain of links":       {claude, "ai.md AGENTS.md->ai.md CLAUDE.md->AGENTS.md", "ai.md", "ai.md .claude/skills"},
		"nothing":                {claude, "README.md", "", "CLAUDE.md .claude/skills"},
		"Codex skips Claude's":   {codex, "CLAUDE.md .claude/skills" + skill + " .saturday/topics/t.md", "", "AGENTS.md .agents/skills"},
		"Codex through a link":   {codex, "CLAUDE.md AGENTS.md->CLAUDE.md", "CLAUDE.md", "CLAUDE.md .agents/skills"},
		"a command may read all": {"command", "AGENTS.md CLAUDE.md .saturday/topics/t.md", "AGENTS.md CLAUDE.md", "AGENTS.md .agents/skills"},
	} {
		g, err := harness.ForAgent(t.Context(), commitOf(t, c.files), c.agent)
		var reads []string
		for _, f := range g.Files {
			reads = append(reads, f.Path)
		}
		if place := g.Instructions + " " + g.Skills; err != nil || strings.Join(reads, " ") != c.reads || place != c.place {
			t.Errorf("%s: reads %q, and adds to %q (%v)", name, reads, place, err)
		}
	}
}

func TestAnEarlierCommitGetsTheCandidateAndLosesItsSettings(t *testing.T) {
	head := commitOf(t, "main.go=later .claude/skills/a/example.go->../../../main.go AGENTS.md=now CLAUDE.md->AGENTS.md .claude/settings.json .claude/skills/a/SKILL.md .claude/skills/a/run.sh=script .claude/skills/b/SKILL.md")
	earlier := commitOf(t, "main.go=code old.md=old CLAUDE.md->old.md .mcp.json .codex/config.toml .claude/settings.json .claude/skills/gone/SKILL.md")
	g, err := harness.ForAgent(t.Context(), head, "claude-code/m")
	if err != nil {
		t.Fatal(err)
	}
	laid := earlier.With(g.Over(earlier, []harness.File{{Path: "AGENTS.md", Text: "tried"}, {Path: ".claude/skills/b/SKILL.md"}})...)
	var got []string
	for _, e := range laid.Entries() {
		text, _ := laid.Text(t.Context(), e.Path)
		got = append(got, e.Path+"="+text)
	}
	if want := ".claude/skills/a/SKILL.md=text .claude/skills/a/run.sh=script AGENTS.md=tried CLAUDE.md=tried main.go=code old.md=old"; strings.Join(got, " ") != want {
		t.Errorf("got %s", got)
	}
}

func commitOf(t *testing.T, files string) *snapshot.Snapshot {
	texts, links := map[string]string{}, map[string]string{}
	for file := range strings.FieldsSeq(files) {
		if name, target, isLink := strings.Cut(file, "->"); isLink {
			links[name] = target
		} else {
			name, text, _ := strings.Cut(file, "=")
			texts[name] = cmp.Or(text, "text")
		}
	}
	repo := gittest.New(t, texts)
	for name, target := range links {
		repo.Link(name, target)
	}
	_, code, err := git.OpenHead(t.Context(), repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = code.Close() })
	return code
}
