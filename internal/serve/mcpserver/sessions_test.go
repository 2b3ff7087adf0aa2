package mcpserver

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestSessionsKeepStateByNameAndLanguage(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{MaxText: 1000})
	python := func(code string) answer { return c.call("run_python", args{"session": "a", "code": code}) }
	equal(t, python("n = 41").text, "[new session \"a\"]\n[no output]")
	equal(t, python("print('hi'); n + 1").text, "hi\n[value]\n42")
	a := c.js("a", "typeof n")
	equal(t, a.Value, "'undefined'")
	equal(t, a.NewSession, true)
	contains(t, c.call("run_python", args{"session": "b", "code": "n"}).Stderr, "NameError")

	a = c.call("run_python", args{"session": "a", "code": "n = 0\nwhile True: pass", "timeoutMs": 20})
	equal(t, a.RolledBack, true)
	contains(t, a.text, "rolled back")
	equal(t, python("n").Value, "41")
	contains(t, python("'<' + 'x' * 5000 + '>'").text, "'<xx", "bytes omitted", "xx>'", "!warning")
	contains(t, c.js("a", "({ [Symbol.for('nodejs.util.inspect.custom')]: () => 'x'.repeat(2 ** 21) })").text, "the value was cut at 1MiB")
}

func TestCallsSentTogetherRunInOrder(t *testing.T) {
	t.Parallel()
	lines := `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test"}}}` + "\n"
	const calls = 20
	for i := range calls {
		padding := strings.Repeat(" ", i%2*100_000) // which takes longer to decode
		lines += fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"run_javascript","arguments":`+
			`{"session":"s","code":"globalThis.n = (globalThis.n ?? -1) + 1; console.log(n)%s"}}}`+"\n", i, padding)
	}
	idle, stop := io.Pipe()
	defer stop.Close()
	replies, out := io.Pipe()
	defer replies.Close()
	go func() {
		out.CloseWithError(Serve(t.Context(), Config{NewRunner: newRunner}, io.MultiReader(strings.NewReader(lines), idle), out))
	}()
	decoder := json.NewDecoder(replies)
	for range calls + 1 {
		var got struct {
			ID     any
			Result struct{ StructuredContent reply }
		}
		if err := decoder.Decode(&got); err != nil {
			t.Fatal(err)
		}
		if got.ID != "hello" {
			equal(t, got.Result.StructuredContent.Stdout, fmt.Sprintln(got.ID))
		}
	}
	stop.Close()
	_, _ = io.Copy(io.Discard, replies) // until the server has ended
}

func TestNoSessionIsLostInSilence(t *testing.T) {
	t.Parallel()
	t.Run("cap", func(t *testing.T) {
		t.Parallel()
		dir := folder(t)
		c := connect(t, Config{MaxSessions: 2, Policy: policy.Policy{ProjectRoot: dir, AllowedPaths: []string{dir}}})
		for _, name := range []string{"a", "b", "a"} {
			contains(t, c.js(name, "globalThis.n = 1").text, "!warning")
		}
		contains(t, c.js("c", "0").text, `[warning: the JavaScript session "b", unused for longest, was closed`)
		equal(t, c.js("a", "n").Value, "1")
		a := c.js("b", "console.log('ran')")
		equal(t, a.Code, ijfw.ErrSessionClosed)
		contains(t, a.text, "was closed to make room", "was not run", "!ran\n")
		contains(t, c.js("b", "typeof n").text, `[new session "b"]`, "undefined", `session "c"`)

		// A session that is running code is never closed.
		var calls sync.WaitGroup
		for _, name := range []string{"a", "b"} {
			calls.Go(func() {
				equal(t, c.js(name, `require('fs').writeFileSync('/project/`+name+`', '');
					const poll = setInterval(() => require('fs').existsSync('/project/go') && clearInterval(poll), 2)`).OK, true)
			})
			awaitFile(t, filepath.Join(dir, name))
		}
		equal(t, c.js("d", "0").Code, ijfw.ErrTooManySessions)
		equal(t, c.js("", "0").OK, true)
		equal(t, os.WriteFile(filepath.Join(dir, "go"), nil, 0o600), nil)
		calls.Wait()
		equal(t, c.js("d", "0").OK, true)
	})
	t.Run("expiry", func(t *testing.T) {
		t.Parallel()
		c := connect(t, Config{SessionIdle: 100 * time.Millisecond})
		c.js("a", "globalThis.n = 1")
		time.Sleep(150 * time.Millisecond)
		a := c.js("a", "n")
		equal(t, a.Code, ijfw.ErrSessionClosed)
		contains(t, a.text, `session "a" expired after 0.1 s`)
		contains(t, c.js("a", "typeof n").text, `[new session "a"]`, "undefined")
	})
}
