// Package machine turns modules into machine code with wazero. It is the one
// package that leans on what wazero does not promise: which processors it compiles
// for, how it lays out its cache, and where it keeps a call's native stack. A new
// version of wazero has to be checked against these, which the tests do.
package machine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"golang.org/x/sys/cpu"
)

// Program is a module's compiled code, linked to the host's functions.
type Program struct {
	// Slowness is what [Slowness] said when the program was made.
	Slowness string

	runtime wazero.Runtime
	code    wazero.CompiledModule
	store   wazero.CompilationCache // nil when nothing is kept
}

// Linker gives a runtime everything that a module can import.
type Linker func(context.Context, wazero.Runtime) error

// Compile compiles a module. If dir is not empty, it leaves the code there for [Store].
func Compile(ctx context.Context, link Linker, module []byte, dir string) (_ *Program, err error) {
	p := &Program{Slowness: Slowness()}
	cfg := wazero.NewRuntimeConfigCompiler() // left to choose, wazero would interpret in silence
	if p.Slowness != "" {
		deepenInterpreter()
		cfg = wazero.NewRuntimeConfigInterpreter()
	}
	// Exception handling in wazero 1.12.0 is slow and can corrupt locals: stay on 2.0.
	cfg = cfg.WithCoreFeatures(api.CoreFeaturesV2).WithDebugInfoEnabled(false)
	if dir != "" {
		if p.store, err = wazero.NewCompilationCacheWithDir(dir); err != nil {
			return nil, err
		}
		cfg = cfg.WithCompilationCache(p.store)
	}
	p.runtime = wazero.NewRuntimeWithConfig(ctx, cfg)
	if err = link(ctx, p.runtime); err == nil {
		// With a single worker, wazero would not notice a cancellation.
		workers := max(2, runtime.GOMAXPROCS(0))
		p.code, err = p.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, workers), module)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("compiling: %w", err), p.Close())
	}
	return p, nil
}

var anonymous = wazero.NewModuleConfig().WithName("").WithStartFunctions()

// Instantiate returns an instance around memory, and runs none of its code.
func (p *Program) Instantiate(memory experimental.LinearMemory) (api.Module, error) {
	ctx := experimental.WithMemoryAllocator(context.Background(),
		experimental.MemoryAllocatorFunc(func(_, _ uint64) experimental.LinearMemory { return memory }))
	return p.runtime.InstantiateModule(ctx, p.code, anonymous)
}

// Close frees the code. No instance may be in use.
func (p *Program) Close() error {
	err := p.runtime.Close(context.Background())
	if p.store != nil {
		err = errors.Join(err, p.store.Close(context.Background()))
	}
	return err
}

// Identity differs between two hosts whenever wazero would not share machine
// code between them.
func Identity() string {
	version := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "github.com/tetratelabs/wazero" {
				version = dep.Version
			}
		}
	}
	if Slowness() != "" {
		return version + " interpreted"
	}
	return fmt.Sprint(version, runtime.GOOS, runtime.GOARCH,
		cpu.X86.HasSSE41, cpu.X86.HasBMI1, cpu.X86.HasBMI2, cpu.X86.HasPOPCNT, cpu.ARM64.HasATOMICS)
}

// Slowness explains why wazero interprets modules here. It is empty where it compiles them.
func Slowness() string {
	if runtime.GOARCH != "arm64" && (runtime.GOARCH != "amd64" || !cpu.X86.HasSSE41) {
		return "wazero has no compiler for this processor (" + runtime.GOARCH + "), so scripts run about 50 times slower"
	}
	if tryExecutable() != nil {
		return "this process may not make memory executable (as under systemd's MemoryDenyWriteExecute), " +
			"so scripts are interpreted and run about 100 times slower"
	}
	return ""
}
