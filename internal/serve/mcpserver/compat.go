package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

var compatParameters = []parameter{
	{name: "command", kind: "string", required: true, about: "compute:python SCRIPT or compute:js SCRIPT"},
	{name: "label", kind: "string", about: "A note of your own. It has no effect."},
	{name: "cwd", kind: "string", about: "A folder in the project, to be the project of this call."},
}

// addCompatTool offers the compute commands of @ijfw/memory-server's ijfw_run.
func (s *server) addCompatTool(to *mcp.Server) error {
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
		InputSchema: inputSchema(compatParameters),
		Annotations: s.annotations(),
	}, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.wire.admit()
		return compatResult(s.runCommand(ctx, req.Params.Arguments))
	})
	return nil
}

func (s *server) runCommand(ctx context.Context, raw json.RawMessage) (res ijfw.Result, err error) {
	args, err := decodeArguments(raw, compatParameters)
	if err != nil {
		return res, err
	}
	language, script, err := parseCommand(args.text("command"))
	if err != nil {
		return res, err
	}
	project, err := s.folderInProject(args.text("cwd"))
	if err != nil {
		return res, err
	}
	res, err = s.gate.Run(ctx, language, script, "cwd", project)
	res.Warnings = warningsForModel(slices.Concat(s.Warnings, res.Warnings))
	return res, err
}

// folderInProject returns the host path that cwd names, however a model spells
// it. The gate does the rest of the checking.
func (s *server) folderInProject(cwd string) (string, error) {
	project, path := s.resolved.ProjectRoot, cwd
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
		fields = struct {
			Error string    `json:"error"`
			Code  ijfw.Code `json:"code"`
		}{errorForModel(failure), codeOf(failure)}
	}
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields); err != nil {
		return nil, err
	}
	text := fmt.Sprintf(`{"ok":%t,%s`, ok, bytes.TrimSpace(object.Bytes()[1:]))
	return &mcp.CallToolResult{IsError: !ok, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}
