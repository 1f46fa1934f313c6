package codehosttest

import (
	"hash/crc32"
	"maps"
	"slices"
	"strings"
)

// Settings holds what a test may change about a repository.
type Settings struct {
	DefaultBranch string
	Public        bool
	Archived      bool
	IssuesOff     bool
	NotInstalled  bool     // the App has not been given it
	Protected     []string // branches that the API may not write, other than by a merge
	SignedOnly    bool     // a branch rule requires signed commits
	MergeRefusal  string   // if set, every merge gets a 405 in these words, as under a branch rule
}

// Repo is a repository on the stand-in. Its methods mark the test as failed on error.
type Repo struct {
	ID              string // github.com/owner/name
	Name            string // owner/name
	Number, OwnerID int64  // GitHub's ids of the repository and its owner
	Dir             string // the bare repository, for a test to clone or push to

	hub        *Server
	settings   Settings
	signed     []string  // the commits that GitHub signed
	threads    []*thread // issues and pull requests, by number from 1
	runs       []*run
	jobs       []job
	statuses   []status
	releases   []release
	dispatches []Dispatch
	onDispatch func(Dispatch) string
}

// Add makes a private repository named owner/name, and commits the files to main. With none, it is empty.
func (s *Server) Add(name string, files map[string]string) *Repo {
	dir := s.t.TempDir()
	s.t.Cleanup(s.Wait) // before the folder goes
	owner, _, _ := strings.Cut(name, "/")
	defer s.lock()()
	r := &Repo{
		ID: "github.com/" + name, Name: name, Number: s.nextID(), OwnerID: int64(crc32.ChecksumIEEE([]byte(owner))), Dir: dir,
		hub: s, settings: Settings{DefaultBranch: "main"},
	}
	r.must("init", "--bare", "--quiet", "--template=", "--initial-branch=main")
	if len(files) > 0 {
		r.push("main", Change{Write: files})
	}
	s.repos[strings.ToLower(name)] = r
	return r
}

// Configure changes the repository's settings.
func (r *Repo) Configure(change func(*Settings)) {
	defer r.hub.lock()()
	change(&r.settings)
}

// Change is a commit that someone pushes. A rename is a Delete and a Write of the same text.
type Change struct {
	Message string
	Write   map[string]string // texts by path
	Modes   map[string]string // of written paths, where not "100644"
	Delete  []string
}

// Commit pushes files to the default branch, and returns the commit's id.
func (r *Repo) Commit(files map[string]string) string { return r.Push("", Change{Write: files}) }

// Push commits to a branch ("" is the default one) and returns the commit's id. A new branch starts from the default one.
func (r *Repo) Push(branch string, change Change) string {
	defer r.hub.lock()()
	return r.push(r.orDefault(branch), change)
}

func (r *Repo) push(branch string, change Change) string {
	parent := r.tip(branch)
	if parent == "" {
		parent = r.tip(r.settings.DefaultBranch)
	}
	var entries []treeEntry
	for _, path := range change.Delete {
		entries = append(entries, treeEntry{Path: path})
	}
	for _, path := range slices.Sorted(maps.Keys(change.Write)) {
		entries = append(entries, treeEntry{Path: path, Mode: change.Modes[path], SHA: r.writeBlob(change.Write[path])})
	}
	tree, err := r.writeTree(parent, entries)
	r.check(err)
	if change.Message == "" {
		change.Message = "Change files"
	}
	commit, err := r.writeCommit(newCommit{Tree: tree, Message: change.Message, Parents: strings.Fields(parent)})
	r.check(err)
	r.must("update-ref", "refs/heads/"+branch, commit)
	return commit
}

// Head returns the commit at the tip of a branch ("" is the default one), or "" if there is no such branch.
func (r *Repo) Head(branch string) string {
	defer r.hub.lock()()
	return r.tip(r.orDefault(branch))
}

// File returns a file at a branch or commit ("" is the default branch).
func (r *Repo) File(ref, path string) (text string, ok bool) {
	defer r.hub.lock()()
	return r.file(r.orDefault(ref), path)
}

// Paths lists the files at a branch or commit ("" is the default branch); none if there is no such branch.
func (r *Repo) Paths(ref string) []string {
	defer r.hub.lock()()
	out, _ := r.git("", nil, "ls-tree", "-r", "-z", "--name-only", r.orDefault(ref))
	return splitNUL(out)
}

// Git runs git in the bare repository, and returns its output, trimmed.
func (r *Repo) Git(args ...string) string {
	defer r.hub.lock()()
	return r.must(args...)
}

func (r *Repo) orDefault(branch string) string {
	if branch == "" {
		return r.settings.DefaultBranch
	}
	return branch
}

func (r *Repo) get(call) reply {
	return found(struct {
		ID            int64      `json:"id"`
		Name          string     `json:"full_name"`
		Owner         byID       `json:"owner"`
		DefaultBranch string     `json:"default_branch"`
		Private       bool       `json:"private"`
		Archived      bool       `json:"archived"`
		HasIssues     bool       `json:"has_issues"`
		URL           string     `json:"html_url"`
		Properties    properties `json:"custom_properties"`
	}{r.Number, r.Name, byID{r.OwnerID}, r.settings.DefaultBranch, !r.settings.Public, r.settings.Archived, !r.settings.IssuesOff, "https://" + r.ID, properties{}})
}

// properties are an organisation's custom properties, of which a multi-select one is an array.
type properties struct{}

func (properties) MarshalJSON() ([]byte, error) {
	return []byte(`{"tier":"gold","teams":["web","payments"],"region":null}`), nil
}

// embeddedRepo is a repository inside another answer.
type embeddedRepo struct {
	ID         int64      `json:"id"`
	Properties properties `json:"custom_properties"`
}
