package harnesslint_test

import (
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/saturday/saturday/shared/check/harnesslint"
	"github.com/saturday/saturday/shared/domain/coverage"
	"github.com/saturday/saturday/shared/repo/snapshot"
)

type files = map[string]string

func TestGaps(t *testing.T) {
	const money, skipAll = ".saturday/topics/money.md", "skip: [correctness, dependencies, performance, security, tests]\n"
	ran := func(name string) []coverage.TopicDue {
		return []coverage.TopicDue{{Topic: name, Done: time.Unix(1, 0)}}
	}
	for name, c := range map[string]struct {
		files files
		facts harnesslint.Facts
		want  []string
	}{
		"no harness of its own": {files: files{}, facts: harnesslint.Facts{Runs: 1}},
		"a stray pattern":       {files: files{money: "---\npaths: [billing/**]\n---\nSums.\n"}, want: []string{"topic-matches-nothing money"}},
		"every file ignored": {
			files: files{money: "---\npaths: [pay/**]\n---\nSums.\n", ".saturday/config.yaml": "ignore: [pay/**]\n"},
			want:  []string{"topic-matches-nothing money"},
		},
		"not scouted yet":  {files: files{money: "Sums.\n"}},
		"own topic unrun":  {files: files{money: "Sums.\n"}, facts: harnesslint.Facts{Runs: 1}, want: []string{"topic-never-ran money"}},
		"own topic ran":    {files: files{money: "Sums.\n"}, facts: harnesslint.Facts{Runs: 1, Topics: ran("money")}},
		"skipped or empty": {files: files{".saturday/config.yaml": skipAll}, facts: harnesslint.Facts{Runs: 9, Topics: ran("drift")}},
		"built-in topic passed over": {
			files: files{".saturday/config.yaml": skipAll, "README.md": "# Pay\n"}, facts: harnesslint.Facts{Runs: 9}, want: []string{"topic-never-ran drift"},
		},
		"sources": {
			files: files{money: "---\nsources: [feed, slack]\n---\nSums.\n"},
			facts: harnesslint.Facts{Sources: []harnesslint.Source{{Name: "feed"}, {Name: "wiki", Down: "refused"}}},
			want:  []string{"source-undefined slack", "source-unreachable wiki"},
		},
		"named in prose": {
			files: files{
				"AGENTS.md": "\ufeffUse the `deploy` skill, then the `review` skill.\r\nSee [it](.claude/skills/release/SKILL.md), and .claude/hooks/guard.sh.\r\n",
				"CLAUDE.md": "The `deploy` skill. Add `.claude/skills/<name>/SKILL.md` under .claude/skills/. Mine is ~/.claude/skills/mine.\n",

				".agents/skills/review/SKILL.md": "Review.\n",
			},
			want: []string{"skill-absent deploy", "skill-absent release", "hook-absent .claude/hooks/guard.sh"},
		},
		"named in settings": {
			files: files{".claude/hooks/here.sh": "true\n", ".claude/settings.json": `{
				"permissions": {"allow": ["Skill(ship)"], "deny": ["Skill(wipe)"]},
				"hooks": {"Stop": [{"hooks": [
					{"command": "\"$CLAUDE_PROJECT_DIR\"/.claude/hooks/gone && .claude/hooks/here.sh"},
					{"command": "python3 ./tools/check.py > out/log.json; ~/bin/x.sh; /usr/bin/y.sh; node node_modules/a/b.js"}]}]}}`},
			want: []string{"hook-absent .claude/hooks/gone", "hook-absent tools/check.py", "skill-absent ship"},
		},
		"broken settings": {files: files{".claude/settings.json": "{,}"}, want: []string{"hook-absent .claude/settings.json"}},
		"uncommitted":     {files: files{"AGENTS.md": "Be brief.\n"}, facts: harnesslint.Facts{OnDisk: []string{"AGENTS.md", money}}, want: []string{"uncommitted " + money}},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["pay/sum.go"] = "package pay\n"
			gaps, err := harnesslint.Check(t.Context(), snapshot.FromFiles(c.files), c.facts)
			var got []string
			for _, gap := range gaps {
				got = append(got, string(gap.Kind)+" "+gap.Subject)
			}
			if err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestOnDiskLeavesOutWhatIsPersonal(t *testing.T) {
	tree := fstest.MapFS{}
	want := []string{"AGENTS.md", ".saturday/config.yaml", ".claude/skills/a/SKILL.md", ".claude/hooks/a.sh"}
	for _, name := range append([]string{"a.go", ".claude/settings.local.json", ".claude/hooks/.DS_Store", ".claude/hooks/__pycache__/a.pyc"}, want...) {
		tree[name] = &fstest.MapFile{}
	}
	if got, err := harnesslint.OnDisk(tree); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
