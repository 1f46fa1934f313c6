package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/saturday/saturday/shared/backend/codehost"
	"github.com/saturday/saturday/shared/repo/history"
	"github.com/saturday/saturday/shared/repo/snapshot"
	"github.com/saturday/saturday/shared/safety/escape"
)

// REST has no blame, and names the files of only one commit in each answer. GraphQL gives both.

const (
	touchedFiles  = 1000 // the most that Touched asks about
	filesPerQuery = 50   // GitHub ends a query after ten seconds
)

// queryCommit asks for fields of the head, and decodes them as a T. Every variable is a string.
func queryCommit[T any](ctx context.Context, a *ancestors, what, fields string, variables map[string]string) (fetched T, err error) {
	s, err := a.session(ctx)
	if err != nil {
		return fetched, err
	}
	declared := "$owner: String!, $name: String!, $head: GitObjectID!"
	for name := range variables {
		declared += ", $" + name + ": String!"
	}
	variables["owner"], variables["name"], variables["head"] = s.owner, s.name, a.head
	address := "graphql"
	if s.BaseURL.Path == "/api/v3/" { // GitHub Enterprise Server
		address = "/api/graphql"
	}
	req, err := s.NewRequest(http.MethodPost, address, struct {
		Query     string            `json:"query"`
		Variables map[string]string `json:"variables"`
	}{"query(" + declared + ") { repository(owner: $owner, name: $name) { object(oid: $head) { ... on Commit { " + fields + " } } } }", variables})
	if err != nil {
		return fetched, err
	}
	var answer struct {
		Data   struct{ Repository struct{ Object *T } }
		Errors []struct{ Type, Message string }
	}
	if _, err := s.Do(ctx, req, &answer); err != nil {
		return fetched, s.fail(ctx, reading(what), err)
	}
	switch {
	case len(answer.Errors) > 0: // these come with status 200
		first := answer.Errors[0]
		return fetched, &codehost.Error{Status: http.StatusOK, Final: first.Type == "FORBIDDEN" || first.Type == "NOT_FOUND",
			Message: fmt.Sprintf("could not read %s in %s: GitHub answered: %s", what, s, escape.Line(escape.Cut(first.Message, 300)))}
	case answer.Data.Repository.Object == nil:
		return fetched, history.ErrUnavailable
	}
	return *answer.Data.Repository.Object, nil
}

type commitNodes struct{ Nodes []struct{ OID string } }

type blameRange struct {
	StartingLine, EndingLine int
	Commit                   commitNode
}

const commitFields = "oid message committedDate parents(first: 10) { nodes { oid } }"

type commitNode struct {
	OID, Message  string
	CommittedDate time.Time
	Parents       commitNodes
}

func (n commitNode) commit() history.Commit {
	commit := history.Commit{ID: n.OID, At: n.CommittedDate.UTC(), Message: strings.TrimRight(n.Message, "\n")}
	for _, parent := range n.Parents.Nodes {
		commit.Parents = append(commit.Parents, parent.OID)
	}
	return commit
}

// Removals asks for the last commit of each path. For a path that the head lacks, that commit removed it.
func (a *ancestors) Removals(ctx context.Context, paths []string) (map[string]history.Commit, error) {
	removals := map[string]history.Commit{}
	for some := range slices.Chunk(paths, filesPerQuery) {
		var fields strings.Builder
		variables := map[string]string{}
		for i, path := range some {
			variables[fmt.Sprint("p", i)] = path
			fmt.Fprintf(&fields, "p%d: history(path: $p%d, first: 1) { nodes { %s } } ", i, i, commitFields)
		}
		logs, err := queryCommit[map[string]struct{ Nodes []commitNode }](ctx, a, "the removed files", fields.String(), variables)
		if err != nil {
			return nil, err
		}
		for i, path := range some {
			if last := logs[fmt.Sprint("p", i)].Nodes; len(last) > 0 {
				removals[path] = last[0].commit()
			}
		}
	}
	return removals, nil
}

func (a *ancestors) Blame(ctx context.Context, path string) ([]history.Lines, error) {
	const fields = "blame(path: $path) { ranges { startingLine endingLine commit { " + commitFields + " } } }"
	answer, err := queryCommit[struct{ Blame struct{ Ranges []blameRange } }](ctx, a, "the blame of "+path, fields, map[string]string{"path": path})
	var runs []history.Lines
	for _, r := range answer.Blame.Ranges {
		runs = append(runs, history.Lines{From: r.StartingLine, To: r.EndingLine, Commit: r.Commit.commit()})
	}
	return runs, err
}

// Touched asks for the last 100 commits of each file that differs from how it was before all the commits.
func (a *ancestors) Touched(ctx context.Context, commits []history.Commit) (map[string][]string, error) {
	if len(commits) == 0 {
		return map[string][]string{}, nil
	}
	oldest := commits[len(commits)-1]
	paths, err := a.changedFrom(ctx, oldest.Parents)
	if err != nil {
		return nil, err
	}
	counted := map[string]bool{}
	for _, c := range commits {
		counted[c.ID] = len(c.Parents) < 2
	}
	touched := map[string][]string{}
	for some := range slices.Chunk(paths, filesPerQuery) {
		var fields strings.Builder
		variables := map[string]string{}
		for i, path := range some {
			variables[fmt.Sprint("p", i)] = path
			fmt.Fprintf(&fields, "p%d: history(path: $p%d, since: %q, first: 100) { nodes { oid } } ", i, i, oldest.At.Format(time.RFC3339))
		}
		logs, err := queryCommit[map[string]commitNodes](ctx, a, "the recent changes", fields.String(), variables)
		if err != nil {
			return nil, err
		}
		for i, path := range some {
			for _, commit := range logs[fmt.Sprint("p", i)].Nodes {
				if counted[commit.OID] {
					touched[path] = append(touched[path], commit.OID)
				}
			}
		}
	}
	return touched, nil
}

// changedFrom lists the head's files that differ from the first of parents. Edited files come before new ones, in case the list is cut.
func (a *ancestors) changedFrom(ctx context.Context, parents []string) ([]string, error) {
	was := map[string]string{}
	if len(parents) > 0 {
		before, err := a.tree(ctx, parents[0])
		if err != nil {
			return nil, err
		}
		for _, e := range before.Entries {
			was[e.Path] = e.ID
		}
	}
	now, err := a.tree(ctx, a.head)
	var edited, added []string
	listed := snapshot.New(snapshot.Tree{Entries: slices.Clone(now.Entries)}, nil)
	for _, e := range now.Entries {
		switch id, existed := was[e.Path]; {
		case id == e.ID || listed.Vendored(e.Path):
		case existed:
			edited = append(edited, e.Path)
		default:
			added = append(added, e.Path)
		}
	}
	paths := slices.Concat(edited, added)
	return paths[:min(len(paths), touchedFiles)], err
}
