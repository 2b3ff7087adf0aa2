package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/ijfw/ijfw-wasm/bench"
)

func newBenchShowCommand() *cobra.Command {
	var format benchFormat
	cmd := &cobra.Command{
		Use:   "show RESULT",
		Short: "Print a saved result",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			write, err := format.writer()
			if err != nil {
				return err
			}
			result, err := bench.Load(args[0])
			if err != nil {
				return err
			}
			return write(result, os.Stdout)
		},
	}
	format.register(cmd)
	return cmd
}

func newBenchCompareCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "compare BEFORE AFTER",
		Short: "Print how two saved results differ",
		Args:  cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			before, err := bench.Load(args[0])
			if err != nil {
				return err
			}
			after, err := bench.Load(args[1])
			if err != nil {
				return err
			}
			return bench.Compare(os.Stdout, before, after)
		},
	}
}

func newBenchChartCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "chart RESULT",
		Short: "Print a saved result's chart, as SVG",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			result, err := bench.Load(args[0])
			if err != nil {
				return err
			}
			return result.WriteChart(os.Stdout)
		},
	}
}
