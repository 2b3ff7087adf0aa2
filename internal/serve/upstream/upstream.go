// Package upstream connects to other MCP servers, and offers their tools to scripts.
package upstream

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
)

const (
	maxTools = 10_000 // of all servers together, and the pages of one
	maxName  = 64

	// notDelivered is the code of the SDK's own error, for a request that its transport failed to send.
	notDelivered = -32005

	// patience is how long a server has to connect, or to list its tools.
	patience = time.Minute
	// startup is how long the first callers wait for servers that are slow to start.
	startup = 15 * time.Second
	// A server that has gone is tried again after a pause, which doubles.
	leastPause, mostPause = time.Second, time.Minute
)

// Set holds the connections. It is safe for concurrent use.
type Set struct {
	config  Config
	changed func()
	stop    func()
	ended   sync.WaitGroup
	started chan struct{} // closed once each server has had its first try, or has had its time

	mu    sync.Mutex
	links map[string]*link
	tools map[string]ijfw.Tool // never changed, only replaced
}

// link is one server, whose fields the set's lock guards.
type link struct {
	Server
	name    string
	session *mcp.ClientSession // nil while it is down
	tools   []*mcp.Tool        // as last listed
}

// Connect starts to connect to each server, and keeps doing so until Close. It calls
// changed when the tools have changed.
func Connect(config Config, version string, changed func()) *Set {
	ctx, stop := context.WithCancel(context.Background())
	s := &Set{config: config, changed: changed, stop: stop, started: make(chan struct{}), links: map[string]*link{}, tools: map[string]ijfw.Tool{}}
	for name, server := range config.Servers {
		s.links[name] = &link{Server: server, name: name}
	}
	var tried sync.WaitGroup
	for _, l := range s.links {
		tried.Add(1)
		s.ended.Go(func() { s.keep(ctx, l, version, sync.OnceFunc(tried.Done)) })
	}
	start := sync.OnceFunc(func() { close(s.started) })
	late := time.AfterFunc(startup, start)
	s.ended.Go(func() {
		tried.Wait()
		late.Stop()
		s.warnOfUnusedPatterns()
		start()
	})
	return s
}

// Close ends the connections, and the servers that it started.
func (s *Set) Close() {
	s.stop()
	s.ended.Wait()
}

// Wait returns once the servers have started, have failed to, or have had their time.
func (s *Set) Wait(ctx context.Context) {
	select {
	case <-s.started:
	case <-ctx.Done():
	}
}

// Tools returns them by the names that scripts use, and the servers that have yet to list theirs.
func (s *Set) Tools() (tools map[string]ijfw.Tool, missing []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.links)) {
		if s.links[name].tools == nil {
			missing = append(missing, name)
		}
	}
	return s.tools, missing
}

func (s *Set) keep(ctx context.Context, l *link, version string, tried func()) {
	for pause := leastPause; ; pause = min(2*pause, mostPause) {
		began := time.Now()
		err := s.serve(ctx, l, version, tried)
		if tried(); ctx.Err() != nil {
			return
		}
		if time.Since(began) > mostPause {
			pause = leastPause
		}
		s.config.Log("the upstream server %q is down (%s); trying again in %v", l.name, l.conceal(err.Error()), pause)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

// serve holds one connection, and says why it ended.
func (s *Set) serve(ctx context.Context, l *link, version string, listed func()) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	stale := make(chan struct{}, 1)
	client := mcp.NewClient(&mcp.Implementation{Name: "ijfw-wasm", Version: version}, &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {
			select {
			case stale <- struct{}{}:
			default:
			}
		},
	})
	// Not a deadline, since an event stream lives on the context that opened it.
	slow := time.AfterFunc(patience, func() { end(errors.New("it gave no answer for a minute")) })
	defer slow.Stop()
	session, err := client.Connect(ctx, l.transport(), nil)
	if err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	defer session.Close()
	defer s.update(func() { l.session = nil })
	go func() { end(errors.Join(errors.New("its connection ended"), session.Wait())) }()
	for {
		slow.Reset(patience)
		tools, err := list(ctx, session)
		if slow.Stop(); err != nil {
			return err
		}
		s.update(func() { l.session, l.tools = session, tools })
		listed()
		select {
		case <-stale:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func list(ctx context.Context, session *mcp.ClientSession) ([]*mcp.Tool, error) {
	tools, params := []*mcp.Tool{}, &mcp.ListToolsParams{}
	if caps := session.InitializeResult().Capabilities; caps == nil || caps.Tools == nil {
		return tools, nil
	}
	for range maxTools {
		page, err := session.ListTools(ctx, params)
		if err != nil {
			return nil, fmt.Errorf("listing its tools: %w", err)
		}
		if tools = append(tools, page.Tools...); len(tools) > maxTools {
			break
		}
		if params.Cursor = page.NextCursor; params.Cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("it lists more than %d tools or pages", maxTools)
}

// update changes a link, and names the tools anew.
func (s *Set) update(change func()) {
	s.mu.Lock()
	change()
	s.tools = map[string]ijfw.Tool{}
	for _, server := range slices.Sorted(maps.Keys(s.links)) {
		for _, listed := range s.links[server].tools {
			if name := scriptName(server, listed.Name); s.config.permits(name) {
				s.offer(fitted(name), s.links[server], listed)
			}
		}
	}
	s.mu.Unlock()
	s.changed()
}

func (s *Set) offer(name string, l *link, listed *mcp.Tool) {
	schema := func(value any) json.RawMessage {
		text, _ := json.Marshal(value) // it has just been parsed
		return json.RawMessage(l.conceal(string(text)))
	}
	tool := ijfw.Tool{
		Description: l.conceal(listed.Description), InputSchema: schema(listed.InputSchema), OutputSchema: schema(listed.OutputSchema), Async: true,
		Call: func(ctx context.Context, args []json.RawMessage) (any, error) {
			return s.call(ctx, l, listed.Name, args)
		},
	}
	err := errors.New("its name is taken, or there are too many")
	if _, taken := s.tools[name]; !taken && len(s.tools) < maxTools {
		_, err = ijfw.Stubs(ijfw.TypeScript, map[string]ijfw.Tool{name: tool}) // which checks it as a run would
	}
	if err != nil {
		s.config.Log("the tool %q of the upstream server %q is left out: %v", listed.Name, l.name, err)
		return
	}
	s.tools[name] = tool
}

func scriptName(server, tool string) string {
	return otherCharacter().ReplaceAllString(server+"_"+tool, "_")
}

// fitted makes a name start with a letter, and be short enough.
func fitted(name string) string {
	if name[0] <= '9' || name[0] == '_' {
		name = "mcp_" + name
	}
	if sum := sha256.Sum256([]byte(name)); len(name) > maxName {
		return fmt.Sprintf("%s_%x", name[:maxName-9], sum[:4])
	}
	return name
}

func (s *Set) warnOfUnusedPatterns() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, pattern := range slices.Concat(s.config.Allow, s.config.Deny) {
		used := false
		for _, l := range s.links {
			used = used || slices.ContainsFunc(l.tools, func(t *mcp.Tool) bool { return matches(pattern, scriptName(l.name, t.Name)) })
		}
		if !used {
			s.config.Log("no upstream tool matches %q so far: write it as SERVER_TOOL, with * for any text", pattern)
		}
	}
}

// call is never repeated, since it may have had its effect.
func (s *Set) call(ctx context.Context, l *link, name string, args []json.RawMessage) (any, error) {
	params := &mcp.CallToolParams{Name: name}
	if len(args) > 1 || len(args) == 1 && args[0][0] != '{' {
		return nil, errors.New("takes its arguments by name: as keywords in Python, and as one object in JavaScript")
	} else if len(args) == 1 {
		params.Arguments = args[0]
	}
	s.mu.Lock()
	session := l.session
	s.mu.Unlock()
	if session == nil {
		return nil, fmt.Errorf("the server %q is down, and this call was not made", l.name)
	}
	res, err := session.CallTool(ctx, params)
	if refusal, ok := errors.AsType[*jsonrpc.Error](err); ok && refusal.Code != notDelivered {
		return nil, errors.New(l.conceal(refusal.Message))
	} else if err != nil {
		if ctx.Err() == nil {
			s.config.Log("a call to the upstream server %q failed: %s", l.name, l.conceal(err.Error()))
		}
		return nil, fmt.Errorf("the server %q gave no answer, and may or may not have acted", l.name)
	}
	return l.outcome(res)
}

// outcome returns what a script gets of a result.
func (l *link) outcome(res *mcp.CallToolResult) (any, error) {
	text, onlyText := textOf(res.Content)
	// Before it is quoted again, since the text may itself be JSON.
	if text = l.conceal(text); res.IsError {
		return nil, errors.New(text)
	}
	result, err := json.Marshal(valueOf(res, text, onlyText))
	return json.RawMessage(l.conceal(string(result))), err
}

func textOf(content []mcp.Content) (_ string, onlyText bool) {
	var parts []string
	for _, item := range content {
		if text, ok := item.(*mcp.TextContent); ok {
			parts = append(parts, text.Text)
		}
	}
	return strings.Join(parts, "\n"), len(parts) == len(content)
}

// valueOf returns a result's structured content, or else its text, or else its list of content.
func valueOf(res *mcp.CallToolResult, text string, onlyText bool) any {
	var parsed any
	switch {
	case res.StructuredContent == nil && onlyText:
		return text
	case res.StructuredContent == nil:
		return res.Content
	case json.Unmarshal([]byte(text), &parsed) == nil && reflect.DeepEqual(parsed, res.StructuredContent):
		return json.RawMessage(text) // which has the keys in their order, and every digit
	}
	return res.StructuredContent
}
