package mcpserver

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

func TestMain(m *testing.M) {
	logs, err := os.MkdirTemp("", "logs-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(logs)
	os.Setenv("IJFW_COMPUTE_LOG_ROOT", logs)
	m.Run()
}

func newRunner(options ...ijfw.Option) (*ijfw.Runner, error) {
	return ijfw.New(append(options, ijfw.WithCacheDir(testcache.Dir()), ijfw.WithLog())...)
}

// client is the SDK's, connected to a server of its own.
type client struct {
	*mcp.ClientSession
	t *testing.T
}

type args = map[string]any

func connect(t *testing.T, cfg Config) client {
	t.Helper()
	if cfg.NewRunner == nil {
		cfg.NewRunner = newRunner
	}
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() {
		served <- Serve(ctx, cfg, in, out)
		in.Close()
		out.Close()
	}()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return client{session, t}
}

// answer is a tool's result, taken apart.
type answer struct {
	reply
	text     string
	attached []mcp.Content
}

func (c client) call(tool string, arguments any) (a answer) {
	c.t.Helper()
	res, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		c.t.Errorf("%s %v: %v", tool, arguments, err)
		return a
	}
	a.text, a.attached = res.Content[0].(*mcp.TextContent).Text, res.Content[1:]
	structured, _ := json.Marshal(res.StructuredContent)
	if tool == "ijfw_run" {
		structured = []byte(a.text)
	}
	if err := json.Unmarshal(structured, &a.reply); err != nil || res.IsError == a.OK {
		c.t.Errorf("isError is %t for %s (%v)", res.IsError, structured, err)
	}
	return a
}

func (c client) js(session, code string) answer {
	c.t.Helper()
	return c.call("run_javascript", args{"session": session, "code": code})
}

func (c client) tools() map[string]*mcp.Tool {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	tools := map[string]*mcp.Tool{}
	for _, tool := range list.Tools {
		tools[tool.Name] = tool
	}
	return tools
}

// contains checks for each want, or for its absence if it starts with "!".
func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if part, absent := strings.CutPrefix(want, "!"); strings.Contains(text, part) == absent {
			t.Errorf("want %q in:\n%.3000s", want, text)
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

// folder makes the named files, each holding its name.
func folder(t *testing.T, names ...string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	for _, name := range names {
		if err == nil {
			err = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
		}
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func awaitFile(t *testing.T, path string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil {
			return
		}
	}
	t.Fatalf("%s was never made", path)
}
