package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/ijfw/ijfw-wasm/bench"
)

// statusBenchFailed says that a benchmark ran, and that some run in it failed.
const statusBenchFailed = 1

type benchFlags struct {
	bench.Config
	format  benchFormat
	out     string
	install bool
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure the engines beside their alternatives",
		Example: `  ijfw-wasm bench --quick
  ijfw-wasm bench --install --out today.json
  ijfw-wasm bench --measure kernels --lang js --engine wasm,quickjs --rounds 10
  ijfw-wasm bench --script mine.py`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.Quick, "quick", false, "measure only what the goals need, in fewer rounds")
	flags.StringSliceVar(&f.Measures, "measure", nil, "only these `NAMES`: first, start, warm, throughput, memory, kernels, tasks, tools, pandas, operations, untrained")
	flags.StringSliceVar(&f.Languages, "lang", nil, "only this `LANG`: python or js")
	flags.StringSliceVar(&f.Engines, "engine", nil, "only the engines and peers of these `NAMES`, such as wasm,bwrap")
	flags.StringSliceVar(&f.Workloads, "workload", nil, "only the workloads of these `NAMES`, such as regex,hash")
	flags.IntVar(&f.Rounds, "rounds", 0, "take `N` samples of everything (default: up to 5, fewer of what is slow)")
	flags.StringVar(&f.Script, "script", "", "measure your own `FILE`; the peers run it WITHOUT a sandbox")
	f.format.register(cmd)
	flags.StringVar(&f.out, "out", "", "also save the result as JSON in `FILE`")
	flags.BoolVar(&f.install, "install", false, "first download the peers and tools, with npm and micromamba")
	flags.StringVar(&f.Wazy, "wazy", "", "`PATH` of this command built with -tags wazy, to measure beside it")
	flags.StringVar(&f.Python, "python", "", "`PATH` of the Python to run bare, under bwrap and on the native engine")
	flags.StringVar(&f.Node, "node", "", "`PATH` of the Node to run likewise, and for the peers from npm")
	flags.StringVar(&f.CPython, "cpython", "", "`PATH` of a native CPython 3.13")
	flags.StringVar(&f.QuickJS, "qjs", "", "`PATH` of a native QuickJS")
	flags.StringVar(&f.Fixtures, "fixtures", "", "write the tasks' files into `DIR`, and leave them there")
	completeValues(cmd, "lang", "python", "js")
	completeValues(cmd, "measure", "first", "start", "warm", "throughput", "memory", "kernels", "tasks", "tools", "pandas", "operations", "untrained")
	completeFolders(cmd, "fixtures")
	cmd.AddCommand(newBenchShowCommand(), newBenchCompareCommand(), newBenchChartCommand())
	return cmd
}

func (f *benchFlags) run(ctx context.Context) error {
	write, err := f.format.writer()
	if err != nil {
		return err
	}
	if err := checkWritable(f.out); err != nil { // now, and not after minutes of work
		return fmt.Errorf("--out: %w", err)
	}
	if f.Command, err = os.Executable(); err != nil {
		return err
	}
	if f.Script != "" {
		f.Project = implicitProject(func(format string, args ...any) { say("warning: "+format, args...) })
	}
	if f.install {
		if err := bench.Install(ctx, f.Config, os.Stderr); err != nil {
			say("warning: %v", err) // what is missing is skipped by name
		}
	}
	bar := newProgressBar(os.Stderr)
	f.Progress = bar.show
	result, err := bench.Run(ctx, f.Config)
	if bar.clear(); err != nil {
		return err
	}
	if f.out != "" {
		err = saveResult(result, f.out)
	}
	if err = errors.Join(err, write(result, os.Stdout)); err != nil {
		return err
	}
	if f.format == "benchstat" { // which has no place for them
		for _, e := range result.Engines {
			if e.Skipped != "" {
				say("skipped %s for %s: %s", e.Name, e.Language, e.Skipped)
			}
		}
	}
	if n := result.Failures(); n > 0 {
		say("%d of %d series failed", n, len(result.Series))
		return exitStatus(statusBenchFailed)
	}
	return nil
}

// checkWritable leaves path as it was. An empty one passes.
func checkWritable(path string) error {
	if path == "" {
		return nil
	}
	_, missing := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err = file.Close(); err == nil && missing != nil {
		err = os.Remove(path)
	}
	return err
}

func saveResult(result *bench.Result, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(result.WriteJSON(file), file.Close())
}

// benchFormat is the value of --format.
type benchFormat string

func (f *benchFormat) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(f), "format", "table", "print as `FORMAT`: table, json or benchstat")
	completeValues(cmd, "format", "table", "json", "benchstat")
}

func (f benchFormat) writer() (func(*bench.Result, io.Writer) error, error) {
	switch f {
	case "table":
		return (*bench.Result).WriteTable, nil
	case "json":
		return (*bench.Result).WriteJSON, nil
	case "benchstat":
		return (*bench.Result).WriteBenchstat, nil
	}
	return nil, fmt.Errorf("unknown format %q; use table, json or benchstat", string(f))
}
