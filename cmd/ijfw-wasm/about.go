package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/internal/licenses"
	"github.com/ijfw/ijfw-wasm/science"
)

// version returns the module version that the go command stamped on the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the versions of ijfw-wasm, its interpreters and its runtime",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			python, quickJS := assets.Python(), assets.QuickJS()
			wasmRuntime, wasmVersion := wasm.Runtime()
			_, err := fmt.Printf("ijfw-wasm %s (%s %s/%s)\n%s %s\n%s %s\nruntime %s %s\n",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH,
				python.Name, python.Version, quickJS.Name, quickJS.Version, wasmRuntime, wasmVersion)
			return err
		},
	}
}

func newLicensesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "licenses",
		Short:             "Print the licences of everything in this program",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			if err := licenses.Write(os.Stdout); err != nil {
				return err
			}
			return science.WriteLicenses(os.Stdout, "")
		},
	}
}
