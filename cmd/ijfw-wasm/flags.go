package main

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

// policyFlags are the flags that say what a run may do.
type policyFlags struct {
	set    *pflag.FlagSet
	policy policy.Policy // the fields that need no parsing

	env, hostHeaders            []string
	timeout, fuel, memory, disk string
	httpRequests, httpBytes     string
}

func (f *policyFlags) register(cmd *cobra.Command) {
	set, p := cmd.Flags(), &f.policy
	f.set = set
	set.StringVar(&p.ProjectRoot, "project", "", "`DIR` that the script can read (default: the current folder)")
	set.StringVar((*string)(&p.Cwd), "cwd", "", "`WHERE` to start: scratch (default) or project")
	set.BoolVar(&p.Overlay, "overlay", false, "let the script change a private copy of the project, and report a patch")
	set.StringArrayVar(&p.AllowedPaths, "allow-path", nil, "let the script read and write `PATH`; repeatable")
	set.StringArrayVar(&p.ReadPaths, "read-path", nil, "let the script read `PATH`; repeatable")
	set.StringArrayVar(&p.PythonPaths, "python-path", nil, "let Python import the pure-Python packages in `DIR`; repeatable")
	set.StringArrayVar(&p.Hide, "hide", nil, "hide project files matching a gitignore `GLOB`; repeatable")
	set.StringArrayVar(&p.AllowRun, "allow-run", nil, "let the script start the host's program `NAME`, under an OS wrapper; repeatable")
	set.StringArrayVar(&p.AllowHosts, "allow-host", nil, "let the script make HTTP requests to `HOST[:PORT]`; repeatable")
	set.StringArrayVar(&f.hostHeaders, "host-header", nil, "add a secret header, as `'HOST=NAME: VALUE'`; ${VAR} is the host's variable; repeatable")
	set.StringVar(&f.httpRequests, "http-requests", "", "let the script make `N` HTTP requests (default 1000)")
	set.StringVar(&f.httpBytes, "http-bytes", "", "`SIZE` of all HTTP requests and responses together (default 256MiB)")
	set.BoolVar(&p.AllowNet, "allow-net", false, "grant the network; needs --engine native or auto")
	set.StringArrayVar(&f.env, "env", nil, "set a variable as `K=V`, or pass the host's K; repeatable")
	set.StringVar(&f.timeout, "timeout", "", "wall-clock `TIME` limit, up to 5m (default 30s)")
	set.StringVar(&f.fuel, "fuel", "", "stop after `N` units of work (default unlimited)")
	set.StringVar(&f.memory, "memory", "", "memory `SIZE` limit (default 512MiB)")
	set.StringVar(&f.disk, "disk", "", "`SIZE` that the script may add to disk (default 1GiB)")
	set.BoolVar(&p.Deterministic, "deterministic", false, "fix the clock and the random seed")
	set.StringVar((*string)(&p.Sandbox), "sandbox", "", "`KIND` of OS wrapper for the native engine (default: the best that works)")
	set.BoolVar(&p.AllowDegraded, "allow-degraded", false, "accept native confinement that is incomplete, or absent")

	completeValues(cmd, "sandbox", string(policy.Bwrap), string(policy.Nsjail), string(policy.Landlock), string(policy.Firejail), string(policy.SandboxExec))
	completeFolders(cmd, "project")
	completeFolders(cmd, "python-path")
	completeValues(cmd, "cwd", string(policy.CwdScratch), string(policy.CwdProject))
	completeValues(cmd, "timeout", "1s", "30s", "5m")
	completeValues(cmd, "memory", "128MiB", "512MiB", "2GiB")
	completeValues(cmd, "disk", "10MiB", "1GiB")
	completeValues(cmd, "fuel")
	completeValues(cmd, "env")
	for _, flag := range []string{"allow-host", "host-header", "http-requests", "http-bytes"} {
		completeValues(cmd, flag)
	}
}

// interpreterFlags name the native engine's interpreters.
type interpreterFlags struct{ python, node string }

func (f *interpreterFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.python, "python", "", "`PATH` of the native engine's Python (default: python3)")
	cmd.Flags().StringVar(&f.node, "node", "", "`PATH` of the native engine's Node (default: node)")
}

// options returns those that every command gives its runner.
func (f *interpreterFlags) options() []ijfw.Option {
	return []ijfw.Option{ijfw.WithHostEnv(), ijfw.WithPrepareNotice(printPrepareNotice), ijfw.WithPython(f.python), ijfw.WithNode(f.node)}
}

func completeValues(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func completeFolders(cmd *cobra.Command, flag string) {
	cobra.CheckErr(cmd.MarkFlagDirname(flag))
}

// parse returns the policy that the flags and the environment ask for.
func (f *policyFlags) parse() (p policy.Policy, warnings []string, err error) {
	p = f.policy
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }

	for _, limit := range []struct {
		flag, text string
		parse      func(string) (int64, error)
		into       *int64
	}{
		{"timeout", f.timeout, parseTimeout, (*int64)(&p.Timeout)},
		{"fuel", f.fuel, parseFuel, &p.Fuel},
		{"memory", f.memory, parseSize, &p.Memory},
		{"disk", f.disk, parseSize, &p.Disk},
		{"http-requests", f.httpRequests, parseRequests, &p.MaxHTTPRequests},
		{"http-bytes", f.httpBytes, parseSize, &p.MaxHTTPBytes},
	} {
		if !f.set.Changed(limit.flag) {
			continue
		}
		if *limit.into, err = limit.parse(limit.text); err != nil {
			return p, nil, fmt.Errorf("--%s %q %w", limit.flag, limit.text, err)
		}
	}
	if text := os.Getenv(timeoutVariable); text != "" && p.Timeout == 0 {
		if p.Timeout = parseMilliseconds(text); p.Timeout == 0 {
			warn("%s=%q is not a positive number of milliseconds: using %v", timeoutVariable, text, policy.DefaultTimeout)
		}
	}
	if p.Env, err = parseEnv(f.env, warn); err != nil {
		return p, nil, err
	}
	if p.HostHeaders, err = parseHostHeaders(f.hostHeaders, p.AllowHosts); err != nil {
		return p, nil, err
	}
	if p.ProjectRoot == "" {
		p.ProjectRoot = implicitProject(warn)
	}
	return p, warnings, nil
}

func parseEnv(entries []string, warn func(string, ...any)) (map[string]string, error) {
	env := make(map[string]string, len(entries))
	for _, entry := range entries {
		name, value, found := strings.Cut(entry, "=")
		if name == "" {
			return nil, fmt.Errorf("--env %q has no name: write NAME=VALUE, or NAME for the host's value", entry)
		}
		if !found {
			if value, found = os.LookupEnv(name); !found {
				warn("--env %s passes nothing: the host has no such variable", name)
				continue
			}
		}
		env[name] = value
	}
	return env, nil
}

// implicitProject returns the current folder, unless that would show the script
// the whole disk or the whole home folder.
func implicitProject(warn func(string, ...any)) string {
	dir, err := os.Getwd()
	switch {
	case err != nil:
		warn("the run has no project, as the current folder cannot be found (%v): pass --project DIR", err)
	case sameFile(dir, filepath.VolumeName(dir)+string(filepath.Separator)):
		warn("the run has no project, as the root folder is never taken implicitly: pass --project DIR")
	case sameFile(dir, homeDir()):
		warn("the run has no project, as the home folder is never taken implicitly: pass --project DIR")
	default:
		return dir
	}
	return ""
}

func homeDir() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	if account, err := user.Current(); err == nil {
		return account.HomeDir
	}
	return ""
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
