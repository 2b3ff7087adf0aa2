package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// call is one use of run_python or run_javascript.
type call struct {
	service.Job
	timeout        time.Duration
	stdout, stderr *ends
	warnings       []string

	// What came of it.
	service.Outcome
	images gallery
	files  []madeFile
	made   int // the files, named or not
}

// arguments are those of both tools.
type arguments struct {
	Code      string   `json:"code" jsonschema:"The source to run."`
	Session   string   `json:"session,omitempty" jsonschema:"A name of your choice, to keep state between calls. Leave it out for a fresh interpreter."`
	ForkFrom  string   `json:"forkFrom,omitempty" jsonschema:"With a new session name: start as a copy of this session."`
	TimeoutMs *float64 `json:"timeoutMs,omitempty"`

	Files       wire.Files  `json:"files,omitempty"`
	Inputs      wire.Inputs `json:"inputs,omitempty"`
	ReturnValue bool        `json:"returnValue,omitempty" jsonschema:"Return the last expression as JSON."`
}

// addTools offers the tools, or offers them anew if their descriptions have changed.
func (s *server) addTools(to *mcp.Server) error {
	s.offering.Lock()
	defer s.offering.Unlock()
	tools, _ := s.upstreamTools()
	descriptions, searches := map[ijfw.Language]string{}, false
	for _, language := range s.languages() {
		var p prose
		p.say("%s", s.describe(language))
		searches = describeTools(&p, language, tools) || searches
		descriptions[language] = p.String()
	}
	if fmt.Sprint(descriptions) == s.offered {
		return nil
	}
	s.offered = fmt.Sprint(descriptions)
	if !searches {
		to.RemoveTools(searchTool)
	} else if err := s.addSearchTool(to); err != nil {
		return err
	}
	output, err := jsonschema.For[reply](nil)
	if err != nil {
		return err
	}
	accepted, err := jsonschema.For[arguments](nil)
	if err != nil {
		return err
	}
	accepted.Properties["timeoutMs"] = &jsonschema.Schema{
		Type: "integer", Description: fmt.Sprintf("A time limit below the default of %d.", s.Policy.Timeout.Milliseconds()),
	}
	accepted.Properties["inputs"] = &jsonschema.Schema{Type: "object", Description: "Global variables to set, by name."}
	accepted.Properties["files"] = &jsonschema.Schema{
		Type: "object", Description: `Files to put into the scratch folder first, by name: text, or {"base64": "..."}.`,
	}
	// What is not offered is still accepted, so that the refusal says why.
	offered := accepted.CloneSchemas()
	lacking := map[string]bool{"session": !s.terms.Engines.HasSessions(), "forkFrom": !s.terms.Engines.HasSessions()}
	for _, setting := range []engine.Setting{engine.Files, engine.Inputs, engine.ReturnValue} {
		lacking[string(setting)] = !s.usual.Honours(setting)
	}
	maps.DeleteFunc(offered.Properties, func(name string, _ *jsonschema.Schema) bool { return lacking[name] })
	offered.PropertyOrder = slices.DeleteFunc(slices.Clone(offered.PropertyOrder), func(name string) bool { return lacking[name] })
	for _, language := range s.languages() {
		name, title := "run_python", "Run Python"
		if language == ijfw.JavaScript {
			name, title = "run_javascript", "Run JavaScript"
		}
		tool := &mcp.Tool{
			Name:        name,
			Title:       title,
			Description: descriptions[language],
			InputSchema: offered,
			Annotations: s.annotations(),
		}
		if !s.PlainReplies {
			tool.OutputSchema = output
		}
		to.AddTool(tool, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			res := s.answer(advice.For(ctx, advice.Model), language, accepted, req.Params.Arguments)
			if s.PlainReplies {
				res.StructuredContent = nil
			}
			return res, nil
		})
	}
	return nil
}

func (s *server) annotations() *mcp.ToolAnnotations {
	p := &s.Policy
	open := p.AllowNet || p.AllowDegraded || len(p.AllowHosts) > 0 || len(s.Upstream.Servers) > 0
	return &mcp.ToolAnnotations{OpenWorldHint: &open, DestructiveHint: new(open || len(p.AllowedPaths) > 0)}
}

func (s *server) answer(ctx context.Context, language ijfw.Language, schema *jsonschema.Schema, raw json.RawMessage) *mcp.CallToolResult {
	c := &call{stdout: newEnds(s.MaxText), stderr: newEnds(s.MaxText), warnings: slices.Clone(s.Warnings)}
	c.Language, c.Stdout, c.Stderr, c.Queued = (*string)(&language), c.stdout, c.stderr, s.admit
	c.AcceptTypeScript, c.Evictable, c.Space = true, true, "JavaScript"
	if language == ijfw.Python {
		c.Space = "Python"
	}
	var missing []string
	c.OwnTools, missing = s.upstreamTools()
	c.Collect = func(scratch fs.FS, made []string) {
		c.images, c.files, c.made = findImages(ctx, scratch, made), describeFiles(scratch, made, int64(s.MaxText)), len(made)
	}
	err := s.parse(c, schema, raw)
	if err != nil {
		s.admit()
		return refusal(c, err)
	}
	c.Outcome, err = s.doer.Do(ctx, &c.Job)
	if c.warnings = append(c.warnings, c.Notes...); err != nil {
		return refusal(c, err)
	}
	if !c.OK() {
		c.warnings = append(c.warnings, missing...)
	}
	return s.report(c)
}

func (s *server) parse(c *call, schema *jsonschema.Schema, raw json.RawMessage) error {
	args, err := decode[arguments](schema, raw)
	c.Script, c.Session, c.timeout = args.Code, wire.Name(args.Session), s.Policy.Timeout
	c.ForkFrom = wire.Name(args.ForkFrom)
	c.Files, c.Inputs, c.ReturnValue = args.Files, args.Inputs, args.ReturnValue
	switch ms := args.TimeoutMs; {
	case err != nil:
		return err
	case args.Code == "":
		return badRequest(`the argument "code" is empty`)
	case ms == nil:
	case *ms <= 0:
		return badRequest("timeoutMs is %.0f: give a positive number, or leave it out", *ms)
	case *ms > float64(c.timeout.Milliseconds()):
		c.warnings = append(c.warnings, fmt.Sprintf("timeoutMs was lowered to the server's limit of %d", c.timeout.Milliseconds()))
	default:
		c.timeout = time.Duration(*ms) * time.Millisecond
	}
	c.TimeoutMs = wire.Limit(c.timeout.Milliseconds())
	return nil
}

// decode validates the arguments one by one, so that a refusal names the one at
// fault. Null counts as absent, since some models send it for all that they do not use.
func decode[T any](schema *jsonschema.Schema, raw json.RawMessage) (args T, err error) {
	var given map[string]any
	if len(raw) > 0 && json.Unmarshal(raw, &given) != nil {
		return args, badRequest("the arguments are not a JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		if property == nil {
			return args, badRequest("unknown argument %.64q: this tool takes %s, and only the server's operator can change what a script may do",
				name, strings.Join(schema.PropertyOrder, ", "))
		}
		if validator, err := property.Resolve(nil); err != nil || given[name] != nil && validator.Validate(given[name]) != nil {
			return args, badRequest("the argument %q must be a JSON %s", name, property.Type)
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			return args, badRequest("the argument %q is missing", name)
		}
	}
	if err = json.Unmarshal(raw, &args); err != nil {
		err = badRequest("an argument is malformed: %w", err)
	}
	return args, err
}
