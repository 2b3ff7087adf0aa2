package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

func mcpTestCommand(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute) // only against a hang
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(cmd.Environ(), "IJFW_WASM_CACHE="+testcache.Dir(), "IJFW_COMPUTE_LOG_ROOT="+t.TempDir())
	return cmd
}

// mcpClientFolder skips the test unless the official TypeScript SDK is installed there.
func mcpClientFolder(t *testing.T) string {
	const dir = "../../examples/mcp-client"
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("needs node")
	}
	if _, err := os.Stat(dir + "/node_modules/@modelcontextprotocol/sdk"); err != nil {
		t.Skip("needs @modelcontextprotocol/sdk: run npm ci --prefix examples/mcp-client")
	}
	return dir
}

func TestCodeModeWithTypeScriptServers(t *testing.T) {
	t.Parallel()
	out, err := mcpTestCommand(t, "node", filepath.Join(mcpClientFolder(t), "upstream.test.js")).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "pass 1\n") {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestMCPWithTheTypeScriptClient(t *testing.T) {
	t.Parallel()
	dir := mcpClientFolder(t)
	for script, wants := range map[string][]string{
		"client.js":      {"tools: run_javascript, run_python\n", " entries\n", "[rolled back", "[value]\n285\n", "(image/svg+xml scratch:///bars.svg)"},
		"server.test.js": {"pass 6\n", "fail 0\n"},
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			out, err := mcpTestCommand(t, "node", filepath.Join(dir, script)).CombinedOutput()
			for _, want := range wants {
				if err != nil || !strings.Contains(string(out), want) {
					t.Fatalf("error %v; want %q in:\n%s", err, want, out)
				}
			}
		})
	}
}

func TestMCPEndsWithItsClient(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"stdin", "signal"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			if how == "signal" && runtime.GOOS == "windows" {
				t.Skip("needs SIGTERM")
			}
			project, temp := t.TempDir(), t.TempDir()
			cmd := mcpTestCommand(t, "ijfw-wasm", "mcp", "--project", project, "--allow-path", project, "--timeout", "5m", "--max-text", "1M")
			cmd.Env = append(cmd.Env, "TMPDIR="+temp, "TMP="+temp)
			stdin, _ := cmd.StdinPipe()
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			lines := bufio.NewReader(stdout)
			send := func(id int, method, params string) {
				fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
			}
			call := func(id int, session, code string) {
				send(id, "tools/call", fmt.Sprintf(`{"name":"run_javascript","arguments":{"session":%q,"code":%q}}`, session, code))
			}
			expect := func(want string) {
				t.Helper()
				if line, _ := lines.ReadBytes('\n'); !json.Valid(line) || !strings.Contains(string(line), want) {
					t.Fatalf("got %q, want a message with %s", line, want)
				}
			}
			send(1, "initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
			expect(`"serverInfo"`)
			_, _ = io.WriteString(stdin, "not JSON\n\n{}\n")
			expect(`"code":-32700`)
			expect(`"code":-32600`)
			call(2, "", "console.log('printed')")
			expect(`"stdout":"printed\n"`)

			// Two scripts have folders and run on, and a reply fills the pipe that nobody reads.
			const spin = "const fs = require('fs'); fs.writeFileSync('file', ''); fs.writeFileSync('/project/%d', ''); setInterval(() => {}, 1000)"
			call(3, "", "console.log('x'.repeat(1e6))")
			if _, err := lines.Peek(1); err != nil {
				t.Fatal(err)
			}
			call(4, "", fmt.Sprintf(spin, 4))
			call(5, "kept", fmt.Sprintf(spin, 5))
			for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
				if started, _ := os.ReadDir(project); len(started) == 2 {
					break
				} else if time.Now().After(deadline) {
					t.Fatal("the scripts did not start")
				}
			}
			if left, _ := os.ReadDir(temp); len(left) == 0 {
				t.Fatal("the scripts have no folders")
			}

			want := 0
			if how == "signal" {
				want = statusInterrupted
				_ = cmd.Process.Signal(syscall.SIGTERM)
			} else {
				stdin.Close()
			}
			_ = cmd.Wait()
			if got := cmd.ProcessState.ExitCode(); got != want {
				t.Errorf("exit status %d, want %d", got, want)
			}
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}
