// Package claudecode reaches a model through the owner's installed Claude Code, which keeps its login to itself.
//
// The program has a tool loop of its own, but its only tools are Saturday's, served over MCP, and each call blocks.
// So Reply returns the model's turn while the program waits, and the next Reply hands over the results. To the agent
// this is an ordinary model, and caps, checkpoints and switches apply before every request as they do with an API.
package claudecode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/saturday/saturday/shared/llm/model"
)

// Model is one model, as Claude Code serves it.
type Model struct {
	program Program
	id      string
	// limit is the latest usage limit. Once one conversation has met it, no other sends a request.
	limit atomic.Pointer[model.Error]
}

// New returns the model with this id.
func New(program Program, id string) *Model { return &Model{program: program, id: id} }

// Reply implements model.Model. It keeps the program running in request.Session. If none is running, as after a
// restart, it starts one and tells it the conversation so far.
func (m *Model) Reply(ctx context.Context, request model.Request) (model.Reply, error) {
	if request.WebSearches > 0 {
		return model.Reply{}, &model.Error{Message: "claude-code/ models have no web search"}
	}
	if limit := m.limit.Load(); limit != nil && time.Now().Before(limit.Until) {
		return model.Reply{}, &model.Error{Status: limit.Status, Message: limit.Message, Until: limit.Until}
	}
	session := request.Session
	if session == nil {
		session = &model.Session{}
		defer session.Close()
	}
	reply, err := m.turn(ctx, session, request)
	if err != nil || (reply.Stop != model.Called && reply.Stop != model.Ended) {
		session.Close() // or the program would try again by itself, with no money reserved
	}
	if failure, ok := errors.AsType[*model.Error](err); ok && !failure.Until.IsZero() {
		m.limit.Store(failure)
	}
	return reply, cmp.Or(ctx.Err(), err)
}

func (m *Model) turn(ctx context.Context, session *model.Session, request model.Request) (model.Reply, error) {
	if c, ok := session.Open.(*conversation); ok && c.continuesTo(request) {
		return c.next(ctx, request)
	}
	session.Close()
	c, err := m.begin(ctx, request)
	if err != nil {
		return model.Reply{}, &model.Error{Message: "Claude Code could not be started: " + err.Error()}
	}
	session.Open = c
	return c.first(ctx, request)
}

// Probe implements model.Prober. It asks the program whether it is signed in, and looks only at the exit status.
func (m *Model) Probe(ctx context.Context) error {
	err := m.program.command(ctx, "auth", "status").Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return &model.Error{Status: http.StatusUnauthorized, Message: notSignedIn}
	}
	if err != nil {
		return &model.Error{Message: fmt.Sprintf("running %s: %v", m.program.Path, err)}
	}
	return nil
}
