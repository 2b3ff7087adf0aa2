// Package plain runs the interpreters on wazero as it comes: with its WASI, its
// allocator and its deadline option, and without metering or an image. It is the
// baseline of benchmarks. It is not a sandbox, and not an API for users.
package plain

import (
	"context"
	"crypto/rand"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
)

const projectDir = "/project"

// Program is a compiled interpreter. It is safe for concurrent use.
type Program struct {
	runtime   wazero.Runtime
	code      wazero.CompiledModule
	libraries map[string]fs.FS
}

// Compile compiles a language's module, untouched and with wazero's defaults, and drops the result.
func Compile(ctx context.Context, lang engine.Language) error {
	rt := wazero.NewRuntime(ctx)
	_, err := compile(ctx, rt, lang)
	return errors.Join(err, rt.Close(ctx))
}

// compile uses as many workers as the wasm engine does.
func compile(ctx context.Context, rt wazero.Runtime, lang engine.Language) (wazero.CompiledModule, error) {
	module := assets.Python
	if lang == engine.JavaScript {
		module = assets.QuickJS
	}
	return rt.CompileModule(experimental.WithCompilationWorkers(ctx, max(2, runtime.GOMAXPROCS(0))), module().Wasm)
}

// Load returns a language's program, through wazero's cache in cacheDir. It lasts as long as the process.
func Load(ctx context.Context, lang engine.Language, cacheDir string) (*Program, error) {
	cache, err := wazero.NewCompilationCacheWithDir(cacheDir)
	if err != nil {
		return nil, err
	}
	cfg := wazero.NewRuntimeConfig().WithCloseOnContextDone(true).WithCompilationCache(cache)
	p := &Program{runtime: wazero.NewRuntimeWithConfig(ctx, cfg)}
	if p.libraries, err = wasm.Libraries(lang); err != nil {
		return nil, err
	}
	if p.code, err = compile(ctx, p.runtime, lang); err != nil {
		return nil, err
	}
	if _, err = wasi_snapshot_preview1.Instantiate(ctx, p.runtime); err != nil {
		return nil, err
	}
	return p, linkServices(ctx, p.runtime, p.code)
}

// Instance is an interpreter that is good for one script.
type Instance struct {
	module   api.Module
	services service.Session
	reply    []byte // of the last service call
	output   uint32 // the address of the guest's output buffer
	printed  [engine.Stderr + 1][]byte
}

// Boot starts an interpreter from nothing. It sees the folder project, and starts there.
func (p *Program) Boot(ctx context.Context, project string) (*Instance, error) {
	in, err := p.instantiate(ctx, project)
	if err != nil {
		return nil, err
	}
	if _, err = in.call(ctx, "_initialize"); err == nil {
		in.output, err = in.call(ctx, "ijfw_output")
	}
	if err == nil {
		err = in.succeed(ctx, "ijfw_boot")
	}
	if err != nil {
		in.Close()
		return nil, fmt.Errorf("the interpreter did not boot: %w", err)
	}
	return in, nil
}

// Copy returns a twin of an instance that has not run. It spares a benchmark
// the wait for a boot that it does not time.
func (p *Program) Copy(ctx context.Context, booted *Instance, project string) (*Instance, error) {
	in, err := p.instantiate(ctx, project)
	if err != nil {
		return nil, err
	}
	from, to := booted.module.Memory(), in.module.Memory()
	to.Grow((from.Size() - to.Size()) / image.PageSize)
	copy(in.span(0, from.Size()), booted.span(0, from.Size()))
	in.output = booted.output
	return in, nil
}

func (p *Program) instantiate(ctx context.Context, project string) (in *Instance, err error) {
	in = &Instance{}
	in.services.Charge = func(int64) {}
	in.services.StreamMemory = 256 << 20
	files := wazero.NewFSConfig().WithFSMount(embed.FS{}, "/").WithReadOnlyDirMount(project, projectDir)
	for _, guest := range slices.Sorted(maps.Keys(p.libraries)) {
		files = files.WithFSMount(p.libraries[guest], guest)
	}
	in.module, err = p.runtime.InstantiateModule(ctx, p.code, wazero.NewModuleConfig().
		WithName("").WithStartFunctions().WithFSConfig(files).
		WithStdout(stream{in, engine.Stdout}).WithStderr(stream{in, engine.Stderr}).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader))
	return in, err
}

// Run runs a script and returns its standard output. Any exit status but 0 is an error.
func (in *Instance) Run(ctx context.Context, script string) (string, error) {
	in.services.Script = service.Script{Source: []byte(script), Cwd: projectDir}
	err := in.succeed(ctx, "ijfw_run")
	return string(in.printed[engine.Stdout]), err
}

// Close frees the instance.
func (in *Instance) Close() {
	in.services.Close()
	_ = in.module.Close(context.Background()) // its files are read-only
}

// succeed calls an export that returns an exit status.
func (in *Instance) succeed(ctx context.Context, export string) error {
	status, err := in.call(ctx, export)
	if exit, ok := errors.AsType[*sys.ExitError](err); ok && ctx.Err() == nil {
		status, err = exit.ExitCode(), nil
	}
	in.drain()
	if err == nil && status != 0 {
		err = fmt.Errorf("exit status %d: %s", status, in.printed[engine.Stderr])
	}
	return err
}

func (in *Instance) call(ctx context.Context, export string) (uint32, error) {
	var stack [1]uint64
	err := in.module.ExportedFunction(export).CallWithStack(context.WithValue(ctx, instanceKey{}, in), stack[:])
	return uint32(stack[0]), err
}
