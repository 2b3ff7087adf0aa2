package wasm

import (
	"io/fs"
	"path/filepath"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// NewUnmetered returns an engine whose guests count no fuel, so that a benchmark
// can tell what metering costs.
//
// # Not enforced
//
// Nothing stops a script that computes, and it stalls Go's collector.
func NewUnmetered(cfg Config) *Engine {
	if cfg.CacheDir != "" { // so that no metered engine ever loads this code
		cfg.CacheDir = filepath.Join(cfg.CacheDir, "unmetered")
	}
	e := New(cfg)
	for _, s := range e.slots {
		lang := *s.lang
		lang.unmetered, s.lang = true, &lang
	}
	return e
}

// withoutMeter gives m the exports of a metered module, and leaves its code alone.
func withoutMeter(m *bin.Module) []byte {
	export := func(name string, global uint32) {
		m.Append(bin.ExportSection, bin.AppendU32(append(bin.AppendSized(nil, name), bin.KindGlobal), global))
	}
	fuel := m.Append(bin.GlobalSection, []byte{bin.I64, 1, byte(bin.I64Const), 0, byte(bin.End)})
	export(meter.FuelExport, fuel)
	for global := range fuel + 1 {
		export(meter.GlobalExport(int(global)), global)
	}
	return m.Encode()
}

// Libraries returns the files that a language's interpreter boots from, by guest path.
func Libraries(id engine.Language) (map[string]fs.FS, error) {
	trees := map[string]fs.FS{}
	for _, lang := range languages {
		if lang.id != id {
			continue
		}
		lib, err := lang.library()
		if err != nil {
			return nil, err
		}
		for _, mount := range lib.mounts {
			trees[mount.Guest] = mount.FS
		}
	}
	return trees, nil
}
