package harness

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/saturday/saturday/shared/repo/snapshot"
)

// The files in which a repository gives instructions to coding agents.
const (
	AgentsFile      = "AGENTS.md"
	ClaudeFile      = "CLAUDE.md"
	InnerClaudeFile = ".claude/CLAUDE.md"
)

const agentsSkills, claudeSkills = ".agents/skills", ".claude/skills"

// mostHops ends a loop of links.
const mostHops = 4

// Places says where new guidance goes, so that its reader finds it. The zero value has no place for any.
type Places struct {
	// Instructions is a file, and Skills a folder.
	Instructions string `json:"instructions,omitempty"`
	Skills       string `json:"skills,omitempty"`
}

// PlacesIn says where new guidance goes when no one agent is meant: in the file that the repository has, so as not to
// start a second one which the owner's agent may not read. With none, that is AGENTS.md.
func PlacesIn(files []File) Places {
	has := func(name string) bool { return slices.ContainsFunc(files, func(f File) bool { return f.Path == name }) }
	for _, name := range []string{ClaudeFile, InnerClaudeFile} {
		if has(name) && !has(AgentsFile) {
			return Places{name, claudeSkills}
		}
	}
	return Places{AgentsFile, agentsSkills}
}

// AgentGuidance is a repository's instructions and skills, as one coding agent sees them.
type AgentGuidance struct {
	// Files are those that the agent reads. Editing any other would change nothing.
	Files []File
	Places

	// all holds the guidance for every agent, with the files that skills refer to. links gives each link's last target.
	all   map[string][]byte
	links map[string]string
}

// ForAgent reads a commit's guidance for the agent with this name, such as "codex/MODEL". An agent that is neither
// Claude Code nor Codex is taken to read all of it.
func ForAgent(ctx context.Context, code *snapshot.Snapshot, agent string) (AgentGuidance, error) {
	g := AgentGuidance{all: map[string][]byte{}, links: map[string]string{}}
	for _, name := range []string{AgentsFile, ClaudeFile, InnerClaudeFile, agentsSkills, claudeSkills, ".agents/rules", ".claude/rules"} {
		if err := g.load(ctx, code, name, name, 0); err != nil {
			return g, err
		}
	}
	files, err := FromRepo(ctx, code)
	places, also := g.readBy(agent, files)
	// Claude Code reads AGENTS.md where it has no file of its own, but not under the options that confine it.
	if strings.HasPrefix(agent, "claude-code/") && places.Instructions == AgentsFile && g.all[ClaudeFile] == nil && g.links[ClaudeFile] == "" {
		g.all[ClaudeFile] = []byte("@" + AgentsFile + "\n")
	}
	reads := append(also, places.Instructions, places.Skills)
	g.Places = Places{Instructions: cmp.Or(g.links[places.Instructions], places.Instructions), Skills: cmp.Or(g.links[places.Skills], places.Skills)}
	g.Files = slices.DeleteFunc(New(g.linked()...).With(files...).Files(), func(f File) bool {
		return !slices.ContainsFunc(g.names(f.Path), func(name string) bool {
			return slices.ContainsFunc(reads, func(read string) bool { return within(name, read) })
		})
	})
	return g, err
}

// load reads the file or folder at a path, which the agent knows by name. The two differ behind a link.
func (g AgentGuidance) load(ctx context.Context, code *snapshot.Snapshot, name, at string, hops int) error {
	for _, e := range code.Glob(at) {
		if !within(e.Path, at) { // a link's target is no pattern
			continue
		}
		data, err := code.Bytes(ctx, e.Path)
		switch known := name + strings.TrimPrefix(e.Path, at); {
		case snapshot.Unreadable(err):
		case err != nil:
			return err
		case e.Mode != snapshot.Symlink:
			if g.all[e.Path] = data; name != at {
				g.links[name] = at
			}
		case hops < mostHops && leadsToGuidance(known):
			if err := g.load(ctx, code, known, path.Join(path.Dir(e.Path), string(data)), hops+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// leadsToGuidance is false of a link inside a skill, unless it is to prose. That could lead to code, and an earlier
// commit must not be given the later version of it.
func leadsToGuidance(link string) bool {
	return strings.Count(link, "/") <= 2 || path.Ext(link) == ".md"
}

// linked returns the instructions and skills that links lead to, wherever those are kept.
func (g AgentGuidance) linked() (files []File) {
	for file, data := range g.all {
		if slices.ContainsFunc(g.names(file)[1:], func(name string) bool {
			return slices.Contains([]string{AgentsFile, ClaudeFile, InnerClaudeFile}, name) || path.Base(name) == "SKILL.md"
		}) {
			files = append(files, File{file, snapshot.Decode(data)})
		}
	}
	return files
}

// readBy returns where an agent's new guidance goes, and what else it reads.
func (g AgentGuidance) readBy(agent string, files []File) (_ Places, also []string) {
	has := func(file string) bool { return g.all[file] != nil || g.links[file] != "" }
	own := []string{ClaudeFile, InnerClaudeFile}
	kind, _, _ := strings.Cut(agent, "/")
	switch first := slices.IndexFunc(own, has); {
	case kind == "codex":
		return Places{AgentsFile, agentsSkills}, nil
	case kind != "claude-code":
		return PlacesIn(files), append(own, agentsSkills, claudeSkills)
	case has(AgentsFile) && (first < 0 || importsAgentsFile().Match(g.all[own[first]])): // with no file of its own, it reads that one
		return Places{AgentsFile, claudeSkills}, own
	default:
		return Places{own[max(first, 0)], claudeSkills}, own
	}
}

var importsAgentsFile = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\s)@(\.\.?/)?AGENTS\.md`) })

func within(name, fileOrFolder string) bool { return strings.HasPrefix(name+"/", fileOrFolder+"/") }

// names lists a file's own path, and those that lead to it through a link.
func (g AgentGuidance) names(file string) []string {
	names := []string{file}
	for link, target := range g.links {
		if within(file, target) {
			names = append(names, link+strings.TrimPrefix(file, target))
		}
	}
	return names
}

// Over returns the changes that give an earlier commit this guidance, with a candidate's files in place of its own.
// They also remove the agents' settings, which could name hooks, servers or another address for the model.
func (g AgentGuidance) Over(earlier *snapshot.Snapshot, candidate []File) (changes []snapshot.Change) {
	files := map[string][]byte{}
	maps.Copy(files, g.all)
	for _, f := range candidate {
		files[f.Path] = []byte(f.Text)
	}
	for _, e := range earlier.Glob(AgentsFile, ClaudeFile, "CLAUDE.local.md", "AGENTS.override.md", ".mcp.json", "{.agents,.claude,.codex}", "{.agents,.claude,.codex}/**") {
		if len(files[e.Path]) == 0 || e.Mode == snapshot.Symlink { // a file that is only replaced keeps its mode
			changes = append(changes, snapshot.Change{Path: e.Path, Delete: true})
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		for _, name := range g.names(file) {
			if len(files[file]) > 0 {
				changes = append(changes, snapshot.Change{Path: name, Data: files[file]})
			}
		}
	}
	return changes
}
