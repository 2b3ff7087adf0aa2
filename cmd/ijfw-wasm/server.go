package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hide"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/policy"
)

const maxJobs = 4096

// serverFlags are those of the commands that run JSON requests.
type serverFlags struct {
	runnerFlags
	sessionFlags
	lang, toolWait string
	jobs           int
}

// register takes the words that say how many jobs there are without the flag.
func (f *serverFlags) register(cmd *cobra.Command, usualJobs string) {
	set := cmd.Flags()
	set.IntVarP(&f.jobs, "jobs", "j", 0, "run `N` scripts at once "+usualJobs)
	set.StringVar(&f.lang, "lang", "", "`LANG` of the requests that name none: python, js or ts")
	f.runnerFlags.register(cmd)
	f.sessionFlags.register(cmd)
	set.StringVar(&f.toolWait, "max-tool-wait", "", "let a client's tool wait up to `TIME` outside its script's timeout")
	f.registerBudget(cmd)

	completeValues(cmd, "jobs")
	completeValues(cmd, "lang", string(ijfw.Python), string(ijfw.JavaScript), string(ijfw.TypeScript))
}

func (f *serverFlags) jobCount(usual int) (int, error) {
	if !f.set.Changed("jobs") {
		return usual, nil
	}
	if f.jobs < 1 || f.jobs > maxJobs {
		return 0, fmt.Errorf("--jobs %d is out of range: give a number from 1 to %d", f.jobs, maxJobs)
	}
	return f.jobs, nil
}

// language returns none without the flag.
func (f *serverFlags) language() (ijfw.Language, error) {
	if !f.set.Changed("lang") {
		return "", nil
	}
	return ijfw.ParseLanguage(f.lang)
}

// serviceConfig also prints the warnings about the flags.
func (f *serverFlags) serviceConfig() (config service.Config, err error) {
	config.MaxSessions = f.maxSessions
	if config.SessionIdle, err = f.idle(); err != nil {
		return config, err
	}
	if f.set.Changed("max-tool-wait") {
		wait, err := parseTimeout(f.toolWait)
		if config.MaxToolWait = time.Duration(wait); err != nil {
			return config, fmt.Errorf("--max-tool-wait %q %w", f.toolWait, err)
		}
	}
	var warnings []string
	if config.Base, warnings, err = f.baseRequest(); err != nil {
		return config, err
	}
	printWarnings(warnings)
	config.Base.Language, err = f.language()
	return config, err
}

// keepFromScripts hides a file of secrets that a flag names, if it is in the project, and
// refuses it in any other grant.
func keepFromScripts(p *policy.Policy, flag, name string) error {
	file, err := hostfs.Real(name)
	if err != nil || name == "" { // a pipe, which no grant reaches
		return nil
	}
	if project, err := hostfs.Real(p.ProjectRoot); err == nil && p.ProjectRoot != "" && hostfs.Within(file, project) {
		rel, _ := filepath.Rel(project, file)
		p.Hide = append(p.Hide, "/"+hide.Escape(filepath.ToSlash(rel)))
		return nil
	}
	for _, grant := range slices.Concat([]string{p.ProjectRoot}, p.AllowedPaths, p.ReadPaths, p.PythonPaths) {
		if dir, err := hostfs.Real(grant); err == nil && grant != "" && hostfs.MayBeWithin(file, dir) {
			return fmt.Errorf("scripts could read --%s %q, which is in the granted path %q: move the file", flag, name, grant)
		}
	}
	return nil
}
