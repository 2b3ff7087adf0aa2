package main

import (
	"fmt"

	"github.com/spf13/cobra"

	ijfw "github.com/ijfw/ijfw-wasm"
)

// runnerFlags are the flags of every command that runs scripts: the policy, the
// engine, its interpreters and the log.
type runnerFlags struct {
	policyFlags
	interpreterFlags
	engine, sessionID string
	vmOnly, noLog     bool
}

func (f *runnerFlags) register(cmd *cobra.Command) {
	set := cmd.Flags()
	f.policyFlags.register(cmd)
	set.StringVar(&f.engine, "engine", "", "`NAME` of the engine: wasm (default), native, auto or goja")
	set.BoolVar(&f.vmOnly, "vm-only", false, "run plain JavaScript, without files, on the goja engine")
	f.interpreterFlags.register(cmd)
	set.StringVar(&f.sessionID, "session-id", "", "`ID` that names the log folder (default random)")
	set.BoolVar(&f.noLog, "no-log", false, "write no log")

	completeValues(cmd, "engine", string(ijfw.EngineWasm), string(ijfw.EngineNative), string(ijfw.EngineAuto), string(ijfw.EngineGoja))
	completeValues(cmd, "session-id")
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
	options := f.options()
	if !f.noLog {
		options = append(options, ijfw.WithLog())
	}
	return ijfw.New(append(options, more...)...)
}
