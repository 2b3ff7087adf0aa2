package compat

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/tests/testbinary"
)

const listFile = "testdata/released.txt"

var (
	update = flag.Bool("update", false, "rewrite "+listFile)
	binary = flag.String("binary", "", "the absolute `path` of a command to examine, in place of this checkout's")
)

// probes are named by the first word of their facts.
var probes = map[string]func(*subject){
	"aliases":       probeAliases,
	"flags":         probeFlags,
	"run":           probeRun,
	"doctor":        probeDoctor,
	"doctor-native": probeDoctorNative,
	"bench":         probeBench,
	"batch":         probeBatch,
	"mcp":           probeMCP,
	"mcp-compat":    probeMCPCompat,
}

func TestReleasedInterfaceIsKept(t *testing.T) {
	path := *binary
	if path == "" {
		var err error
		path, err = testbinary.Build(t.TempDir())
		must(t, err)
	}
	released := map[string][]string{}
	if !*update {
		list, err := os.ReadFile(listFile)
		must(t, err)
		for line := range strings.Lines(string(list)) {
			name, fact, _ := strings.Cut(strings.TrimSpace(line), " ")
			if probes[name] == nil {
				t.Fatalf("%s has a line that no probe checks: %s", listFile, line)
			}
			released[name] = append(released[name], fact)
		}
	}

	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(probes)) {
		found := map[string]bool{}
		t.Run(name, func(t *testing.T) {
			probes[name](&subject{T: t, path: path, dir: t.TempDir(), env: testbinary.Env(t.TempDir()), found: found})
			for _, fact := range released[name] {
				if !found[fact] {
					t.Errorf("the release has this, and this build does not: %s", fact)
				}
			}
		})
		if *update && len(found) == 0 {
			t.Errorf("the probe %s did not run, so the list would be incomplete", name)
		}
		for _, fact := range slices.Sorted(maps.Keys(found)) {
			fmt.Fprintln(&list, name, fact)
		}
	}
	if *update && !t.Failed() {
		must(t, os.WriteFile(listFile, []byte(list.String()), 0o644))
	}
}

// A subject is the binary as one probe sees it, with the facts found so far.
type subject struct {
	*testing.T
	path, dir string
	env       []string
	found     map[string]bool
}

func (s *subject) fact(format string, args ...any) {
	s.found[fmt.Sprintf(format, args...)] = true
}

func (s *subject) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), s.path, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	return cmd
}

// run returns the command's stdout, which must not be empty, and its exit status.
func (s *subject) run(stdin string, args ...string) ([]byte, int) {
	s.Helper()
	var stderr bytes.Buffer
	cmd := s.command(args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if exit := new(exec.ExitError); len(out) == 0 || err != nil && !errors.As(err, &exit) {
		s.Fatalf("ijfw-wasm %q printed nothing: %v\n%s", args, err, &stderr)
	}
	return out, cmd.ProcessState.ExitCode()
}

func (s *subject) decode(data []byte) map[string]any {
	s.Helper()
	var object map[string]any
	if err := json.Unmarshal(data, &object); err != nil {
		s.Fatalf("%v in %s", err, data)
	}
	return object
}

// shape records the type of value and of everything in it. Programs branch on
// a code or a reason, so for those it records the text too.
func (s *subject) shape(path string, value any) {
	s.fact("%s is %s", path, typeOf(value))
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			s.shape(path+"."+name, member)
			if name == "code" || name == "reason" {
				s.fact("%s.%s = %v", path, name, member)
			}
		}
	case []any:
		for _, item := range value {
			s.shape(path+"[]", item)
		}
	}
}

func typeOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case float64:
		return "number"
	case bool:
		return "boolean"
	}
	return "null"
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
