package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	// maxSignatures is what a description lists. Beyond it a model searches.
	maxSignatures = 6 * policy.KiB
	maxFound      = 12
	maxQueryWords = 16

	searchTool = "search_tools"
)

// upstreamTools returns what scripts can call, and a warning if a server is missing.
func (s *server) upstreamTools() (tools map[string]ijfw.Tool, warnings []string) {
	if s.upstream == nil {
		return nil, nil
	}
	tools, missing := s.upstream.Tools()
	if len(missing) > 0 {
		warnings = []string{fmt.Sprintf("the tools of %q are missing, as that has not connected", missing)}
	}
	return tools, warnings
}

// awaitUpstream holds back what depends on the other servers' tools, but not the handshake.
func (s *server) awaitUpstream(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if strings.HasPrefix(method, "tools/") {
			s.upstream.Wait(ctx)
		}
		return next(ctx, method, req)
	}
}

// signatures returns those of all the tools, unless they are too long to list.
func signatures(language ijfw.Language, tools map[string]ijfw.Tool) (text string, fit bool) {
	if len(tools) > maxSignatures/32 {
		return "", false
	}
	text, _ = ijfw.Stubs(language, tools) // each was checked when it was listed
	return text, len(text) <= maxSignatures
}

// describeTools reports whether the model has to search for them.
func describeTools(p *prose, language ijfw.Language, tools map[string]ijfw.Tool) (searches bool) {
	if len(tools) == 0 {
		return false
	}
	how := "`await host.NAME({...})`, and overlaps calls with Promise.all"
	if language == ijfw.Python {
		how = "`import host`, then `await host.NAME(...)` with keywords, and overlaps calls with asyncio.gather"
	}
	p.topic("Code can call %d tools of other servers: it uses %s. Make many calls in one script, and print only what you need. "+
		"A tool with no declared result gives its text.", len(tools), how)
	text, fit := signatures(language, tools)
	if fit {
		p.topic("%s", strings.TrimSpace(text))
		return false
	}
	p.say("Find their signatures with %s.", searchTool)
	p.list("Among them", slices.Sorted(maps.Keys(tools)))
	return true
}

type searchArguments struct {
	Query    string `json:"query" jsonschema:"Words to look for in the names and descriptions of tools."`
	Language string `json:"language,omitempty" jsonschema:"python (the default) or js."`
}

func (s *server) addSearchTool(to *mcp.Server) error {
	schema, err := jsonschema.For[searchArguments](nil)
	if err != nil {
		return err
	}
	to.AddTool(&mcp.Tool{
		Name: searchTool, Title: "Search tools", InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)},
		Description: "Finds the tools that code can call as host.NAME in run_python and run_javascript, and gives their signatures.",
	}, func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		s.admit()
		args, err := decode[searchArguments](schema, req.Params.Arguments)
		text := ""
		if err == nil {
			text, err = s.search(args)
		}
		if err != nil {
			text = err.Error()
		}
		return &mcp.CallToolResult{IsError: err != nil, Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
	})
	return nil
}

// search ranks tools by the words that they have, in the name before the description.
func (s *server) search(args searchArguments) (string, error) {
	tools, _ := s.upstreamTools()
	words, scores := strings.Fields(strings.ToLower(args.Query)), map[string]int{}
	for name, tool := range tools {
		lower, about := strings.ToLower(name), strings.ToLower(tool.Description)
		for _, word := range words[:min(len(words), maxQueryWords)] {
			switch word = strings.TrimPrefix(word, "host."); {
			case lower == word:
				scores[name] += 100
			case strings.Contains(lower, word):
				scores[name] += 3
			case strings.Contains(about, word):
				scores[name]++
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(scores[b]-scores[a], strings.Compare(a, b)) })
	if len(ranked) == 0 {
		ranked = slices.Sorted(maps.Keys(tools))
		text, _ := shorten("No tool has those words. There are: "+strings.Join(ranked, ", "), s.MaxText)
		return text, nil
	}
	found := map[string]ijfw.Tool{}
	for _, name := range ranked[:min(len(ranked), maxFound)] {
		found[name] = tools[name]
	}
	text, err := ijfw.Stubs(cmp.Or(ijfw.Language(args.Language), ijfw.Python), found)
	if len(ranked) > maxFound {
		text += fmt.Sprintf("\n%d more match less well: %s", len(ranked)-maxFound, strings.Join(ranked[maxFound:], ", "))
	}
	text, _ = shorten(text, s.MaxText)
	return text, err
}
