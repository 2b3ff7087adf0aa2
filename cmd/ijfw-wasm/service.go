package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/serve/observe"
)

// serviceFlags are those of the commands that run until they are stopped: serve and worker.
type serviceFlags struct{ auditFile, drain string }

// register also has the runner prune its logs, unless its flags say otherwise.
func (f *serviceFlags) register(cmd *cobra.Command, runner *runnerFlags) {
	set := cmd.Flags()
	set.StringVar(&f.auditFile, "audit", "", "append a line of JSON for each run to `FILE` (default: stdout)")
	set.StringVar(&f.drain, "drain", "30s", "on SIGTERM, give the running scripts `TIME` to end")
	completeValues(cmd, "drain", "5s", "30s", "5m")

	runner.logKeep, runner.logMax = "7d", "1GiB"
	for _, name := range []string{"log-keep", "log-max"} {
		flag := set.Lookup(name)
		flag.DefValue, flag.Usage = flag.Value.String(), strings.TrimSuffix(flag.Usage, " (default: keep all)")
	}
}

func (f *serviceFlags) drainTime() (time.Duration, error) {
	return timeWithin("drain", f.drain, time.Millisecond, time.Hour)
}

// observer returns one that writes the audit log, and a function that closes both.
func (f *serviceFlags) observer(ctx context.Context) (_ *observe.Observer, closeAll func(), err error) {
	var audit io.Writer = os.Stdout
	closeFile := func() {}
	if f.auditFile != "" {
		file, err := os.OpenFile(f.auditFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot write to --audit %q: %w", f.auditFile, hostfs.Cause(err))
		}
		audit, closeFile = file, func() { _ = file.Close() }
	}
	o, err := observe.New(ctx, observe.Config{Audit: audit, Version: version()})
	if err != nil {
		closeFile()
		return nil, nil, err
	}
	return o, func() {
		o.Close()
		closeFile()
	}, nil
}
