// Package layout holds the direction of imports that docs/architecture.md describes.
package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/ijfw/ijfw-wasm"

// A rule keeps the packages that match from, but for those that match except, from
// importing any that match to. Our own packages are written from the root, which is ".".
var rules = []struct{ why, from, except, to string }{
	{"nothing below the root package imports it", `.`, `^(cmd|bench|examples|tests|internal/serv(e|ice))\b`, `^\.$`},
	{"only the command starts a server", `.`, `^(cmd|tests|internal/serve)\b`, `^internal/serve\b`},
	{"the service layer lies above the library", `.`, `^(cmd|tests|internal/serve)\b`, `^internal/service$`},
	{"servers and the service layer know no engine", `^internal/(serve|service|wire)\b`, ``, `^engine/`},
	{"a server reaches the stages of a run through the service layer", `^internal/serve\b`, ``, `^internal/run/`},
	{"engines state facts, and do not word them", `^engine\b`, ``, `^internal/(advice|wire|run/engines)$`},
	{"engines never import each other", `^engine\b`, `^engine/wasm\b`, `^engine/wasm\b`},
	{"engines never import each other", `^engine\b`, `^engine/native\b`, `^engine/native\b`},
	{"engines never import each other", `^engine\b`, `^engine/goja\b`, `^engine/goja\b`},
	{"only those who ask for the science pack link it", `.`, `^(cmd|bench|science|tests)\b`, `^(science\b|github\.com/(ulikunitz|blakesmith)/)`},
	{"the policy is a plain value", `^policy$`, ``, `^(engine|internal)\b`},
	{"the product uses no test tool", `.`, `^tests\b`, `^tests\b`},
	{"only the adapter and the benchmark's baseline use wazero", `.`, `^(engine/wasm/(internal/machine|plain)|tests)\b`, `^github\.com/tetratelabs/`},
	{"only the adapter uses wazy", `.`, `^engine/wasm/internal/machine$`, `^github\.com/samyfodil/`},
	{"the library links nothing of the servers", `.`, `^(cmd|tests|internal/serve)\b`, `^(github\.com/(modelcontextprotocol|coder|prometheus|nats-io|spf13)|go\.opentelemetry\.io)/`},
}

func broken(from, to string) (why string) {
	matches := func(pattern, name string) bool { return pattern != "" && regexp.MustCompile(pattern).MatchString(name) }
	for _, r := range rules {
		if matches(r.to, to) && matches(r.from, from) && !matches(r.except, from) {
			return r.why
		}
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	root, seen := os.DirFS("../.."), map[[2]string]bool{}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "node_modules", entry.Name() == "testdata", entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go"), strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			to, _ := strconv.Unquote(spec.Path.Value)
			if rest, ours := strings.CutPrefix(to, module); ours {
				to = path.Join(".", rest)
			}
			edge := [2]string{path.Dir(name), to}
			if !seen[edge] && strings.Contains(spec.Path.Value, ".") {
				seen[edge] = true
				if why := broken(edge[0], to); why != "" {
					t.Errorf("%s imports %s, but %s", name, to, why)
				}
			}
		}
		return nil
	})
	if err != nil || !seen[[2]string{"internal/service", "."}] {
		t.Errorf("the walk saw %d imports, and ended with %v", len(seen), err)
	}
}

func TestTheRulesCatchAWrongImport(t *testing.T) {
	for _, edge := range [][2]string{{"engine/wasm", "."}, {"engine/goja", "engine/wasm"}, {"internal/serve/batch", "engine/native"}, {".", "internal/service"}, {".", "science"}} {
		if broken(edge[0], edge[1]) == "" {
			t.Errorf("%s may import %s", edge[0], edge[1])
		}
	}
}

func TestABuildLinksOnlyItsOwnRuntime(t *testing.T) {
	const wazero, wazy = "github.com/tetratelabs/wazero", "github.com/samyfodil/wazy"
	for _, build := range []struct{ tags, packages, links, lacks string }{
		{"", module + "/...", wazero, wazy},
		{"wazy", module, wazy, wazero}, // the command keeps wazero, for bench
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-tags="+build.tags, build.packages).Output()
		if deps := string(out); err != nil || !strings.Contains(deps, build.links) || strings.Contains(deps, build.lacks) {
			t.Errorf("with the tags %q, %s must link %s and not %s (%v)", build.tags, build.packages, build.links, build.lacks, err)
		}
	}
}
