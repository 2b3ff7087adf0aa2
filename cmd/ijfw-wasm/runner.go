package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// runnerFlags are the flags of every command that runs scripts: the policy, the
// engine, its interpreters and the log.
type runnerFlags struct {
	policyFlags
	interpreterFlags
	engine, sessionID string
	logKeep, logMax   string
	vmOnly, noLog     bool
	memoryBudget      string
}

func (f *runnerFlags) register(cmd *cobra.Command) {
	set := cmd.Flags()
	f.policyFlags.register(cmd)
	set.StringVar(&f.engine, "engine", "", "`NAME` of the engine: wasm (default), native, auto or goja")
	set.BoolVar(&f.vmOnly, "vm-only", false, "run plain JavaScript, without files, on the goja engine")
	f.interpreterFlags.register(cmd)
	set.StringVar(&f.sessionID, "session-id", "", "`ID` that names the log folder (default random)")
	set.BoolVar(&f.noLog, "no-log", false, "write no log")
	set.StringVar(&f.logKeep, "log-keep", "", "delete logs older than `AGE`, such as 12h or 7d (default: keep all)")
	set.StringVar(&f.logMax, "log-max", "", "delete the oldest logs beyond `SIZE` (default: keep all)")

	completeValues(cmd, "engine", string(ijfw.EngineWasm), string(ijfw.EngineNative), string(ijfw.EngineAuto), string(ijfw.EngineGoja))
	completeValues(cmd, "session-id")
	completeValues(cmd, "log-keep", "1h", "1d", "7d")
	completeValues(cmd, "log-max", "100MiB", "1GiB")
}

// registerBudget adds the flag of the commands that run many scripts.
func (f *runnerFlags) registerBudget(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.memoryBudget, "memory-budget", "", "`SIZE` of memory that all scripts may hold together (default: follow the cgroup's limit)")
	completeValues(cmd, "memory-budget", "512MiB", "2GiB", "8GiB")
}

// baseRequest returns a request that has the flags' policy, engine and session
// id, and no script yet. The warnings are about the flags and the environment.
func (f *runnerFlags) baseRequest() (req ijfw.Request, warnings []string, err error) {
	if err := f.refuseEmptyFolder("project"); err != nil {
		return req, nil, err
	}
	req = ijfw.Request{SessionID: f.sessionID, Engine: ijfw.Engine(f.engine)}
	if f.vmOnly {
		if req.Engine != "" && req.Engine != ijfw.EngineGoja {
			return req, nil, fmt.Errorf("--vm-only means --engine goja, not %q: leave one out", req.Engine)
		}
		req.Engine = ijfw.EngineGoja
	}
	req.Policy, warnings, err = f.parse()
	return req, warnings, err
}

func (f *runnerFlags) refuseEmptyFolder(name string) error {
	if flag := f.set.Lookup(name); flag.Changed && flag.Value.String() == "" {
		return fmt.Errorf("--%s is empty: name a folder, or leave the flag out", name)
	}
	return nil
}

// newRunner returns the runner that the flags ask for, with any further options.
func (f *runnerFlags) newRunner(more ...ijfw.Option) (*ijfw.Runner, error) {
	keep, most, err := f.logLimits()
	if err != nil {
		return nil, err
	}
	budget, err := f.budget()
	if err != nil {
		return nil, err
	}
	options := append(f.options(), withScience(), ijfw.WithMemoryBudget(budget))
	if !f.noLog {
		options = append(options, ijfw.WithLog(), ijfw.WithLogLimits(keep, most))
	}
	return ijfw.New(append(options, more...)...)
}

// budget returns zero without the flag.
func (f *runnerFlags) budget() (bytes int64, err error) {
	if f.set.Changed("memory-budget") {
		if bytes, err = parseSize(f.memoryBudget); err != nil {
			err = fmt.Errorf("--memory-budget %q %w", f.memoryBudget, err)
		}
	}
	return bytes, err
}

func (f *runnerFlags) logLimits() (keep time.Duration, most int64, err error) {
	if f.logKeep != "" || f.set.Changed("log-keep") {
		if keep, err = parseAge(f.logKeep); err != nil || keep == 0 {
			return 0, 0, fmt.Errorf("--log-keep %q is not a positive age: give one such as 12h or 7d, or pass --no-log", f.logKeep)
		}
	}
	if f.logMax != "" || f.set.Changed("log-max") {
		if most, err = parseSize(f.logMax); err != nil {
			return 0, 0, fmt.Errorf("--log-max %q %w", f.logMax, err)
		}
	}
	return keep, most, nil
}

// sessionFlags are those of every server.
type sessionFlags struct {
	maxSessions int
	sessionIdle string
}

func (f *sessionFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.maxSessions, "max-sessions", 16, "keep at most `N` sessions")
	cmd.Flags().StringVar(&f.sessionIdle, "session-idle", "15m", "end a session that is unused for `TIME`")
	completeValues(cmd, "max-sessions")
	completeValues(cmd, "session-idle", "5m", "15m", "1h")
}

// idle checks both flags, and returns the second.
func (f *sessionFlags) idle() (time.Duration, error) {
	idle, err := parseTimeout(f.sessionIdle)
	if err != nil {
		return 0, fmt.Errorf("--session-idle %q %w", f.sessionIdle, err)
	}
	if f.maxSessions < 1 {
		return 0, fmt.Errorf("--max-sessions %d is not positive: give 1 or more", f.maxSessions)
	}
	return time.Duration(idle), nil
}
