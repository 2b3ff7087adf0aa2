package goja_test

import (
	"os"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/engine/goja"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

func TestConsoleMatchesWasm(t *testing.T) {
	source, err := os.ReadFile("testdata/console.js")
	if err != nil {
		t.Fatal(err)
	}
	runner, err := ijfw.New(ijfw.WithCacheDir(testcache.Dir()))
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	wasm, err := runner.Run(t.Context(), ijfw.Request{Language: ijfw.JavaScript, Script: string(source)})
	if err != nil || !wasm.OK() {
		t.Fatalf("the wasm engine failed: %v\n%s", err, wasm.Stderr)
	}
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		res := run(t, cfg, request(string(source)))
		got, want := strings.Split(res.stdout+res.stderr, "\n"), strings.Split(wasm.Stdout+wasm.Stderr, "\n")
		if len(got) != len(want) {
			t.Errorf("goja printed %d lines and wasm %d; stderr:\n%s", len(got), len(want), res.stderr)
		}
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Fatalf("line %d:\ngoja: %s\nwasm: %s", i+1, got[i], want[i])
			}
		}
	})
}
