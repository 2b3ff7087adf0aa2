package native

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/interp"
)

// tools holds the programs that a policy's AllowRun names, as far as they were found.
type tools map[string]interp.Interpreter

// gitSettings takes the place of the system's, which no wrapper shows. Git refuses another
// user's repository because its settings can name commands, and here those are confined too.
const gitSettings = "[safe]\n\tdirectory = *\n"

// findTools fills r.tools, and returns a warning for each name that it cannot.
func (r *run) findTools(ctx context.Context, finder *interp.Finder) (warnings []string, err error) {
	r.tools = tools{}
	for _, name := range r.Policy.AllowRun {
		if found, err := finder.Tool(ctx, search(r.Request, false), name); err != nil {
			warnings = append(warnings, fmt.Sprintf("the script may run %s, but %v", name, err))
		} else {
			r.tools[name] = found
		}
	}
	if _, ok := r.tools["git"]; ok {
		err = os.WriteFile(r.gitConfig(), []byte(gitSettings), 0o600)
	}
	return warnings, err
}

func (r *run) gitConfig() string { return filepath.Join(r.sealed, "gitconfig") }

// needs returns what they read beyond the system's files.
func (t tools) needs() (paths []string) {
	for _, name := range slices.Sorted(maps.Keys(t)) {
		paths = append(paths, t[name].Needs...)
	}
	return paths
}

// toolEnv returns the variables with which a process finds the tools, and they work.
func (r *run) toolEnv() map[string]string {
	env := systemEnv()
	for _, name := range slices.Backward(r.Policy.AllowRun) {
		if found, ok := r.tools[name]; ok && !slices.Contains(filepath.SplitList(env["PATH"]), filepath.Dir(found.Path)) {
			prependPath(env, found.Path)
		}
	}
	if _, ok := r.tools["git"]; ok {
		maps.Copy(env, map[string]string{
			"GIT_CONFIG_SYSTEM": r.gitConfig(), "GIT_ATTR_NOSYSTEM": "1",
			"GIT_OPTIONAL_LOCKS": "0", "GIT_PAGER": "cat", "GIT_TERMINAL_PROMPT": "0",
		})
	}
	return env
}
