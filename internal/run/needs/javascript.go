package needs

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine"
)

var processModules = []string{"child_process", "cluster", "worker_threads"}

// javaScriptTokens matches an import, with its name as the submatch, and also
// comments and strings, so that an import inside one is passed over.
var javaScriptTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:require\s*\(|import\s*\(|import|from)\s*["'` + "`" + `]([\w@:/.-]+)["'` + "`" + `]` +
		`|//[^\n]*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|` + "`(?s:\\\\.|[^`\\\\$])*`")
})

func javaScript(ctx context.Context, job *engine.Request) string {
	seen := map[string]bool{"": true}
	for m := range matches(ctx, javaScriptTokens(), job.Source) {
		name := strings.TrimPrefix(string(m.group(1)), "node:")
		if seen[name] || len(seen) > maxImports {
			continue
		}
		seen[name] = true
		if slices.Contains(processModules, name) && (name != "child_process" || len(job.Policy.AllowRun) == 0) {
			return "the script imports " + name
		}
		if strings.HasSuffix(name, ".node") || isAddon(job.Policy.ProjectRoot, name) {
			return fmt.Sprintf("the script imports %s, which has compiled code", name)
		}
	}
	return ""
}

// isAddon reports whether a package in the project's node_modules is built with node-gyp.
func isAddon(project, name string) bool {
	if project == "" || !fs.ValidPath(name) {
		return false
	}
	_, err := os.Stat(filepath.Join(project, "node_modules", name, "binding.gyp"))
	return err == nil
}
