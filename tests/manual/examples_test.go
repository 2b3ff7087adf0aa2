package manual

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/science"
	"github.com/ijfw/ijfw-wasm/tests/testbinary"
	"github.com/ijfw/ijfw-wasm/tests/testweb"
)

var (
	needs   = regexp.MustCompile(`<!-- needs: (.*?) -->`)
	savedAs = regexp.MustCompile("\\sas\\s`([^`]+)`:$")
)

// kind says what the test does with a block, or is empty if it does nothing.
func (b block) kind() string {
	switch {
	case savedAs.MatchString(b.lead):
		return "file"
	case b.language == "console":
		return "console"
	case b.language == "go" && strings.Contains(b.text, outputComment):
		return "go"
	case b.language == "json" && strings.Contains(b.text, `"mcpServers"`):
		return "server"
	case b.language == "json" && strings.Contains(b.text, `"name"`) && strings.Contains(b.text, `"arguments"`):
		return "call"
	}
	return ""
}

func (p page) has(kind string) bool {
	return slices.ContainsFunc(p.blocks, func(b block) bool { return b.kind() == kind })
}

func TestExamples(t *testing.T) {
	var pages []page
	for _, name := range files(t, ".md") {
		if name == "README.md" || name == "docs/install.md" || name == "docs/tutorial.md" || path.Dir(name) == "docs/tasks" {
			pages = append(pages, readPage(t, name))
		}
	}
	binary, err := testbinary.Build(t.TempDir())
	must(t, err)
	t.Setenv("PATH", filepath.Dir(binary)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	programs := goExamples(t.TempDir(), pages)

	for _, p := range pages {
		t.Run(strings.TrimSuffix(path.Base(p.path), ".md"), func(t *testing.T) {
			runs := func(b block) bool { return b.kind() != "" && b.kind() != "file" }
			if i := slices.IndexFunc(p.blocks, runs); i < 0 || path.Dir(p.path) == "docs/tasks" && !p.blocks[i].opening {
				t.Fatalf("%s does not open with an example that runs: see CONTRIBUTING.md", p.path)
			}
			r := reader{page: p, dir: t.TempDir(), env: testbinary.Env(t.TempDir())}
			for _, match := range needs.FindAllStringSubmatch(p.prose, -1) {
				for _, need := range strings.Fields(match[1]) {
					if need == "site" {
						site := httptest.NewServer(testweb.Handler())
						t.Cleanup(site.Close)
						r.env = append(r.env, "API="+site.Listener.Addr().String())
						continue
					}
					if need == "serve" {
						r.env = append(r.env, "IJFW_TOKEN=key")
						r.env = append(r.env, "URL="+r.serve(t))
						continue
					}
					if need == "science" {
						if !science.Pack("").Installed() {
							t.Skip("the science pack is not installed")
						}
						r.env = append(r.env, "IJFW_WASM_PACKAGES="+hostfs.PackagesDir())
						continue
					}
					r.need(t, need)
				}
			}
			if p.has("console") || p.has("file") {
				t.Run("console", r.typeCommands)
			}
			if p.has("go") {
				t.Run("go", func(t *testing.T) { r.runGo(t, programs) })
			}
			if p.has("server") || p.has("call") {
				t.Run("mcp", r.callTools)
			}
		})
	}
}

// A reader follows one page, in a folder of its own.
type reader struct {
	page
	dir string
	env []string
}

func (r reader) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = r.dir, r.env
	return cmd
}

// serve starts the server that the page's reader would, on a free port, and returns its URL.
func (r reader) serve(t *testing.T) string {
	cmd := r.command(t, "ijfw-wasm", "serve", "--listen", "127.0.0.1:0")
	stderr, err := cmd.StderrPipe()
	must(t, errors.Join(err, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's end kills it
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if _, url, found := strings.Cut(lines.Text(), "listening on "); found {
			return url
		}
	}
	t.Fatal("the server did not start")
	return ""
}

func (r reader) need(t *testing.T, name string) {
	if name != "wrapper" {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("%s is not installed", name)
		}
		return
	}
	out, _ := r.command(t, "ijfw-wasm", "run", "--json", "--engine", "native", "--lang", "python", "-c", "pass").Output()
	var refusal struct{ Code ijfw.Code }
	must(t, json.Unmarshal(out, &refusal))
	if refusal.Code == ijfw.ErrSandboxUnavailable || refusal.Code == ijfw.ErrPythonNotOnPath {
		t.Skipf("the native engine lacks a wrapper or Python: %s", out)
	}
}

// typeCommands gives all of the page's commands to one shell, so that cd and export last.
func (r reader) typeCommands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands need a Unix shell")
	}
	r.need(t, "sh")
	type step struct {
		line          int
		command, want string
	}
	var steps []step
	for _, b := range r.blocks {
		switch b.kind() {
		case "file":
			name := savedAs.FindStringSubmatch(b.lead)[1]
			steps = append(steps, step{line: b.line, command: fmt.Sprintf("cat > '%s' <<'END_OF_BLOCK'\n%sEND_OF_BLOCK\n", name, b.text)})
		case "console":
			if !strings.HasPrefix(b.text, "$ ") {
				t.Fatalf("%s:%d: a console block must start with a command", r.path, b.line)
			}
			for i, line := range strings.SplitAfter(b.text, "\n") {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					steps = append(steps, step{line: b.line + 1 + i, command: command})
				} else if last := &steps[len(steps)-1]; last.want == "" && (strings.HasPrefix(line, "> ") || line == ">\n") {
					last.command += strings.TrimPrefix(line[1:], " ")
				} else {
					last.want += line
				}
			}
		}
	}

	// The separator is printed after each command, and leaves $? as the command set it.
	const separator = "\x1e"
	script := "separate() { set -- $?; printf '" + separator + "'; return $1; }\n"
	for _, s := range steps {
		script += s.command + "separate\n"
	}
	for _, folder := range []string{"examples/", "sdk/"} {
		if !strings.Contains(script, folder) {
			continue
		}
		for _, name := range files(t, "") {
			if strings.HasPrefix(name, folder) {
				must(t, os.MkdirAll(filepath.Join(r.dir, path.Dir(name)), 0o755))
				must(t, os.WriteFile(filepath.Join(r.dir, name), []byte(read(t, name)), 0o644))
			}
		}
	}
	out, err := r.command(t, "sh", "-c", script+"true").CombinedOutput()
	outputs := strings.Split(string(out), separator)
	if err != nil || len(outputs) != len(steps)+1 {
		t.Fatalf("%s: the shell did not get through the page: %v\n%s", r.path, err, out)
	}
	for i, s := range steps {
		r.compare(t, s.line, outputs[i], s.want)
	}
}

// callTools starts each MCP server that the page configures, and makes the calls that follow it.
func (r reader) callTools(t *testing.T) {
	var session *mcp.ClientSession
	for i, b := range r.blocks {
		switch b.kind() {
		case "server":
			var config struct {
				MCPServers map[string]struct {
					Command string
					Args    []string
				}
			}
			must(t, json.Unmarshal([]byte(strings.ReplaceAll(b.text, "/home/me/src/shop", filepath.ToSlash(r.dir))), &config))
			server, ok := config.MCPServers["ijfw-wasm"]
			if !ok {
				t.Fatalf("%s:%d: no server is named ijfw-wasm", r.path, b.line)
			}
			client := mcp.NewClient(&mcp.Implementation{Name: "reader"}, nil)
			started, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: r.command(t, server.Command, server.Args...)}, nil)
			must(t, err)
			defer started.Close()
			session = started
		case "call":
			if session == nil {
				t.Fatalf("%s:%d: no block above configures a server", r.path, b.line)
			}
			var call mcp.CallToolParams
			must(t, json.Unmarshal([]byte(b.text), &call))
			reply, err := session.CallTool(t.Context(), &call)
			must(t, err)
			text := reply.Content[0].(*mcp.TextContent).Text
			if i+1 < len(r.blocks) && r.blocks[i+1].language == "text" {
				r.compare(t, b.line, text, r.blocks[i+1].text)
			} else if reply.IsError {
				t.Errorf("%s:%d: the call failed: %s", r.path, b.line, text)
			}
		}
	}
}

func (r reader) compare(t *testing.T, line int, got, want string) {
	t.Helper()
	if !matches(got, want) {
		t.Errorf("%s:%d printed:\n%s\nbut the page shows:\n%s", r.path, line, cmp.Or(got, "nothing"), cmp.Or(want, "nothing"))
	}
}

// matches reports whether got is what want shows, where "..." stands for any
// part of a line or, alone on a line, for any number of lines.
func matches(got, want string) bool {
	pattern := ""
	for line := range strings.Lines(want) {
		if line = strings.TrimSuffix(line, "\n"); line == "..." {
			pattern += `(.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + `\n`
		}
	}
	if got != "" && !strings.HasSuffix(got, "\n") {
		got += "\n"
	}
	return regexp.MustCompile("^" + pattern + "$").MatchString(got)
}

func TestOnlyDotsAreWild(t *testing.T) {
	for _, c := range []struct {
		got, want string
		match     bool
	}{
		{"42", "42\n", true},
		{"421\n", "42\n", false},
		{"4x2\n", "4.2\n", false},
		{"oops\n", "", false},
		{"42\noops\n", "42\n", false},
		{"a b c\n", "a...c\n", true},
		{"a\nb\nc\n", "a...c\n", false},
		{"a\nb\nb\nc\n", "a\n...\nc\n", true},
		{"a\nc\n", "a\n...\nc\n", true},
	} {
		if matches(c.got, c.want) != c.match {
			t.Errorf("matches(%q, %q) is not %v", c.got, c.want, c.match)
		}
	}
}
