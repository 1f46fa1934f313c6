package codehosttest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

func (r *Repo) mergePull(c call, t *thread) reply {
	ask, ok := decode[struct {
		SHA     string
		Method  string `json:"merge_method"`
		Title   string `json:"commit_title"`
		Message string `json:"commit_message"`
	}](c)
	p := t.Pull
	tree := r.mergeTree(p.baseTip, p.head)
	switch {
	case !ok:
		return malformed()
	case ask.Method != "squash":
		return problem(http.StatusMethodNotAllowed, "Only squash merges are allowed on this repository.")
	case p.closed == nil && ask.SHA != "" && ask.SHA != p.head:
		return problem(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case p.closed != nil || p.draft || tree == "" || r.settings.MergeRefusal != "":
		return problem(http.StatusMethodNotAllowed, cmp.Or(r.settings.MergeRefusal, "Pull Request is not mergeable"))
	case c.asApp && slices.ContainsFunc(r.changedFiles(p), func(f changedFile) bool { return strings.HasPrefix(f.Name, workflowFolder) }):
		return noWorkflows(c)
	}
	r.squash(t, tree, cmp.Or(ask.Title, t.Title)+"\n\n"+ask.Message)
	return found(struct {
		SHA    string `json:"sha"`
		Merged bool   `json:"merged"`
	}{p.merge, true})
}

func (r *Repo) squash(t *thread, tree, message string) {
	t.Pull.merge = r.advance(t.Pull.base, tree, message)
	r.close(t)
}

// advance commits a tree to a branch.
func (r *Repo) advance(branch, tree, message string) string {
	commit, err := r.writeCommit(newCommit{Tree: tree, Message: message, Parents: []string{r.tip(branch)}})
	r.check(err)
	r.must("update-ref", "refs/heads/"+branch, commit)
	return commit
}

// Merge squashes a pull request as a person would, and returns the commit's id.
func (r *Repo) Merge(number int) (commit string) {
	r.act(number, func(t *thread) {
		r.squash(t, r.mergeTree(t.Pull.baseTip, t.Pull.head), fmt.Sprintf("%s (#%d)", t.Title, number))
		commit = t.Pull.merge
	})
	return commit
}

// Revert puts the files that a commit changed back as they were before it, on the default branch, under
// the message that git would write. It returns the new commit's id.
func (r *Repo) Revert(commit string) string {
	defer r.hub.lock()()
	var entries []treeEntry
	for fields := splitNUL(r.must("diff-tree", "-r", "-z", commit+"^", commit)); len(fields) > 0; fields = fields[2:] {
		entry := treeEntry{Path: fields[1]}
		if about := strings.Fields(fields[0][1:]); about[4] != "A" { // both modes, both ids, status
			entry.Mode, entry.SHA = about[0], about[2]
		}
		entries = append(entries, entry)
	}
	tree, err := r.writeTree(r.tip(r.settings.DefaultBranch), entries)
	r.check(err)
	return r.advance(r.settings.DefaultBranch, tree, fmt.Sprintf("Revert %q\n\nThis reverts commit %s.\n", r.must("log", "-1", "--format=%s", commit), commit))
}

func (r *Repo) listEvents(c call, t *thread) reply {
	type event struct {
		Event  string `json:"event"`
		Commit string `json:"commit_id,omitempty"`
	}
	var events []event
	if t.Pull.merge != "" {
		events = append(events, event{"merged", t.Pull.merge})
	}
	if t.Pull.closed != nil {
		events = append(events, event{Event: "closed"})
	}
	return found(page(c, events))
}
