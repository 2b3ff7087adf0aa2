package compat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var (
	commandList = regexp.MustCompile(`(?s)\nAvailable Commands:\n(.*?)\n\n`)
	flagLine    = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(?: (\S+))?  +(.*)$`)
	flagDefault = regexp.MustCompile(`\(default:? "?(.*?)"?\)|(\w+) \(default\)`)
)

// probeFlags reads the help of every command. A flag's type is the word that
// stands for its value there, such as SIZE, and whether it can be repeated.
func probeFlags(s *subject) {
	for queue := []string{"ijfw-wasm"}; len(queue) > 0; queue = queue[1:] {
		command := queue[0]
		help, _ := s.run("", append(strings.Fields(command)[1:], "--help")...)
		s.fact("%s is a command", command)
		if list := commandList.FindSubmatch(help); list != nil {
			for line := range strings.Lines(string(list[1])) {
				queue = append(queue, command+" "+strings.Fields(line)[0])
			}
		}
		for _, match := range flagLine.FindAllStringSubmatch(string(help), -1) {
			shorthand, flag, value, usage := match[1], command+" "+match[2], match[3], match[4]
			s.fact("%s takes %s", flag, cmp.Or(value, "nothing"))
			if shorthand != "" {
				s.fact("%s is also %s", flag, shorthand)
			}
			if strings.Contains(usage, "repeatable") {
				s.fact("%s can be repeated", flag)
			}
			if stated := flagDefault.FindStringSubmatch(usage); stated != nil {
				s.fact("%s defaults to %s", flag, stated[1]+stated[2])
			} else if value == "" {
				s.fact("%s defaults to false", flag)
			}
		}
	}
}

func probeRun(s *subject) {
	for name, args := range map[string][]string{
		"exited":      {"--lang", "js", "-c", "1"},
		"unlogged":    {"--no-log", "--lang", "js", "-c", "1"},
		"warned":      {"--timeout", "1000s", "--lang", "js", "-c", "process.exit(3)"},
		"stopped":     {"--fuel", "100000", "--lang", "js", "-c", "for (;;);"},
		"goja":        {"--vm-only", "--lang", "js", "-c", "1"},
		"badLanguage": {"--lang", "cobol", "-c", "1"},
		"badFlag":     {"--timeout", "soon", "--lang", "js", "-c", "1"},
		"unsupported": {"--vm-only", "--fuel", "1", "--lang", "js", "-c", "1"},
	} {
		out, status := s.run("", append([]string{"run", "--json"}, args...)...)
		s.shape(name, s.decode(out))
		s.fact("%s has exit status %d", name, status)
	}
}

// doctor reports on a machine that has no programs but those named.
func (s *subject) doctor(args ...string) map[string]any {
	s.env = append(s.env, "PATH="+s.dir)
	out, _ := s.run("", append([]string{"doctor", "--json"}, args...)...)
	return s.decode(out)
}

func probeDoctor(s *subject) { s.shape("report", s.doctor()) }

// probeDoctorNative finds the fields that only an installed interpreter has.
func probeDoctorNative(s *subject) {
	node, err := exec.Command("node", "-p", "process.execPath").Output()
	if err != nil || runtime.GOOS != "linux" {
		s.Skip("needs node, on Linux")
	}
	s.shape("report.interpreters", s.doctor("--node", strings.TrimSpace(string(node)))["interpreters"])
}

// probeBench has the command read and write a result with every field in it.
// One that it measured would lack some, depending on the machine.
func probeBench(s *subject) {
	saved, err := filepath.Abs("testdata/bench.json")
	must(s, err)
	out, _ := s.run("", "bench", "show", saved, "--format", "json")
	s.shape("result", s.decode(out))
}

// requestFields has a good value for each field of a request, and for id one of
// each type. The binary does not list its fields, so a release adds its own here.
var requestFields = []string{
	`"id": 1`, `"id": "a"`, `"id": [1]`, `"id": {"a": 1}`, `"id": true`,
	`"script": "2"`, `"language": "js"`, `"args": ["a"]`, `"stdin": "a"`, `"cwd": "project"`, `"sessionId": "a"`,
	`"timeoutMs": 20000`, `"fuel": 100000000`, `"memoryBytes": 100000000`, `"diskBytes": 100000000`,
	`"projectRoot": "."`, `"readPaths": ["."]`, `"pythonPaths": ["."]`, `"allowedPaths": ["."]`, `"hide": ["a"]`,
	`"env": {"A": "b"}`, `"engine": "wasm"`, `"vmOnly": false`, `"allowNet": false`, `"allowDegraded": false`,
	`"deterministic": true`, `"sandbox": "bwrap"`, `"fuel": null`,
	`"noSuchField": 1`,
}

func probeBatch(s *subject) {
	batch := func(lines string) []map[string]any {
		out, _ := s.run(lines, "batch", "--trust-requests", "--jobs", "1", "--lang", "js")
		var answers []map[string]any
		for line := range strings.Lines(string(out)) {
			answers = append(answers, s.decode([]byte(line)))
		}
		if len(answers) != strings.Count(lines, "\n") {
			s.Fatalf("want an answer for each line of:\n%s\ngot:\n%s", lines, out)
		}
		return answers
	}

	answers := batch(`{"id": 1, "script": "1"}` + "\n" + `{"id": "a", "script": "for (;;);", "fuel": 100000}` + "\nnot JSON\n")
	for i, name := range []string{"exited", "stopped", "refused"} {
		s.shape(name, answers[i])
	}

	lines := ""
	for _, field := range requestFields {
		if !strings.HasPrefix(field, `"script"`) {
			field += `, "script": "1"`
		}
		lines += "{" + field + "}\n"
	}
	for _, answer := range batch(lines) {
		// A field that only the engine refuses, as wasm does sandbox, was understood.
		verdict := "accepts"
		if answer["code"] == "COMPUTE_BAD_REQUEST" {
			verdict = "refuses"
		}
		s.fact("request %s %s", verdict, requestFields[int(answer["line"].(float64))-1])
	}
}

func probeMCP(s *subject) {
	call := s.serve("mcp")
	s.shape("exited", call("run_javascript", map[string]any{"code": "1"}).StructuredContent)
	s.shape("session", call("run_javascript", map[string]any{"code": "1", "session": "a"}).StructuredContent)
	s.shape("refused", call("run_javascript", map[string]any{"code": ""}).StructuredContent)
}

func probeMCPCompat(s *subject) {
	call := s.serve("mcp", "--compat")
	for name, command := range map[string]string{"exited": "compute:js 1", "refused": "ls"} {
		reply := call("ijfw_run", map[string]any{"command": command})
		s.shape(name, s.decode([]byte(reply.Content[0].(*mcp.TextContent).Text)))
	}
}

// serve starts an MCP server, records its tools, and returns a way to call them.
func (s *subject) serve(args ...string) func(string, map[string]any) *mcp.CallToolResult {
	client := mcp.NewClient(&mcp.Implementation{Name: "compat"}, nil)
	cmd := exec.Command(s.path, args...) // ends when the session closes its stdin
	cmd.Dir, cmd.Env = s.dir, s.env
	session, err := client.Connect(s.Context(), &mcp.CommandTransport{Command: cmd}, nil)
	must(s, err)
	s.Cleanup(func() { _ = session.Close() })
	for tool, err := range session.Tools(s.Context(), nil) {
		must(s, err)
		s.schema(tool.Name+".input", tool.InputSchema, true)
		s.schema(tool.Name+".output", tool.OutputSchema, false)
	}
	return func(name string, arguments map[string]any) *mcp.CallToolResult {
		reply, err := session.CallTool(s.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments})
		must(s, err)
		return reply
	}
}

// schema records a JSON schema, without its prose. An output may gain required
// properties, but an input may not, since old callers do not send them.
func (s *subject) schema(path string, schema any, input bool) {
	keywords, _ := schema.(map[string]any)
	for keyword, value := range keywords {
		list, _ := value.([]any)
		switch {
		case keyword == "description" || keyword == "title":
		case keyword == "properties":
			for name, property := range value.(map[string]any) {
				s.schema(path+"."+name, property, input)
			}
		case keyword == "items":
			s.schema(path+"[]", value, input)
		case keyword == "enum" || keyword == "required" && !input:
			for _, item := range list {
				s.fact("%s %s has %v", path, keyword, item)
			}
		default:
			slices.SortFunc(list, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
			text, err := json.Marshal(value)
			must(s, err)
			s.fact("%s %s = %s", path, keyword, text)
		}
	}
}
