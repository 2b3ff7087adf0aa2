package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/advice"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

type compatArguments struct {
	Command string `json:"command" jsonschema:"compute:python SCRIPT or compute:js SCRIPT"`
	Label   string `json:"label,omitempty" jsonschema:"A note of your own. It has no effect."`
	Cwd     string `json:"cwd,omitempty" jsonschema:"A folder in the project, to be the project of this call."`
}

// addCompatTool offers the compute commands of @ijfw/memory-server's ijfw_run.
func (s *server) addCompatTool(to *mcp.Server) error {
	schema, err := jsonschema.For[compatArguments](nil)
	if err != nil {
		return err
	}
	var p prose
	p.topic("Runs a script, and returns JSON with ok, stdout, stderr and exitCode. There is no shell, and every call starts afresh.")
	for _, language := range s.languages() {
		p.topic("`compute:%s SCRIPT`:", language)
		s.describeLanguage(&p, language)
	}
	s.describeSandbox(&p)
	to.AddTool(&mcp.Tool{
		Name:        "ijfw_run",
		Description: p.String(),
		InputSchema: schema,
		Annotations: s.annotations(),
	}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.admit()
		return compatResult(s.runCommand(advice.For(ctx, advice.Model), schema, req.Params.Arguments))
	})
	return nil
}

func (s *server) runCommand(ctx context.Context, schema *jsonschema.Schema, raw json.RawMessage) (res ijfw.Result, err error) {
	args, err := decode[compatArguments](schema, raw)
	if err != nil {
		return res, err
	}
	language, script, err := parseCommand(args.Command)
	if err != nil {
		return res, err
	}
	project, err := s.folderInProject(args.Cwd)
	if err != nil {
		return res, err
	}
	out, err := s.doer.Do(ctx, &service.Job{Request: wire.Request{Language: (*string)(&language), Script: script, ProjectRoot: wire.Name(project)}})
	if bad, ok := errors.AsType[service.FieldError](err); ok && bad.Field == service.ProjectField && project != "" {
		err = badRequest("cwd %w", bad.Problem)
	}
	out.Warnings = slices.Concat(s.Warnings, out.Warnings)
	return out.Result, err
}

// folderInProject returns the host path that cwd names, however a model spells
// it. The service does the rest of the checking.
func (s *server) folderInProject(cwd string) (string, error) {
	project, path := s.Policy.ProjectRoot, cwd
	switch rest, underMount := strings.CutPrefix(cwd+"/", "/project/"); {
	case cwd == "":
		return "", nil
	case project == "":
		return "", badRequest("cwd may only narrow the project, and the server has none: leave cwd out")
	case underMount && !hostfs.Within(filepath.Clean(cwd), project):
		path = filepath.Join(project, rest)
	case !filepath.IsAbs(cwd):
		path = filepath.Join(project, cwd)
	}
	path, err := hostfs.Planned(path)
	if err != nil || !hostfs.Within(path, project) {
		return "", badRequest("cwd %.200q is outside the project, which it may only narrow: name a folder in %s", cwd, project)
	}
	return path, nil
}

func parseCommand(command string) (_ ijfw.Language, script string, err error) {
	verb := strings.TrimSpace(command)
	if i := strings.IndexFunc(verb, unicode.IsSpace); i >= 0 {
		verb, script = verb[:i], unquote(strings.TrimSpace(verb[i:]))
	}
	switch verb {
	case "compute:js":
		return ijfw.JavaScript, script, nil
	case "compute:python":
		return ijfw.Python, script, nil
	}
	return "", "", badRequest(`the command %.40q is refused: this server runs only "compute:js SCRIPT" and "compute:python SCRIPT"`, verb)
}

// unquote removes a pair of quotes that encloses the whole script. Those of
// 'a' + 'b' are two pairs, and stay.
func unquote(script string) string {
	last := len(script) - 1
	if last < 1 || script[0] != script[last] || script[0] != '"' && script[0] != '\'' {
		return script
	}
	for i := 1; i < last; i++ {
		switch script[i] {
		case '\\':
			i++
		case script[0]:
			return script
		}
	}
	return script[1:last]
}

func compatResult(res ijfw.Result, failure error) (*mcp.CallToolResult, error) {
	ok := failure == nil && res.OK()
	var fields any = res
	if failure != nil {
		fields = wire.ErrorOf(failure, ijfw.ErrStartFailed)
	}
	text, err := wire.Marshal(map[string]bool{"ok": ok}, fields)
	return &mcp.CallToolResult{IsError: !ok, Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}}, err
}
