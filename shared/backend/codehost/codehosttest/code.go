package codehosttest

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"
)

const workflowFolder = ".github/workflows/"

func (r *Repo) empty() bool { return r.must("for-each-ref", "--count=1") == "" }

func emptyRepository() reply { return problem(http.StatusConflict, "Git Repository is empty.") }

func (r *Repo) getRef(c call) reply {
	switch tip := r.tip(c.PathValue("branch")); {
	case tip != "":
		return found(reference(c.PathValue("branch"), tip))
	case r.empty():
		return emptyRepository()
	}
	return notFound()
}

type ref struct {
	Ref    string `json:"ref"`
	Object bySHA  `json:"object"`
}

func reference(branch, commit string) ref { return ref{"refs/heads/" + branch, bySHA{commit}} }

type refRequest struct {
	Ref, SHA string
	Force    bool
}

func (r *Repo) createRef(c call) reply {
	ask, ok := decode[refRequest](c)
	branch, isBranch := strings.CutPrefix(ask.Ref, "refs/heads/")
	switch {
	case !ok || !isBranch:
		return malformed()
	case r.tip(branch) != "":
		return invalid("Reference already exists")
	case c.asApp && r.hasOtherWorkflows(ask.SHA):
		return noWorkflows(c)
	}
	return r.setRef(branch, ask.SHA, http.StatusCreated)
}

// hasOtherWorkflows reports whether a commit holds a workflow that is not as the default branch has it.
func (r *Repo) hasOtherWorkflows(commit string) bool {
	differing, _ := r.git("", nil, "diff", "--name-only", "--no-renames", "--diff-filter=AM", r.tip(r.settings.DefaultBranch), commit, "--", workflowFolder)
	return differing != ""
}

func (r *Repo) updateRef(c call) reply {
	ask, ok := decode[refRequest](c)
	switch tip := r.tip(c.PathValue("branch")); {
	case !ok:
		return malformed()
	case tip == "":
		return invalid("Reference does not exist")
	case !ask.Force && !r.descends(ask.SHA, tip):
		return invalid("Update is not a fast forward")
	}
	return r.setRef(c.PathValue("branch"), ask.SHA, http.StatusOK)
}

func (r *Repo) setRef(branch, commit string, status int) reply {
	if slices.Contains(r.settings.Protected, branch) || r.settings.SignedOnly && !slices.Contains(r.signed, commit) {
		return invalid("Repository rule violations found")
	}
	if _, err := r.git("", nil, "update-ref", "--", "refs/heads/"+branch, commit); err != nil {
		return invalid("Reference update failed")
	}
	return encode(status, reference(branch, commit))
}

func (r *Repo) getTree(c call) reply {
	id := r.resolve(c.PathValue("id"), "tree")
	if id == "" {
		return notFound()
	}
	tree := struct {
		SHA       string      `json:"sha"`
		Entries   []treeEntry `json:"tree"`
		Truncated bool        `json:"truncated"`
	}{SHA: id}
	if c.query("recursive") == "" {
		tree.Entries = r.listTree(id)
	} else if tree.Entries = r.listTree(id, "-r", "-t"); len(tree.Entries) > r.hub.config.TreeLimit {
		tree.Entries, tree.Truncated = tree.Entries[:r.hub.config.TreeLimit], true
	}
	return found(tree)
}

func (r *Repo) createBlob(c call) reply {
	ask, ok := decode[struct{ Content, Encoding string }](c)
	data, err := base64.StdEncoding.DecodeString(ask.Content)
	switch {
	case !ok || err != nil || ask.Encoding != "base64":
		return malformed()
	case r.empty():
		return emptyRepository()
	}
	return created(bySHA{r.writeBlob(string(data))})
}

func (r *Repo) createTree(c call) reply {
	ask, ok := decode[struct {
		Base string `json:"base_tree"`
		Tree []treeEntry
	}](c)
	if !ok || len(ask.Tree) == 0 {
		return invalid("Invalid tree info")
	}
	for _, e := range ask.Tree {
		if c.asApp && strings.HasPrefix(e.Path, workflowFolder) {
			return noWorkflows(c)
		}
		if e.SHA == "" {
			if _, exists := r.file(ask.Base, e.Path); !exists {
				return invalid("GitRPC::BadObjectState")
			}
		}
	}
	tree, err := r.writeTree(ask.Base, ask.Tree)
	if err != nil {
		return invalid("Invalid tree info")
	}
	return created(bySHA{tree})
}

func noWorkflows(c call) reply {
	c.header.Set("X-Accepted-GitHub-Permissions", "contents=write,workflows=write")
	return problem(http.StatusForbidden, "Resource not accessible by integration")
}

func (r *Repo) getCommit(c call) reply {
	id := r.resolve(c.PathValue("id"), "commit")
	if id == "" {
		return notFound()
	}
	return found(r.log("-1", id)[0])
}

func (r *Repo) createCommit(c call) reply {
	ask, ok := decode[newCommit](c)
	if !ok {
		return malformed()
	}
	id, err := r.writeCommit(ask)
	if err != nil {
		return invalid("Tree or parent SHA does not exist")
	}
	if c.asApp && ask.Author == (signature{}) && ask.Committer == (signature{}) {
		r.signed = append(r.signed, id)
	}
	return created(r.log("-1", id)[0])
}

func (r *Repo) getContents(c call) reply {
	text, exists := r.file(r.orDefault(c.query("ref")), c.PathValue("path"))
	switch {
	case !exists:
		return notFound()
	case !strings.Contains(c.Header.Get("Accept"), "raw"):
		return problem(http.StatusUnsupportedMediaType, "The stand-in serves only raw contents")
	}
	return reply{http.StatusOK, []byte(text)}
}

// link is a signed address of an archive.
type link struct {
	repo    *Repo
	commit  string
	expires time.Time
}

func (r *Repo) getTarball(c call) reply {
	commit := r.resolve(c.PathValue("ref"), "commit")
	if commit == "" {
		return notFound()
	}
	secret := rand.Text()
	r.hub.links[secret] = link{r, commit, r.hub.now().Add(5 * time.Minute)}
	c.header.Set("Location", cmp.Or(r.hub.config.DownloadURL, "http://"+c.Host)+"/codeload/"+secret)
	return reply{status: http.StatusFound}
}

func (s *Server) download(c call) reply {
	l := s.links[c.PathValue("secret")]
	if !s.now().Before(l.expires) {
		return notFound()
	}
	top := strings.ReplaceAll(l.repo.Name, "/", "-") + "-" + l.commit[:7] + "/"
	archive, err := l.repo.git("", nil, "archive", "--format=tar.gz", "--prefix="+top, l.commit)
	l.repo.check(err)
	return reply{http.StatusOK, []byte(archive)}
}

type release struct {
	Tag     string    `json:"tag_name"`
	Body    string    `json:"body"`
	URL     string    `json:"html_url"`
	Created time.Time `json:"created_at"`
}

// Release publishes a release.
func (r *Repo) Release(tag, notes string) {
	defer r.hub.lock()()
	r.releases = append(r.releases, release{tag, notes, "https://" + r.ID + "/releases/tag/" + tag, r.hub.now()})
}

func (r *Repo) listReleases(c call) reply { return found(page(c, reversed(r.releases))) }
