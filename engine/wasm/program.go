package wasm

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/reshape"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// program is an interpreter's compiled code, linked to the host functions.
type program struct {
	runtime wazero.Runtime
	code    wazero.CompiledModule
	store   wazero.CompilationCache // nil when nothing is kept
}

// meteredModule returns a language's module, reshaped, metered and without its data.
func meteredModule(lang *language) ([]byte, error) {
	m, err := wasmbin.Decode(lang.module().Wasm)
	if err != nil {
		return nil, err
	}
	if _, err := image.TakeData(m); err != nil {
		return nil, err
	}
	if err := reshape.Rewrite(m); err != nil {
		return nil, err
	}
	if lang.unmetered {
		return withoutMeter(m), nil
	}
	if err := meter.Rewrite(m, meter.Options{IsolateRem: runtime.GOARCH == "arm64"}); err != nil {
		return nil, err
	}
	return m.Encode(), nil
}

func uncachedProgram(ctx context.Context, lang *language) (*program, error) {
	module, err := meteredModule(lang)
	if err != nil {
		return nil, err
	}
	return compile(ctx, module, "")
}

// cachedProgram calls ready, at most once, as soon as it has the program, which may be
// before that is stored. The program is then the caller's, even after an error.
func cachedProgram(ctx context.Context, store *cache.Cache, lang *language, announce func(), ready func(*program)) error {
	name := cache.Name(string(lang.id)+"-code", lang.module().SHA256, reshape.Version, meter.Version, compilerIdentity())
	built := false
	return store.Use(ctx, name, func(dir string) error {
		announce()
		module, err := meteredModule(lang)
		if err != nil {
			return err
		}
		p, err := compile(ctx, module, dir)
		if err != nil {
			return err
		}
		built = true
		ready(p)
		return storeModule(ctx, module, dir)
	}, func(dir string) error {
		if built {
			return nil
		}
		p, err := loadProgram(ctx, dir)
		if err == nil {
			ready(p)
		}
		return err
	})
}

// compile compiles a module, or loads its code from codeDir if that has it.
func compile(ctx context.Context, module []byte, codeDir string) (_ *program, err error) {
	p := &program{}
	// Exception handling in wazero 1.12.0 is slow and can corrupt locals: stay on 2.0.
	cfg := wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2).WithDebugInfoEnabled(false)
	if codeDir != "" {
		if p.store, err = wazero.NewCompilationCacheWithDir(codeDir); err != nil {
			return nil, err
		}
		cfg = cfg.WithCompilationCache(p.store)
	}
	p.runtime = wazero.NewRuntimeWithConfig(ctx, cfg)
	if err = linkHost(ctx, p.runtime); err == nil {
		// With a single worker, wazero would not notice a cancellation.
		workers := max(2, runtime.GOMAXPROCS(0))
		p.code, err = p.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, workers), module)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("compiling: %w", err), p.close())
	}
	return p, nil
}

func (p *program) close() error {
	err := p.runtime.Close(context.Background())
	if p.store != nil {
		err = errors.Join(err, p.store.Close(context.Background()))
	}
	return err
}
