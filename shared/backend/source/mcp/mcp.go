// Package mcp reads from a Model Context Protocol server, through the official SDK.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/saturday/saturday/shared/backend/source"
	"github.com/saturday/saturday/shared/llm/model"
)

const (
	maxMessage = 8 << 20
	maxSchema  = 8_000
)

// Server is an MCP server, at a URL or else started by Command. Each use has a session of its own, so that no
// process outlives a call and a resumed run needs nothing from before.
type Server struct {
	URL  string
	HTTP *http.Client

	Command []string
	// Env is the command's whole environment.
	Env []string

	// Tools are those that a model may call.
	Tools []string
	// Calls are made on every gathering, with the owner's arguments.
	Calls []Call
}

// Call is a tool, with its arguments as JSON.
type Call struct{ Tool, Arguments string }

// Gather makes the owner's calls, and describes the listed tools.
func (s Server) Gather(ctx context.Context, _ source.Subject) (fetched source.Fetched, err error) {
	err = s.session(ctx, func(session *sdk.ClientSession) error {
		var missing error
		fetched.Tools, missing = s.describe(ctx, session)
		failures := []error{missing}
		for _, c := range s.Calls {
			item, err := call(ctx, session, c)
			if failures = append(failures, err); err == nil {
				fetched.Items = append(fetched.Items, item)
			}
		}
		return errors.Join(failures...)
	})
	return fetched, err
}

// Call implements source.Caller.
func (s Server) Call(ctx context.Context, tool, arguments string) (item source.Item, err error) {
	if !slices.Contains(s.Tools, tool) {
		return item, &source.Refusal{Message: fmt.Sprintf("the owner has not listed the tool %q", tool)}
	}
	err = s.session(ctx, func(session *sdk.ClientSession) error {
		item, err = call(ctx, session, Call{tool, arguments})
		return err
	})
	return item, err
}

func (s Server) session(ctx context.Context, use func(*sdk.ClientSession) error) error {
	var transport sdk.Transport = &sdk.StreamableClientTransport{
		Endpoint: s.URL, HTTPClient: s.HTTP, MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: maxMessage,
	}
	var log programLog
	if s.URL == "" {
		// It runs in an empty folder: in the checkout, a launcher such as npx would prefer the repository's own programs.
		empty, err := os.MkdirTemp("", "saturday-mcp-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(empty)
		command := exec.CommandContext(ctx, s.Command[0], s.Command[1:]...)
		command.Dir, command.Env = empty, append([]string{}, s.Env...) // a nil Env would inherit ours
		command.Stderr, command.WaitDelay = &log, time.Second          // a child of its own may hold the pipe open
		transport = &sdk.CommandTransport{Command: command, TerminateDuration: 2 * time.Second, MaxLineLength: maxMessage}
	}
	// With no capabilities, a server can ask nothing of us: no roots, no sampling, no questions.
	client := sdk.NewClient(&sdk.Implementation{Name: "saturday", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	session, err := client.Connect(ctx, transport, nil)
	if err != nil && s.URL == "" {
		return log.explain(s.Command[0], err)
	} else if err != nil {
		return fmt.Errorf("connecting to the MCP server: %w", err)
	}
	defer session.Close()
	return use(session)
}

func (s Server) describe(ctx context.Context, session *sdk.ClientSession) ([]model.Tool, error) {
	var tools []model.Tool
	missing := slices.Clone(s.Tools)
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil {
			return nil, fmt.Errorf("listing its tools: %w", err)
		}
		if !slices.Contains(missing, tool.Name) {
			continue
		}
		schema, err := json.Marshal(tool.InputSchema)
		if err == nil {
			schema, err = portable(schema)
		}
		var shape struct{ Type string }
		if err != nil || len(schema) > maxSchema || json.Unmarshal(schema, &shape) != nil || shape.Type != "object" {
			return nil, fmt.Errorf("the schema of its tool %s is not an object of at most %d bytes; move the tool from tools to calls", tool.Name, maxSchema)
		}
		tools = append(tools, model.Tool{Name: tool.Name, Description: tool.Description, Schema: schema})
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == tool.Name })
	}
	if len(missing) > 0 {
		return tools, fmt.Errorf("the server has no tool named %s; correct the source's tools", strings.Join(missing, " or "))
	}
	return tools, nil
}

func call(ctx context.Context, session *sdk.ClientSession, c Call) (source.Item, error) {
	arguments := json.RawMessage(cmp.Or(strings.TrimSpace(c.Arguments), "{}"))
	if !json.Valid(arguments) {
		return source.Item{}, &source.Refusal{Message: "the arguments are not JSON"}
	}
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: c.Tool, Arguments: arguments})
	if wire, ok := errors.AsType[*jsonrpc.Error](err); ok && wire.Code == jsonrpc.CodeInvalidParams {
		return source.Item{}, &source.Refusal{Message: c.Tool + ": " + wire.Message}
	}
	switch {
	case err != nil:
		return source.Item{}, fmt.Errorf("calling %s: %w", c.Tool, err)
	case result.IsError:
		return source.Item{}, &source.Refusal{Message: c.Tool + ": " + textOf(result)}
	}
	return source.Item{Key: c.Tool, Text: textOf(result)}, nil
}

func textOf(result *sdk.CallToolResult) string {
	var parts []string
	for _, content := range result.Content {
		switch c := content.(type) {
		case *sdk.TextContent:
			parts = append(parts, c.Text)
		case *sdk.EmbeddedResource:
			if c.Resource != nil {
				parts = append(parts, c.Resource.Text)
			}
		}
	}
	if len(parts) == 0 && result.StructuredContent != nil {
		encoded, _ := json.Marshal(result.StructuredContent) // it was decoded from JSON
		return string(encoded)
	}
	return strings.Join(parts, "\n\n")
}
