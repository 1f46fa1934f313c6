package codehosttest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/saturday/saturday/shared/backend/codehost"
)

// apiVersion is the only one that the stand-in speaks.
const apiVersion = "2026-03-10"

// route names each call, with what GitHub accepts for it: any one of the permissions after the handler.
func (s *Server) route() {
	s.handle("POST /settings/apps/new", s.registerApp)
	s.handle("POST /organizations/{org}/settings/apps/new", s.registerApp)
	s.handle("POST /app-manifests/{code}/conversions", s.convertManifest)
	s.handle("GET /repos/{owner}/{name}/installation", s.asApp(s.getInstallation))
	s.handle("POST /app/installations/{id}/access_tokens", s.asApp(s.mintToken))
	s.handle("GET /codeload/{secret}", s.download)
	s.handle("POST /graphql", s.graphQL)

	s.inRepo("GET", "", (*Repo).get, "metadata=read")
	s.inRepo("GET", "/tarball/{ref}", (*Repo).getTarball, "contents=read")
	s.inRepo("GET", "/contents/{path...}", (*Repo).getContents, "contents=read")
	s.inRepo("GET", "/commits", (*Repo).listCommits, "contents=read")
	s.inRepo("GET", "/commits/{id}", (*Repo).getCommitFiles, "contents=read")
	s.inRepo("GET", "/compare/{range}", (*Repo).compare, "contents=read")
	s.inRepo("GET", "/git/blobs/{id}", (*Repo).getBlob, "contents=read")
	s.inRepo("GET", "/releases", (*Repo).listReleases, "contents=read")
	s.inRepo("GET", "/git/ref/heads/{branch...}", (*Repo).getRef, "contents=read")
	s.inRepo("GET", "/git/trees/{id}", (*Repo).getTree, "contents=read")
	s.inRepo("GET", "/git/commits/{id}", (*Repo).getCommit, "contents=read")
	s.inRepo("POST", "/git/blobs", (*Repo).createBlob, "contents=write")
	s.inRepo("POST", "/git/trees", (*Repo).createTree, "contents=write")
	s.inRepo("POST", "/git/commits", (*Repo).createCommit, "contents=write")
	s.inRepo("POST", "/git/refs", (*Repo).createRef, "contents=write")
	s.inRepo("PATCH", "/git/refs/heads/{branch...}", (*Repo).updateRef, "contents=write")

	s.inRepo("GET", "/issues", (*Repo).listIssues, "issues=read")
	s.inRepo("POST", "/issues", (*Repo).createIssue, "issues=write")
	s.inRepo("GET", "/issues/{number}/comments", onPull((*Repo).listConversation), "issues=read", "pull_requests=read")
	s.inRepo("POST", "/issues/{number}/comments", onPull((*Repo).createComment), "issues=write", "pull_requests=write")
	s.inRepo("GET", "/issues/{number}/events", onPull((*Repo).listEvents), "issues=read", "pull_requests=read")
	s.inRepo("GET", "/pulls", (*Repo).listPulls, "pull_requests=read")
	s.inRepo("POST", "/pulls", (*Repo).createPull, "pull_requests=write")
	s.inRepo("GET", "/pulls/{number}", onPull((*Repo).getPull), "pull_requests=read", "contents=read")
	s.inRepo("PATCH", "/pulls/{number}", onPull((*Repo).editPull), "pull_requests=write")
	s.inRepo("GET", "/pulls/{number}/files", onPull((*Repo).listFiles), "pull_requests=read")
	s.inRepo("GET", "/pulls/{number}/reviews", onPull((*Repo).listReviews), "pull_requests=read")
	s.inRepo("GET", "/pulls/{number}/comments", onPull((*Repo).listLineComments), "pull_requests=read")
	s.inRepo("PUT", "/pulls/{number}/merge", onPull((*Repo).mergePull), "contents=write")

	s.inRepo("POST", "/actions/workflows/{file}/dispatches", (*Repo).dispatch, "actions=write")
	s.inRepo("GET", "/actions/runs", (*Repo).listRuns, "actions=read")
	s.inRepo("GET", "/actions/runs/{id}", (*Repo).getRun, "actions=read")
	s.inRepo("GET", "/commits/{id}/check-runs", (*Repo).listCheckRuns, "checks=read")
	s.inRepo("GET", "/commits/{id}/status", (*Repo).getStatus, "statuses=read")
}

// call is a request under way.
type call struct {
	*http.Request
	header   http.Header // of the answer
	pageSize int
	asApp    bool // made with an installation's token
}

func (s *Server) handle(pattern string, serve func(call) reply) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, req *http.Request) {
		if req.UserAgent() == "" {
			problem(http.StatusForbidden, "Please make sure your request has a User-Agent header").write(w)
			return
		}
		serve(call{Request: req, header: w.Header(), pageSize: s.config.PageSize}).write(w)
	})
}

func (s *Server) inRepo(method, path string, serve func(*Repo, call) reply, accepted ...string) {
	s.handle(method+" /repos/{owner}/{name}"+path, func(c call) reply {
		if c.Header.Get("X-GitHub-Api-Version") != apiVersion {
			return problem(http.StatusBadRequest, "The stand-in speaks only version "+apiVersion)
		}
		grant, minted := s.grants[bearer(c.Request)]
		if c.asApp = minted && s.now().Before(grant.expires); !c.asApp && bearer(c.Request) != s.Token {
			return problem(http.StatusUnauthorized, "Bad credentials")
		}
		c.header.Set("X-Accepted-GitHub-Permissions", strings.Join(accepted, "; "))
		r := s.named(c)
		switch {
		case r == nil || c.asApp && (!slices.Contains(grant.repos, r) || r.settings.NotInstalled):
			return notFound()
		case c.asApp && !slices.ContainsFunc(accepted, grant.allows):
			return problem(http.StatusForbidden, "Resource not accessible by integration")
		case r.settings.Archived && method != http.MethodGet:
			return problem(http.StatusForbidden, "Repository was archived so is read-only.")
		}
		return serve(r, c)
	})
}

func (s *Server) named(c call) *Repo {
	return s.repos[strings.ToLower(c.PathValue("owner")+"/"+c.PathValue("name"))]
}

func (g grant) allows(need string) bool {
	subject, access, _ := strings.Cut(need, "=")
	return g.permissions[subject].Covers(codehost.Access(access))
}

func bearer(req *http.Request) string {
	_, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	return token
}

func (c call) query(name string) string { return c.URL.Query().Get(name) }

// number reads a number in the path; 0 if it is none.
func (c call) number(name string) int64 {
	n, _ := strconv.ParseInt(c.PathValue(name), 10, 64)
	return n
}

// decode reads a request's JSON.
func decode[T any](c call) (body T, ok bool) {
	ok = json.NewDecoder(c.Body).Decode(&body) == nil
	return body, ok
}

// page returns the items on the page that was asked for, and links to the next.
func page[T any](c call, items []T) []T {
	number, _ := strconv.Atoi(c.query("page"))
	size, _ := strconv.Atoi(c.query("per_page"))
	number, size = max(number, 1), min(cmp.Or(max(size, 0), 30), 100, c.pageSize)
	if number*size < len(items) {
		query := c.URL.Query()
		query.Set("page", strconv.Itoa(number+1))
		c.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, c.Host, c.URL.Path, query.Encode()))
	}
	return append([]T{}, items[min((number-1)*size, len(items)):min(number*size, len(items))]...)
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func reversed[T any](items []T) []T {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

// reply is an answer.
type reply struct {
	status int
	body   []byte
}

func (r reply) write(w http.ResponseWriter) {
	if json.Valid(r.body) {
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body) // the caller may have gone
}

func encode[T any](status int, body T) reply {
	data, err := json.Marshal(body)
	if err != nil {
		return reply{http.StatusInternalServerError, []byte(err.Error())}
	}
	return reply{status, data}
}

func found[T any](body T) reply   { return encode(http.StatusOK, body) }
func created[T any](body T) reply { return encode(http.StatusCreated, body) }

func problem(status int, message string) reply {
	return encode(status, struct {
		Message string `json:"message"`
	}{message})
}

func notFound() reply              { return problem(http.StatusNotFound, "Not Found") }
func invalid(message string) reply { return problem(http.StatusUnprocessableEntity, message) }
func malformed() reply             { return problem(http.StatusBadRequest, "Problems parsing JSON") }

// The small objects that many answers hold.
type (
	byID struct {
		ID int64 `json:"id"`
	}
	bySHA struct {
		SHA string `json:"sha"`
	}
	user struct {
		Login string `json:"login"`
		Type  string `json:"type"`
	}
)
