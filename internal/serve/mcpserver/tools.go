package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
)

const maxSessionName = 64

// call is one use of run_python or run_javascript.
type call struct {
	language       ijfw.Language
	code, session  string
	timeout        time.Duration
	stdout, stderr *ends
	warnings       []string

	// What came of it.
	result     ijfw.CallResult
	newSession bool
	images     gallery
}

func (s *server) addTools(to *mcp.Server) error {
	output, err := jsonschema.For[reply](nil)
	if err != nil {
		return err
	}
	for _, language := range s.languages() {
		name, title := "run_python", "Run Python"
		if language == ijfw.JavaScript {
			name, title = "run_javascript", "Run JavaScript"
		}
		to.AddTool(&mcp.Tool{
			Name:         name,
			Title:        title,
			Description:  s.describe(language),
			InputSchema:  inputSchema(s.parameters(s.sessions != nil)),
			OutputSchema: output,
			Annotations:  s.annotations(),
		}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return s.answer(ctx, language, req.Params.Arguments), nil
		})
	}
	return nil
}

func (s *server) parameters(withSession bool) []parameter {
	list := []parameter{
		{name: "code", kind: "string", required: true, about: "The source to run."},
		{name: "session", kind: "string", about: "A name of your choice, to keep state between calls. Leave it out for a fresh interpreter."},
		{name: "timeoutMs", kind: "integer", about: fmt.Sprintf("A time limit below the default of %d.", s.resolved.Timeout.Milliseconds())},
	}
	return slices.DeleteFunc(list, func(p parameter) bool { return p.name == "session" && !withSession })
}

func (s *server) annotations() *mcp.ToolAnnotations {
	p := &s.Policy
	open := p.AllowNet || p.AllowDegraded && s.Engine == ijfw.EngineNative
	return &mcp.ToolAnnotations{OpenWorldHint: &open, DestructiveHint: new(open || len(p.AllowedPaths) > 0)}
}

func (s *server) answer(ctx context.Context, language ijfw.Language, raw json.RawMessage) *mcp.CallToolResult {
	c := &call{language: language, stdout: newEnds(s.MaxText), stderr: newEnds(s.MaxText), warnings: slices.Clone(s.Warnings)}
	err := s.parse(c, raw)
	switch {
	case err != nil:
		s.wire.admit()
	case c.session == "":
		s.wire.admit()
		err = s.runOnce(ctx, c)
	default:
		err = s.runInSession(ctx, c)
	}
	if err != nil {
		return refusal(c, err)
	}
	return s.report(c)
}

func (s *server) parse(c *call, raw json.RawMessage) error {
	args, err := decodeArguments(raw, s.parameters(true))
	if err != nil {
		return err
	}
	c.code, c.session, c.timeout = args.text("code"), args.text("session"), s.resolved.Timeout
	switch {
	case c.code == "":
		return badRequest(`the argument "code" is empty`)
	case len(c.session) > maxSessionName:
		return badRequest("the session's name is longer than %d bytes", maxSessionName)
	case c.session != "" && s.sessions == nil:
		return engine.Errorf(ijfw.ErrUnsupported, `sessions need the wasm engine, which this server does not use: leave out "session"`)
	}
	switch ms, given := args["timeoutMs"].(float64); {
	case !given:
	case ms <= 0:
		return badRequest("timeoutMs is %.0f: give a positive number, or leave it out", ms)
	case ms > float64(c.timeout.Milliseconds()):
		c.warnings = append(c.warnings, fmt.Sprintf("timeoutMs was lowered to the server's limit of %d", c.timeout.Milliseconds()))
	default:
		c.timeout = time.Duration(ms) * time.Millisecond
	}
	return nil
}

func (s *server) runOnce(ctx context.Context, c *call) error {
	granted, release, err := s.gate.Hold(ctx, s.Engine)
	defer release()
	if err != nil {
		return err
	}
	req := s.request(c.language, c.code)
	req.Policy = granted
	req.Policy.Timeout, req.Stdout, req.Stderr = c.timeout, c.stdout, c.stderr
	req.Inspect = func(scratch fs.FS) { c.images, _ = findImages(ctx, scratch, nil) }
	c.result.Result, err = s.runner.Run(ctx, req)
	return err
}
