// Package machine turns modules into machine code, with wazero or, under the build
// tag of that name, with wazy. wazero.go and wazy.go hold all that differs.
//
// It is the one package that leans on what they do not promise: which processors
// they compile for, how they lay out their cache, and where they keep a module's code
// and a call's native stack. A new version has to be checked against these, which the tests do.
package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/sys/cpu"
)

// Program is a module's compiled code, linked to the host's functions.
type Program struct {
	// Slowness is what [Slowness] said when the program was made.
	Slowness string

	runtime wasmRuntime
	module  compiledModule
	cache   codeCache // nil when the runtime keeps nothing
	graft   *graft    // nil when the code is the runtime's own
}

// Import is a function of the host. In Params and Results, i is an i32 and I an i64.
type Import struct {
	Module, Name    string
	Params, Results string
	Call            func(caller any, stack []uint64)
}

// compile lets the runtime keep its own cache in dir, unless that is empty.
func compile(ctx context.Context, imports []Import, module []byte, dir string) (*Program, error) {
	p := &Program{Slowness: Slowness()}
	obstacle, _ := obstacle()
	cfg, err := configure(obstacle)
	if err != nil {
		return nil, err
	}
	cfg = cfg.WithCoreFeatures(features).WithDebugInfoEnabled(false)
	if dir != "" {
		if p.cache, err = newCodeCache(dir); err != nil {
			return nil, err
		}
		cfg = cfg.WithCompilationCache(p.cache)
	}
	p.runtime = newRuntime(ctx, cfg)
	if err = p.link(ctx, imports); err == nil {
		// With a single worker, the runtime would not notice a cancellation.
		p.module, err = p.runtime.CompileModule(withWorkers(ctx, max(2, runtime.GOMAXPROCS(0))), module)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("compiling: %w", err), p.Close())
	}
	return p, nil
}

func (p *Program) link(ctx context.Context, imports []Import) error {
	modules := map[string]hostModule{}
	for _, f := range imports {
		if modules[f.Module] == nil {
			modules[f.Module] = p.runtime.NewHostModuleBuilder(f.Module)
		}
		serve := goFunc(func(ctx context.Context, stack []uint64) { f.Call(ctx.(*call).caller, stack) })
		modules[f.Module].NewFunctionBuilder().WithGoFunction(serve, valueTypes(f.Params), valueTypes(f.Results)).Export(f.Name)
	}
	for _, module := range modules {
		if _, err := module.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}

func valueTypes(letters string) []valueType {
	types := make([]valueType, len(letters))
	for i := range letters {
		types[i] = i32
		if letters[i] == 'I' {
			types[i] = i64
		}
	}
	return types
}

var anonymous = newModuleConfig().WithName("").WithStartFunctions()

// Instantiate returns an instance around memory, and runs none of its code.
func (p *Program) Instantiate(memory linearMemory) (Instance, error) {
	ctx := withAllocator(context.Background(), allocatorFunc(func(_, _ uint64) linearMemory { return memory }))
	return p.runtime.InstantiateModule(ctx, p.module, anonymous)
}

// Close frees the code. No instance may be in use.
func (p *Program) Close() error {
	p.graft.remove()
	p.graft = nil
	err := p.runtime.Close(context.Background())
	if p.cache != nil {
		err = errors.Join(err, p.cache.Close(context.Background()))
	}
	return err
}

// Version returns that of the runtime's module, or "unknown".
func Version() string { return version() }

var version = sync.OnceValue(func() string {
	// A test binary lists no modules, but its source files lie in folders that name them.
	pc := reflect.ValueOf(newRuntime).Pointer()
	file, _ := runtime.FuncForPC(pc).FileLine(pc)
	_, inFolder, _ := strings.Cut(path.Base(path.Dir(file)), Name+"@")
	return cmp.Or(listedVersion(), inFolder, "unknown")
})

// listedVersion is the version in the program's build information, after which the runtime names its cache.
var listedVersion = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == modulePath && dep.Replace != nil {
				return dep.Version + "=>" + dep.Replace.Path + "@" + dep.Replace.Version
			} else if dep.Path == modulePath {
				return dep.Version
			}
		}
	}
	return ""
})

// Identity differs between two hosts whenever one could not load what the other has stored.
func Identity() string {
	if Slowness() != "" {
		return fmt.Sprintln(Name, Version(), "interpreted")
	}
	return fmt.Sprintln(Name, Version(), listedVersion(), storedVersion, runtime.GOOS, runtime.GOARCH, cpu.ARM64.HasATOMICS,
		cpu.X86.HasSSE42, cpu.X86.HasBMI1, cpu.X86.HasBMI2, cpu.X86.HasPOPCNT, cpu.X86.HasAVX, cpu.X86.HasAVX2)
}

// Slowness explains why modules are interpreted here. It is empty where they are compiled.
func Slowness() string {
	if obstacle, cost := obstacle(); obstacle != "" {
		return obstacle + ", so scripts " + cost
	}
	return ""
}

// obstacle says why the runtime cannot compile here, if so, and what that does to scripts.
func obstacle() (why, cost string) {
	if runtime.GOARCH != "arm64" && (runtime.GOARCH != "amd64" || !cpu.X86.HasSSE41) {
		return Name + " has no compiler for this processor (" + runtime.GOARCH + ")", "run about 50 times slower"
	}
	if executableDenied() {
		return "this process may not make memory executable (as under systemd's MemoryDenyWriteExecute)",
			"are interpreted and run about 100 times slower"
	}
	return "", ""
}

// executableDenied tries what the runtimes do with their code. A lack of memory is
// no denial, and whatever needs some reports it.
func executableDenied() bool {
	page, err := allocate(1)
	if err != nil {
		return false
	}
	defer free(page)
	return makeExecutable(page) != nil
}

// field returns the address of a private field of a runtime's, which it finds by a
// path of names from v. It returns nil unless there is one of that type.
func field[T any](v reflect.Value, names ...string) *T {
	for _, name := range names {
		if v = follow(v); v.Kind() != reflect.Struct {
			return nil
		}
		v = v.FieldByName(name)
	}
	if !v.CanAddr() || v.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(v.Addr().UnsafePointer())
}

// follow returns what a pointer or an interface leads to.
func follow(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	return v
}
