package codehosttest

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type listedCommit struct {
	SHA     string        `json:"sha"`
	Commit  commit        `json:"commit"`
	Parents []bySHA       `json:"parents"`
	Files   []commitEntry `json:"files,omitempty"`
}

type commitEntry struct {
	Name     string `json:"filename"`
	Previous string `json:"previous_filename,omitempty"`
	Status   string `json:"status"`
}

func listed(commits []commit) []listedCommit {
	all := []listedCommit{}
	for _, c := range commits {
		all = append(all, listedCommit{SHA: c.SHA, Commit: commit{Tree: c.Tree, Message: c.Message, Committer: c.Committer}, Parents: c.Parents})
	}
	return all
}

// logOf lists the commits that changed a path ("" for any) since a time ("" for ever).
func (r *Repo) logOf(tip, path, since string) []commit {
	args := []string{"--since=" + cmp.Or(since, "1971-01-01T00:00:00Z"), tip}
	if path != "" {
		args = append(args, "--", path)
	}
	return r.log(args...)
}

func (r *Repo) listCommits(c call) reply {
	tip := r.resolve(r.orDefault(c.query("sha")), "commit")
	if tip == "" {
		return notFound()
	}
	return found(page(c, listed(r.logOf(tip, c.query("path"), c.query("since")))))
}

// getCommitFiles pages the files of a commit, as compared with its first parent.
func (r *Repo) getCommitFiles(c call) reply {
	id := r.resolve(c.PathValue("id"), "commit")
	if id == "" {
		return invalid("No commit found for SHA: " + c.PathValue("id"))
	}
	var files []commitEntry
	fields := splitNUL(r.must("show", "--format=", "-z", "--name-status", "--find-renames", "--diff-merges=first-parent", id))
	for ; len(fields) > 1; fields = fields[2:] {
		file := commitEntry{Name: fields[1], Status: cmp.Or(map[byte]string{'A': "added", 'D': "removed", 'R': "renamed"}[fields[0][0]], "modified")}
		if file.Status == "renamed" {
			file.Previous, file.Name, fields = fields[1], fields[2], fields[1:]
		}
		files = append(files, file)
	}
	answer := listed(r.log("-1", id))[0]
	answer.Files = page(c, files[:min(len(files), r.hub.config.FileLimit)])
	return found(answer)
}

// compare takes any two commits of the repository, on whatever branch, and pages those between them, oldest first.
func (r *Repo) compare(c call) reply {
	from, to, _ := strings.Cut(c.PathValue("range"), "...")
	from, to = r.resolve(from, "commit"), r.resolve(to, "commit")
	base, err := r.git("", nil, "merge-base", from, to)
	if err != nil {
		return notFound()
	}
	commits := listed(reversed(r.log(from + ".." + to)))
	return found(struct {
		Base    listedCommit   `json:"merge_base_commit"`
		Total   int            `json:"total_commits"`
		Commits []listedCommit `json:"commits"`
	}{listed(r.log("-1", strings.TrimSpace(base)))[0], len(commits), page(c, commits)})
}

func (r *Repo) getBlob(c call) reply {
	data, err := r.git("", nil, "cat-file", "blob", c.PathValue("id"))
	switch {
	case err != nil:
		return notFound()
	case !strings.Contains(c.Header.Get("Accept"), "raw"):
		return problem(http.StatusUnsupportedMediaType, "The stand-in serves only raw blobs")
	}
	return reply{http.StatusOK, []byte(data)}
}

// The stand-in knows two fields of a commit in GraphQL, and recognises them by their text.
var (
	blameField   = regexp.MustCompile(`blame\(path: \$(\w+)\)`)
	historyField = regexp.MustCompile(`(\w+): history\(path: \$(\w+)(?:, since: "([^"]+)")?, first: (\d+)\)`)
)

type (
	// field is the answer to either.
	field struct {
		Ranges []blameRange `json:"ranges,omitempty"`
		Nodes  []node       `json:"nodes,omitempty"`
	}
	node struct {
		OID     string    `json:"oid"`
		Message string    `json:"message,omitempty"`
		Date    time.Time `json:"committedDate,omitzero"`
		Parents *field    `json:"parents,omitempty"`
	}
	blameRange struct {
		From   int  `json:"startingLine"`
		To     int  `json:"endingLine"`
		Commit node `json:"commit"`
	}
)

// queryError is how GraphQL fails: with status 200.
func queryError(kind, message string) reply {
	return reply{http.StatusOK, fmt.Appendf(nil, `{"data": {"repository": null}, "errors": [{"type": %q, "message": %q}]}`, kind, message)}
}

func (s *Server) graphQL(c call) reply {
	grant, minted := s.grants[bearer(c.Request)]
	if c.asApp = minted && s.now().Before(grant.expires); !c.asApp && bearer(c.Request) != s.Token {
		return problem(http.StatusUnauthorized, "Bad credentials")
	}
	ask, ok := decode[struct {
		Query     string
		Variables map[string]string
	}](c)
	r := s.repos[strings.ToLower(ask.Variables["owner"]+"/"+ask.Variables["name"])]
	switch {
	case !ok:
		return malformed()
	case r == nil || c.asApp && (!slices.Contains(grant.repos, r) || r.settings.NotInstalled):
		return queryError("NOT_FOUND", "Could not resolve to a Repository")
	case c.asApp && !grant.allows("contents=read"):
		return queryError("FORBIDDEN", "Resource not accessible by integration")
	}
	var object map[string]field // null for an unknown commit
	if head := r.resolve(ask.Variables["head"], "commit"); head != "" {
		object = r.commitFields(head, ask.Query, ask.Variables)
	}
	return reply{http.StatusOK, fmt.Appendf(nil, `{"data": {"repository": {"object": %s}}}`, found(object).body)}
}

func (r *Repo) commitFields(head, query string, variables map[string]string) map[string]field {
	fields := map[string]field{}
	if m := blameField.FindStringSubmatch(query); m != nil {
		fields["blame"] = field{Ranges: r.blame(head, variables[m[1]])}
	}
	for _, m := range historyField.FindAllStringSubmatch(query, -1) {
		var nodes []node
		for _, c := range r.logOf(head, variables[m[2]], m[3]) {
			nodes = append(nodes, nodeOf(c))
		}
		first, _ := strconv.Atoi(m[4])
		fields[m[1]] = field{Nodes: nodes[:min(len(nodes), first)]}
	}
	return fields
}

func (r *Repo) blame(head, path string) []blameRange {
	out, _ := r.git("", nil, "blame", "-l", "-s", "--root", head, "--", path) // a missing file has no ranges
	var ranges []blameRange
	number := 0
	for line := range strings.Lines(out) {
		number++
		id, _, _ := strings.Cut(line, " ")
		if last := len(ranges) - 1; last >= 0 && ranges[last].Commit.OID == id {
			ranges[last].To = number
			continue
		}
		ranges = append(ranges, blameRange{number, number, nodeOf(r.log("-1", id)[0])})
	}
	return ranges
}

func nodeOf(c commit) node {
	parents := &field{}
	for _, parent := range c.Parents {
		parents.Nodes = append(parents.Nodes, node{OID: parent.SHA})
	}
	return node{c.SHA, c.Message, c.Committer.Date, parents}
}
