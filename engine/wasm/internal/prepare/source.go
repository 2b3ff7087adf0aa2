package prepare

import (
	"cmp"
	"context"
	"runtime"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/reshape"
	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// Source says what an image is made of. A language may have several.
type Source struct {
	Name    string // of its cache entries; no other source has it
	CodeOf  string // if set, the source with the same module whose compiled code this one shares
	Module  func() assets.Interpreter
	Library func() (Library, error)

	// Unmetered leaves the module's code alone, so that nothing can stop it.
	Unmetered bool
}

// Library is the files that an interpreter boots from and imports.
type Library struct {
	Mounts []mounts.Library
	Digest string // changes when any file does
}

// split returns the module without its data, and the memory that the data would have made.
func (src Source) split() (*bin.Module, *image.Snapshot, error) {
	m, err := bin.Decode(src.Module().Wasm)
	if err != nil {
		return nil, nil, err
	}
	data, err := image.TakeData(m)
	return m, data, err
}

// rewritten returns the module as it is compiled: reshaped, metered and without its data.
func (src Source) rewritten() ([]byte, error) {
	m, _, err := src.split()
	if err != nil {
		return nil, err
	}
	if err := reshape.Rewrite(m); err != nil {
		return nil, err
	}
	if src.Unmetered {
		return withoutMeter(m), nil
	}
	if err := meter.Rewrite(m, meter.Options{IsolateRem: runtime.GOARCH == "arm64"}); err != nil {
		return nil, err
	}
	return m.Encode(), nil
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

func (src Source) uncachedProgram(ctx context.Context, imports []machine.Import) (*machine.Program, error) {
	module, err := src.rewritten()
	if err != nil {
		return nil, err
	}
	return machine.Compile(ctx, imports, module, "")
}

// cachedProgram calls ready, at most once, as soon as it has the program, which may be
// before that is stored. The program is then the caller's, even after an error.
func (src Source) cachedProgram(ctx context.Context, store *cache.Cache, cfg Config, ready func(*machine.Program)) error {
	name := cache.Name(cmp.Or(src.CodeOf, src.Name)+"-code", src.Module().SHA256, reshape.Version, meter.Version, machine.Identity())
	built := false
	return store.Use(ctx, name, func(dir string) error {
		cfg.Preparing()
		module, err := src.rewritten()
		if err != nil {
			return err
		}
		p, err := machine.Compile(ctx, cfg.Imports(), module, dir)
		if err != nil {
			return err
		}
		built = true
		ready(p)
		return p.Store(ctx, module, dir)
	}, func(dir string) error {
		if built {
			return nil
		}
		p, err := machine.Load(ctx, cfg.Imports(), dir)
		if err == nil {
			ready(p)
		}
		return err
	})
}
