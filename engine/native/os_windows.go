package native

import (
	"os"
	"path/filepath"

	"github.com/ijfw/ijfw-wasm/engine/native/internal/jail"
)

func osWrappers() []jail.Wrapper {
	return []jail.Wrapper{{
		Kind: "job-object",
		// Package proc puts every process in a Job Object, so there is nothing to add.
		Command: func(_ *jail.Spec, argv []string, _ func(string) (string, error)) ([]string, error) { return argv, nil },
		Gap:     func() string { return "a Job Object confines neither files nor the network" },
		Fix:     "use the wasm engine, or allow a degraded run",
	}}
}

const systemPaths, networkPaths = "", ""

func systemEnv() map[string]string {
	root := os.Getenv("SystemRoot")
	system := filepath.Join(root, "System32")
	return map[string]string{"PATH": system + ";" + root, "SystemRoot": root, "ComSpec": filepath.Join(system, "cmd.exe")}
}
