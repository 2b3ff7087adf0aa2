package httpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/internal/wire"
)

func TestRunsSessionsAndRefusals(t *testing.T) {
	s := start(t)
	s.want(s.run("key", `{"id": 9007199254740993, "script": "console.log(6 * 7)"}`), 200, `"id":9007199254740993`, `"stdout":"42\n"`)
	s.want(s.run("key", "\ufeff{\r\n  \"script\": \"throw new Error('no')\"\r\n}\r\n"), 200, `"exitCode":1`, `"message":"no"`)
	s.want(s.run("key", `{"script": "1", "timeoutMs": 30000}`), 200)
	s.want(s.run("key", `{"script": "1", "timeoutMs": 30001}`), 400, "COMPUTE_BAD_REQUEST", "timeoutMs")
	s.want(s.run("key", `{"script": "1", "tools": [{"name": "f"}]}`), 400, "COMPUTE_UNSUPPORTED", "both ways")
	s.want(s.run("key", `{"script": "1", "language": "perl"}`), 400, "COMPUTE_BAD_LANGUAGE")
	s.want(s.run("key", ``), 400, "JSON object")

	s.want(s.run("key", `{"session": "a/b c", "script": "x = 5"}`), 200)
	s.want(s.run("key", `{"session": "a/b c", "script": "x"}`), 200, `"value":"5"`)
	s.want(s.ask("key", "DELETE", "/v1/sessions/a%2Fb%20c", ""), 200, `"closed":true`)
	s.want(s.run("key", `{"session": "a/b c", "script": "typeof x"}`), 200, `undefined`)
}

func TestEveryRouteButTwoWantsAToken(t *testing.T) {
	s := start(t)
	for _, rt := range routes {
		path := strings.Replace(rt.path, "{name}", "a", 1)
		if got := s.ask("key", rt.method, path, ""); got.status == 401 {
			t.Errorf("%s refuses the token: %s", path, got)
		}
		for _, token := range []string{"", "ke", "keyy"} {
			if got := s.ask(token, rt.method, path, ""); path == "/healthz" || path == "/readyz" {
				s.want(got, 200)
			} else if s.want(got, 401, "COMPUTE_UNAUTHORIZED"); got.header.Get("WWW-Authenticate") != "Bearer" {
				t.Errorf("%s does not name the scheme", path)
			}
		}
	}
	s.want(s.ask("", "GET", "/metrics", "", "Authorization", "bearer  key"), 200)
	s.want(s.ask("", "GET", "/metrics", "", "Authorization", "Basic key"), 401)
}

func TestOnlyAllowedPagesMayCall(t *testing.T) {
	s := start(t, func(c *settings) { c.Origins = []string{"https://app.example"} })
	from := func(method, path, origin string) reply {
		return s.ask("key", method, path, `{"script": "1"}`, "Origin", origin)
	}
	for _, origin := range []string{"https://other.example", "null", "http://app.example", "http://127.0.0.1:1"} {
		s.want(from("POST", "/v1/run", origin), 400, "--allow-origin")
		s.want(from("GET", "/v1/connect", origin), 400, "--allow-origin")
		s.want(from("POST", "/mcp", origin), 403, "--allow-origin")
	}
	s.want(from("POST", "/v1/run", "http://"+s.address), 200)
	for method, status := range map[string]int{"OPTIONS": 204, "POST": 200} {
		got := from(method, "/v1/run", "https://app.example")
		if s.want(got, status); got.header.Get("Access-Control-Allow-Origin") != "https://app.example" {
			t.Errorf("%s: %v", method, got.header)
		}
	}
	if isOwnAddress("http://rebound.example:8377", "rebound.example:8377") || !isOwnAddress("http://localhost:8377", "localhost:8377") {
		t.Error("a name that DNS can rebind passes for the server's own, or localhost does not")
	}
}

func TestAStreamArrivesBeforeItsScriptEnds(t *testing.T) {
	s := start(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	res, err := s.open(ctx, "key", "POST", "/v1/run", strings.NewReader(`{"id": 1, "stream": true, "script": "console.log('é'); setInterval(() => {}, 1000)"}`))
	must(t, err)
	defer res.Body.Close()
	first, err := bufio.NewReader(res.Body).ReadString('\n')
	if err != nil || first != `{"id":1,"event":"stdout","data":"é\n"}`+"\n" || res.Header.Get("Content-Type") != "application/x-ndjson" {
		t.Fatal(first, err, res.Header)
	}
	leave()
	s.awaitMetric("key", `ijfw_runs_total{reason="canceled",tenant="default"} 1`)
	s.want(s.run("key", `{"stream": true, "script": "console.error(1)"}`), 200, `"event":"stderr"`, `"reason":"exited"`)
	s.want(s.run("key", `{"stream": true, "script": ""}`), 400)
}

func TestTheWebSocketRunsBothWays(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install)
	l := s.dial("key")
	l.send(`{"id": 1, "session": "s", "stream": true, "tools": [{"name": "quote"}], "script": "console.log(x = host.quote('a'))"}`)
	l.expect(`"event":"call"`, `"call":1`, `"args":["a"]`)
	l.send(`{"reply": 1, "result": 450}`)
	l.expect(`"event":"stdout"`, `450`)
	l.expect(`"id":1`, `"reason":"exited"`)
	s.want(s.run("key", `{"session": "s", "tools": [], "script": "x"}`), 200, `"value":"450"`)

	l.send("not JSON")
	l.expect("COMPUTE_BAD_REQUEST")
	l.send("{\n\"id\": 2, \"script\": \"console.log('x'.repeat(200000))\"}\n")
	l.expect(`"id":2`, strings.Repeat("x", 200000))
	l.send(`{"id": 3, "script": "stall"}`)
	<-stall.begun
	l.send(`{"cancel": 3}`)
	l.expect(`"id":3`, `"reason":"canceled"`)
	<-stall.ended

	l.send(`{"script": "stall"}`)
	<-stall.begun
	must(t, l.conn.Close(websocket.StatusNormalClosure, ""))
	if reason := <-stall.ended; reason != "canceled" {
		t.Error("the client left, and its run ended with", reason)
	}
}

func TestPrivateSessionsEndWithTheirConnection(t *testing.T) {
	s := start(t, tenants(&service.Tenant{Name: "ann", MaxRuns: 2, MaxSessions: 2}))
	shared, private := s.dial("ann-key"), s.dial("ann-key", "sessions=private")
	shared.send(`{"session": "s", "script": "x = 5"}`)
	shared.expect(`"value":"5"`)
	private.send(`{"session": "s", "script": "typeof x"}`)
	private.expect("undefined")
	s.want(s.run("ann-key", `{"session": "third", "script": "1"}`), 429)

	must(t, errors.Join(shared.conn.CloseNow(), private.conn.CloseNow()))
	s.awaitMetric("operator", `ijfw_connections{tenant="ann"} 0`)
	s.want(s.run("ann-key", `{"session": "third", "script": "1"}`), 200)
	s.want(s.run("ann-key", `{"session": "s", "script": "x"}`), 200, `"value":"5"`)
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

func TestTheMCPClientOfTheSDK(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install)
	transport := &mcp.StreamableClientTransport{Endpoint: "http://" + s.address + "/mcp", HTTPClient: &http.Client{Transport: bearer("key")}}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	defer client.Close()
	list, err := client.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) != 2 {
		t.Fatal(list, err)
	}
	for code, want := range map[string]string{"x = 21": "21", "6 * 7": "42"} {
		res, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "run_javascript", Arguments: map[string]any{"code": code, "session": "s"}})
		if err != nil || res.IsError || !strings.HasSuffix(res.Content[0].(*mcp.TextContent).Text, want) {
			t.Fatal(res, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		<-stall.begun
		cancel()
	}()
	if _, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "run_python", Arguments: map[string]any{"code": "stall"}}); err == nil || <-stall.ended != "canceled" {
		t.Error("the call was not cancelled", err)
	}
}

func (s *site) rpc(token, client, body string) reply {
	return s.ask(token, "POST", "/mcp", body, "Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Mcp-Session-Id", client)
}

func toolCall(code, session string) string {
	return fmt.Sprintf(`{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"name": "run_javascript", "arguments": {"code": %q, "session": %q}}}`, code, session)
}

func TestMCPClientsAreKeptApart(t *testing.T) {
	stall := newStall()
	s := start(t, stall.install)
	initialize := func() string {
		got := s.rpc("key", "", `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}}`)
		s.want(got, 200, "ijfw-wasm")
		return got.header.Get("Mcp-Session-Id")
	}
	one, other := initialize(), initialize()
	s.want(s.rpc("key", one, toolCall("x = 5", "main")), 200)
	s.want(s.rpc("key", one, toolCall("typeof x", "main")), 200, "number")
	s.want(s.rpc("key", other, toolCall("typeof x", "main")), 200, "undefined")

	called := make(chan reply)
	go func() { called <- s.rpc("key", one, toolCall("stall", "")) }()
	<-stall.begun
	const cancel = `{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}`
	if s.want(s.rpc("key", other, cancel), 202); len(stall.ended) > 0 {
		t.Error("one client cancelled the call of another")
	}
	s.want(s.rpc("key", one, cancel), 202)
	s.want(<-called, 200, "canceled")

	pings := func(n int) string {
		var all []string
		for i := range n {
			all = append(all, fmt.Sprintf(`{"jsonrpc": "2.0", "id": %d, "method": "ping"}`, i))
		}
		return "[" + strings.Join(all, ",") + "]"
	}
	s.want(s.rpc("key", one, pings(16)), 200, `"id":15`)
	s.want(s.rpc("key", one, pings(17)), 400, "up to 16")
}

func TestTheOpenAPIDocumentDescribesTheHandlers(t *testing.T) {
	stall, ready := newStall(), make(chan error, 1)
	s := start(t, stall.install, func(c *settings) {
		c.Callers[0].MaxRuns, c.MaxQueue, c.base.Policy.ProjectRoot, c.base.Policy.Overlay = 1, 0, t.TempDir(), true
		c.Ready = func(context.Context) error { return <-ready }
	})
	type response struct {
		Ref     string `json:"$ref"`
		Content map[string]struct{ Schema json.RawMessage }
	}
	var doc struct {
		Paths map[string]map[string]struct {
			Security  *[]any
			Responses map[string]response
		}
		Components struct {
			Responses map[string]response
			Schemas   map[string]*jsonschema.Schema
		}
	}
	text := strings.ReplaceAll(s.ask("key", "GET", "/openapi.json", "").text, "#/components/schemas/", "#/$defs/")
	must(t, json.Unmarshal([]byte(text), &doc))

	for _, rt := range routes {
		operation, found := doc.Paths[rt.path][strings.ToLower(rt.method)]
		if !found || len(doc.Paths[rt.path]) != 1 || (operation.Security != nil) != (rt.access == anyone) || len(doc.Paths) != len(routes) {
			t.Errorf("the document and the server differ on %s %s", rt.method, rt.path)
		}
	}
	for name, form := range map[string]reflect.Type{"Request": reflect.TypeFor[wire.Request](), "Answer": reflect.TypeFor[wire.Call](), "Refusal": reflect.TypeFor[wire.Error]()} {
		fields := map[string][]string{"Answer": {"id", "line"}}[name]
		for _, field := range reflect.VisibleFields(form) {
			if tag, _, _ := strings.Cut(field.Tag.Get("json"), ","); tag != "" {
				fields = append(fields, tag)
			}
		}
		if slices.Sort(fields); !slices.Equal(fields, slices.Sorted(maps.Keys(doc.Components.Schemas[name].Properties))) {
			t.Errorf("the schema %s should have the fields %s", name, fields)
		}
	}

	conforms := func(method, path string, status int, got reply) {
		t.Helper()
		s.want(got, status)
		described := doc.Paths[path][method].Responses[strconv.Itoa(status)]
		if name, ok := strings.CutPrefix(described.Ref, "#/components/responses/"); ok {
			described = doc.Components.Responses[name]
		}
		kind, _, _ := strings.Cut(got.header.Get("Content-Type"), ";")
		content, found := described.Content[kind]
		if !found {
			t.Fatalf("%s: the document has no %s for %d", path, kind, status)
		} else if content.Schema == nil {
			return
		}
		var schema jsonschema.Schema
		must(t, json.Unmarshal(content.Schema, &schema))
		schema.Defs = doc.Components.Schemas
		resolved, err := schema.Resolve(nil)
		must(t, err)
		for values := json.NewDecoder(strings.NewReader(got.text)); ; {
			var value any
			if err := values.Decode(&value); errors.Is(err, io.EOF) {
				return
			} else if err = errors.Join(err, resolved.Validate(value)); err != nil {
				t.Fatalf("%s: %v in %s", path, err, got)
			}
		}
	}
	settled := func(got reply) reply { // a place is free a moment after its answer has arrived
		s.awaitMetric("key", `ijfw_connections{tenant="default"} 0`)
		return got
	}
	for _, body := range []string{
		`{"script": "throw new Error()"}`, `{"script": "console.log(1)", "stream": true}`, `{"script": "1", "session": "s"}`, `{"closeSession": "s"}`,
		`{"script": "for (;;);", "fuel": 1000}`, `{"script": "require('fs').writeFileSync('/project/a', 'b')"}`,
		`{"script": "require('fs').writeFileSync('a', Buffer.from([255])); 1", "returnFiles": true, "returnValue": true}`,
	} {
		conforms("post", "/v1/run", 200, settled(s.run("key", body)))
	}
	conforms("post", "/v1/run", 400, settled(s.run("key", `{}`)))
	conforms("post", "/v1/run", 401, s.run("", `{}`))
	conforms("delete", "/v1/sessions/{name}", 200, settled(s.ask("key", "DELETE", "/v1/sessions/s", "")))
	conforms("get", "/v1/connect", 400, s.ask("key", "GET", "/v1/connect", ""))
	conforms("post", "/mcp", 200, settled(s.rpc("key", "", toolCall("1", ""))))
	conforms("get", "/metrics", 200, s.ask("key", "GET", "/metrics", ""))
	conforms("get", "/healthz", 200, s.ask("", "GET", "/healthz", ""))
	for status, state := range map[int]error{200: nil, 503: io.EOF} {
		ready <- state
		conforms("get", "/readyz", status, s.ask("", "GET", "/readyz", ""))
	}
	stalled := s.later("key", `{"script": "stall"}`)
	<-stall.begun
	conforms("post", "/v1/run", 429, s.run("key", `{"script": "1"}`))
	close(stall.resume)
	s.want(<-stalled, 200)
}
