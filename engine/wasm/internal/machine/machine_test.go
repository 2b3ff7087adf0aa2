package machine

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

func linkNothing(context.Context, wazero.Runtime) error { return nil }

// This fails when a new wazero lays its cache out differently: loads are then right, but slow.
func TestStoredModuleIsASkeleton(t *testing.T) {
	if warning := Slowness(); warning != "" {
		t.Skip(warning)
	}
	m, err := wasmbin.Decode(assets.QuickJS().Wasm)
	if err != nil {
		t.Fatal(err)
	}
	m[wasmbin.DataSection], m[wasmbin.DataCountSection] = nil, nil
	module := m.Encode()
	dir := t.TempDir()
	p, err := Compile(t.Context(), linkNothing, module, dir)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	if err := Store(t.Context(), linkNothing, module, dir); err != nil {
		t.Fatal(err)
	}
	if stored, _ := os.ReadFile(filepath.Join(dir, moduleFile)); len(stored) == 0 || len(stored) > len(module)/10 {
		t.Errorf("stored %d of %d bytes", len(stored), len(module))
	}
	if p, err = Load(t.Context(), linkNothing, dir); err != nil {
		t.Fatal(err)
	}
	defer p.Close()

	if err := os.Remove(anyKey(codeFiles(dir))); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(t.Context(), linkNothing, dir); err == nil {
		t.Error("the skeleton was accepted in place of its code")
	}
}
