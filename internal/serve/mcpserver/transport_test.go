package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// rawClient sends lines as they are.
type rawClient struct {
	t     testing.TB
	in    io.Writer
	lines chan string
}

func connectRaw(t testing.TB, cfg Config, version string) rawClient {
	cfg.NewRunner = newRunner
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan struct{})
	go func() {
		defer close(served)
		out.CloseWithError(Serve(ctx, cfg, in, out))
		in.Close()
	}()
	c := rawClient{t, toServer, make(chan string, 4*maxPending)}
	go func() {
		defer close(c.lines)
		for reader := bufio.NewReader(fromServer); ; {
			line, err := reader.ReadString('\n')
			if err != nil {
				return
			}
			c.lines <- line
		}
	}()
	t.Cleanup(func() { stop(); <-served })
	c.ask(`{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"` + version + `","capabilities":{},"clientInfo":{"name":"test"}}}`)
	return c
}

func (c rawClient) send(line string) { _, _ = io.WriteString(c.in, line+"\n") }

func (c rawClient) next() string {
	c.t.Helper()
	select {
	case line := <-c.lines:
		if !json.Valid([]byte(line)) {
			c.t.Fatalf("the server ended, or sent %q", line)
		}
		return line
	case <-time.After(time.Minute): // only against a hang
		c.t.Fatal("no reply")
		return ""
	}
}

func (c rawClient) ask(line string) string {
	c.t.Helper()
	c.send(line)
	return c.next()
}

func ping(id any) string { return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"ping"}`, id) }

func callLine(id any, arguments, meta string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":"tools/call","params":{"name":"run_javascript","arguments":%s,"_meta":{%s}}}`, id, arguments, meta)
}

func TestNoLineEndsTheServerOrItsSessions(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"2025-03-26", "2025-06-18"} {
		c := connectRaw(t, Config{}, version)
		c.ask(callLine(0, `{"session":"s","code":"globalThis.n = 41"}`, ""))
		const note = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
		for line, wants := range map[string][]string{
			"[" + ping(1) + "]":                           {`[{"jsonrpc":"2.0","id":1,"result":{}}]`},
			"[" + ping(1) + "," + note + "," + note + "]": {`[{"jsonrpc":"2.0","id":1,"result":{}}]`},
			"[" + ping(1) + "," + ping(1) + ",7]":         {`"id":1,"result"`, "another request with that id", "not a JSON-RPC"},
			"[]":                                          {`"id":null`, "-32600"},
			"[" + strings.Repeat("1,", maxPending) + "1]": {"from 1 to 1024"},
			ping(1) + ping(2):                             {"-32700"},
			ping("{}"):                                    {"-32600"},
			"\ufeff" + ping(1) + "\r":                     {`"id":1,"result"`},
			`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"absent"}}`: {`"id":1,"error"`},
			`{"jsonrpc":"2.0","id":1,"method":"tools/call"}`:                            {`"id":1,"error"`},
		} {
			contains(t, c.ask(line), wants...)
		}
		contains(t, c.ask("["+callLine(1, `{"session":"s","code":"++n"}`, "")+","+callLine(2, `{"session":"s","code":"++n"}`, "")+"]"), `"value":"42"`, `"value":"43"`)
	}
}

func TestAnIDComesBackAsItWasSent(t *testing.T) {
	t.Parallel()
	c := connectRaw(t, Config{Policy: policy.Policy{Timeout: 5 * time.Minute}, progressEvery: time.Millisecond}, "2025-06-18")
	for _, id := range []string{"0", "-7", "9007199254740993", "-123456789012345678901234567890", "1.5", "1e3", `"9007199254740993"`, `""`} {
		equal(t, c.ask(ping(id)), `{"jsonrpc":"2.0","id":`+id+`,"result":{}}`+"\n")
	}
	const id = "9007199254740993"
	contains(t, c.ask(callLine(id, `{"code":"setInterval(() => {}, 1000)"}`, `"progressToken":`+id)), "notifications/progress", `"progressToken":`+id)
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`)
	line := c.next()
	for strings.Contains(line, "notifications/progress") {
		line = c.next()
	}
	contains(t, line, `"id":`+id, "canceled")
}

func TestProgressIsSentOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	c := connectRaw(t, Config{progressEvery: time.Millisecond}, "2025-06-18")
	const slow = `{"code":"setTimeout(() => {}, 100)"}`
	contains(t, c.ask(callLine(1, slow, "")), `"id":1,"result"`)
	c.send(callLine(2, slow, `"progressToken":"p"`))
	last := 0.0
	for line := c.next(); !strings.Contains(line, `"id":2,`); line = c.next() {
		var got struct {
			Params mcp.ProgressNotificationParams
		}
		if err := json.Unmarshal([]byte(line), &got); err != nil || got.Params.ProgressToken != "p" || got.Params.Progress <= last {
			t.Fatalf("after %v came %s", last, line)
		}
		last = got.Params.Progress
	}
	equal(t, last > 0, true)
	contains(t, c.ask(ping(3)), `"id":3`) // and none after the reply
}

func TestPlainRepliesHaveNoStructuredContent(t *testing.T) {
	t.Parallel()
	for _, plain := range []bool{false, true} {
		c := connectRaw(t, Config{PlainReplies: plain}, "2025-06-18")
		equal(t, strings.Contains(c.ask(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), "outputSchema"), !plain)
		for code, want := range map[string]string{`fs.writeFileSync('a.svg', '<svg/>')`: "image/svg+xml", "": "is empty"} {
			reply := c.ask(callLine(2, `{"code":"`+code+`"}`, ""))
			contains(t, reply, want)
			equal(t, strings.Contains(reply, "structuredContent"), !plain)
		}
	}
}

// FuzzTransport checks that the server still answers after any line.
func FuzzTransport(f *testing.F) {
	for _, seed := range []string{
		"[" + ping(1) + "," + ping("1e400") + "]", callLine(1.5, `{"code":null,"timeoutMs":1e999}`, `"progressToken":[]`),
		`{"jsonrpc":"2.0","id":1,"result":{}}`, `{"jsonrpc":"2.0","id":1,"method":"initialize","params":null}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":{}}}`, `{"jsonrpc":"2.0","method":"tools/call","params":{}}`,
		`{"jsonrpc":"2.0","id":null,"method":"tools/list","params":{"cursor":"x"}}`,
	} {
		f.Add(seed)
	}
	c := connectRaw(f, Config{Engine: ijfw.EngineGoja, Policy: policy.Policy{Timeout: time.Second}}, "2025-06-18")
	asked := 0
	f.Fuzz(func(t *testing.T, line string) {
		c.t = t
		c.send(line)
		asked++
		id := fmt.Sprintf(`"after line %d"`, asked)
		for reply := c.ask(ping(id)); !strings.Contains(reply, id); {
			reply = c.next()
		}
	})
}
