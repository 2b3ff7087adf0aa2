package manual

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

const outputComment = "// Output:"

// fragment is the program around an example that is not a whole one. The inner
// block lets the example declare the same names again.
const fragment = `package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

var _ = []any{errors.Is, fmt.Print, os.Open, strings.Cut, time.Now, policy.Policy{}}

func main() {
	ctx, dir := context.Background(), "."
	_, _ = ctx, dir
	runner, err := ijfw.New()
	if err != nil {
		log.Fatal(err)
	}
	defer runner.Close()
	{
%s
		_ = err
	}
}
`

// goExamples returns a function that builds, once, a program that runs the
// example named by its argument. Linking each on its own would take seconds.
// The sources are laid over this folder, so that they see the module.
func goExamples(dir string, pages []page) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		sources := map[string]string{}
		var imports, cases string
		for _, p := range pages {
			for _, b := range p.blocks {
				if b.kind() != "go" {
					continue
				}
				name, source := exampleName(p, b), b.text
				if !strings.Contains(source, "package main\n") {
					source = fmt.Sprintf(fragment, source)
				}
				sources[name] = strings.NewReplacer("package main\n", "package "+name+"\n", "func main()", "func Main()").Replace(source)
				imports += fmt.Sprintf("import %q\n", "github.com/ijfw/ijfw-wasm/tests/manual/"+name)
				cases += fmt.Sprintf("case %q: %[1]s.Main()\n", name)
			}
		}
		sources["all"] = "package main\nimport \"os\"\n" + imports + "func main() { switch os.Args[1] {\n" + cases + "}}\n"

		replace := map[string]string{}
		for name, source := range sources {
			file := filepath.Join(dir, name+".go")
			replace[filepath.Join(name, "main.go")] = file
			if err := os.WriteFile(file, []byte(source), 0o644); err != nil {
				return "", err
			}
		}
		overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "examples.exe")
		data, err := json.Marshal(map[string]any{"Replace": replace})
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(overlay, data, 0o644); err != nil {
			return "", err
		}
		if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-overlay", overlay, "-o", program, "./all").CombinedOutput(); err != nil {
			return "", fmt.Errorf("building the Go examples: %w\n%s", err, out)
		}
		return program, nil
	})
}

var notInName = regexp.MustCompile(`\W`)

func exampleName(p page, b block) string {
	return fmt.Sprintf("%s_line%d", notInName.ReplaceAllString(p.path, "_"), b.line)
}

func (r reader) runGo(t *testing.T, build func() (string, error)) {
	program, err := build()
	must(t, err)
	for _, b := range r.blocks {
		if b.kind() != "go" {
			continue
		}
		_, comment, _ := strings.Cut(b.text, outputComment)
		want := ""
		for line := range strings.Lines("//" + comment) {
			text, ok := strings.CutPrefix(strings.TrimSpace(line), "//")
			if !ok {
				break
			}
			want += strings.TrimPrefix(text, " ") + "\n"
		}
		out, err := r.command(t, program, exampleName(r.page, b)).CombinedOutput()
		if err != nil {
			t.Errorf("%s:%d: %v", r.path, b.line, err)
		}
		r.compare(t, b.line, string(out), strings.TrimPrefix(want, "\n"))
	}
}
