package codehosttest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// git runs git on the repository, apart from the user's settings.
func (r *Repo) git(input string, env []string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = r.Dir, strings.NewReader(input)
	cmd.Env = append(env, "PATH="+os.Getenv("PATH"), "GIT_DIR="+r.Dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_LITERAL_PATHSPECS=1")
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, complaint.String())
	}
	return string(out), nil
}

func (r *Repo) check(err error) {
	if err != nil {
		r.hub.t.Errorf("codehosttest: %s: %v", r.Name, err)
	}
}

func (r *Repo) must(args ...string) string {
	out, err := r.git("", nil, args...)
	r.check(err)
	return strings.TrimSpace(out)
}

// resolve returns the id of an object, or "" if the repository lacks it.
func (r *Repo) resolve(name, kind string) string {
	out, _ := r.git("", nil, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{"+kind+"}")
	return strings.TrimSpace(out)
}

func (r *Repo) tip(branch string) string { return r.resolve("refs/heads/"+branch, "commit") }

func (r *Repo) descends(commit, ancestor string) bool {
	_, err := r.git("", nil, "merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

func (r *Repo) file(ref, path string) (string, bool) {
	text, err := r.git("", nil, "cat-file", "blob", ref+":"+path)
	return text, err == nil
}

func splitNUL(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}

func (r *Repo) writeBlob(text string) string {
	id, err := r.git(text, nil, "hash-object", "-w", "--stdin")
	r.check(err)
	return strings.TrimSpace(id)
}

// treeEntry with no SHA deletes its path.
type treeEntry struct {
	Path string `json:"path"`
	Mode string `json:"mode"`
	Type string `json:"type"`
	SHA  string `json:"sha"`
	Size int64  `json:"size,omitempty"`
}

func (r *Repo) writeTree(base string, entries []treeEntry) (string, error) {
	index := []string{"GIT_INDEX_FILE=" + filepath.Join(r.Dir, "scratch-index")}
	if _, err := r.git("", index, "read-tree", cmp.Or(base, "--empty")); err != nil {
		return "", err
	}
	var list strings.Builder
	for _, e := range entries {
		mode := cmp.Or(e.Mode, "100644")
		if e.SHA == "" {
			mode, e.SHA = "0", strings.Repeat("0", 40)
		}
		fmt.Fprintf(&list, "%s %s\t%s\x00", mode, e.SHA, e.Path)
	}
	if _, err := r.git(list.String(), index, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := r.git("", index, "write-tree")
	return strings.TrimSpace(tree), err
}

func (r *Repo) listTree(id string, options ...string) []treeEntry {
	var entries []treeEntry
	for _, line := range splitNUL(r.must(append(append([]string{"ls-tree", "-z", "--long"}, options...), id)...)) {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		size, _ := strconv.ParseInt(fields[3], 10, 64) // "-" for all but a blob
		entries = append(entries, treeEntry{path, fields[0], fields[1], fields[2], size})
	}
	return entries
}

type signature struct {
	Name, Email string
	Date        time.Time
}

type newCommit struct {
	Tree, Message     string
	Parents           []string
	Author, Committer signature
}

func (r *Repo) writeCommit(c newCommit) (string, error) {
	var env []string
	for role, who := range map[string]signature{"GIT_AUTHOR": c.Author, "GIT_COMMITTER": c.Committer} {
		env = append(env, role+"_NAME="+cmp.Or(who.Name, "Test"), role+"_EMAIL="+cmp.Or(who.Email, "test@example.com"),
			role+"_DATE="+cmp.Or(who.Date, r.hub.now()).Format(time.RFC3339))
	}
	args := []string{"commit-tree", c.Tree}
	for _, parent := range c.Parents {
		args = append(args, "-p", parent)
	}
	id, err := r.git(c.Message, env, args...)
	return strings.TrimSpace(id), err
}

type commit struct {
	SHA       string  `json:"sha"`
	Tree      bySHA   `json:"tree"`
	Parents   []bySHA `json:"parents"`
	Message   string  `json:"message"`
	Committer dated   `json:"committer"`
}

type dated struct {
	Date time.Time `json:"date"`
}

func (r *Repo) log(args ...string) []commit {
	var commits []commit
	if !slices.Contains(args, "--") {
		args = append(args, "--")
	}
	for _, record := range splitNUL(r.must(append([]string{"log", "-z", "--topo-order", "--format=%H %T %ct %P%n%B"}, args...)...)) {
		line, message, _ := strings.Cut(record, "\n")
		ids := strings.Fields(line)
		c := commit{SHA: ids[0], Tree: bySHA{ids[1]}, Message: strings.TrimRight(message, "\n")}
		seconds, _ := strconv.ParseInt(ids[2], 10, 64)
		c.Committer.Date = time.Unix(seconds, 0).UTC()
		for _, parent := range ids[3:] {
			c.Parents = append(c.Parents, bySHA{parent})
		}
		commits = append(commits, c)
	}
	return commits
}

// mergeTree returns the tree of a merge, or "" on a conflict.
func (r *Repo) mergeTree(base, head string) string {
	if r.descends(head, base) {
		return r.resolve(head, "tree")
	}
	tree, _ := r.git("", nil, "merge-tree", "--write-tree", base, head)
	return strings.TrimSpace(tree)
}
