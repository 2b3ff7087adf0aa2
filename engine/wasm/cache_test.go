package wasm_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

type collector struct{ text []byte }

func (c *collector) Write(_ context.Context, _ engine.Stream, p []byte) error {
	c.text = append(c.text, p...)
	return nil
}

func request(out engine.Output) *engine.Request {
	return &engine.Request{
		Language: engine.JavaScript,
		Source:   []byte("console.log(6 * 7)"),
		Output:   out,
		Policy:   policy.Policy{Timeout: time.Minute, Memory: policy.DefaultMemory, Disk: policy.DefaultDisk, Deterministic: true},
	}
}

// runOnce runs a script in a new engine, and reports whether that had to prepare.
func runOnce(t *testing.T, cacheDir string) (res engine.Result, prepared bool) {
	t.Helper()
	e := wasm.New(wasm.Config{CacheDir: cacheDir, Preparing: func(engine.Language) { prepared = true }})
	defer e.Close()
	var out collector
	res, err := e.Run(t.Context(), request(&out))
	if err != nil || string(out.text) != "42\n" {
		t.Fatalf("got %q, %+v, %v", out.text, res, err)
	}
	return res, prepared
}

func TestCacheIsReusedAndRepaired(t *testing.T) {
	dir := t.TempDir()
	first, prepared := runOnce(t, dir)
	if !prepared || len(first.Warnings) != 0 {
		t.Errorf("first run: prepared %t, warnings %q", prepared, first.Warnings)
	}
	if second, prepared := runOnce(t, dir); prepared || second.FuelUsed != first.FuelUsed {
		t.Errorf("second run: prepared %t, fuel %d after %d", prepared, second.FuelUsed, first.FuelUsed)
	}

	err := filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || d.Name() == "sums" {
			return err
		}
		data, err := os.ReadFile(name)
		if len(data) > 0 {
			data[len(data)/2] ^= 1
		}
		return errors.Join(err, os.WriteFile(name, data, 0o600))
	})
	if err != nil {
		t.Fatal(err)
	}
	if third, prepared := runOnce(t, dir); !prepared || third.FuelUsed != first.FuelUsed {
		t.Errorf("after damage: prepared %t, fuel %d after %d", prepared, third.FuelUsed, first.FuelUsed)
	}
}

func TestDamageToTheCodeAloneIsRepaired(t *testing.T) {
	if warning := wasm.Slowness(); warning != "" {
		t.Skip(warning)
	}
	dir := t.TempDir()
	runOnce(t, dir)
	names, _ := filepath.Glob(filepath.Join(dir, "*", "js-code-*", "code*"))
	if len(names) != 1 {
		t.Fatalf("found %q", names)
	}
	data, err := os.ReadFile(names[0])
	if err == nil {
		data[len(data)/2] ^= 1
		err = os.WriteFile(names[0], data, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []bool{true, false} {
		if res, prepared := runOnce(t, dir); prepared != want || len(res.Warnings) != 0 {
			t.Errorf("prepared %t, want %t; warnings %q", prepared, want, res.Warnings)
		}
	}
}

func TestRunsGoOnWithoutACache(t *testing.T) {
	if res, _ := runOnce(t, ""); len(res.Warnings) != 0 {
		t.Errorf("with none asked for: warnings %q", res.Warnings)
	}
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if res, _ := runOnce(t, file); len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], file) {
		t.Errorf("with an unusable one: warnings %q", res.Warnings)
	}
}

func TestCancellingAPreparationSparesOtherCallers(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e := wasm.New(wasm.Config{Preparing: func(engine.Language) { cancel() }})
	defer e.Close()
	var out collector
	if res, err := e.Run(ctx, request(&out)); err != nil || res.Reason != engine.ReasonCanceled {
		t.Errorf("the caller who left: %+v, %v", res, err)
	}
	if _, err := e.Run(t.Context(), request(&out)); err != nil || string(out.text) != "42\n" {
		t.Errorf("the next caller: %q, %v", out.text, err)
	}
}

func TestAnEngineOutlivesItsCache(t *testing.T) {
	dir := t.TempDir()
	runOnce(t, dir)
	// An engine copies its image on its second use, so these have yet to, and have done so.
	var engines []*wasm.Engine
	use := func(e *wasm.Engine) {
		t.Helper()
		var out collector
		if _, err := e.Run(t.Context(), request(&out)); err != nil || string(out.text) != "42\n" {
			t.Fatalf("got %q, %v", out.text, err)
		}
	}
	uses := []int{1, 2}
	if runtime.GOOS == "darwin" { // which has nowhere to keep the copy
		uses = uses[:1]
	}
	for _, n := range uses {
		e := wasm.New(wasm.Config{CacheDir: dir})
		defer e.Close()
		for range n {
			use(e)
		}
		engines = append(engines, e)
	}
	err := filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		return os.Truncate(name, 0)
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range engines {
		use(e)
	}
	if _, err := wasm.Clean(dir); err != nil {
		t.Fatal(err)
	}
	for _, e := range engines {
		use(e)
	}
}
