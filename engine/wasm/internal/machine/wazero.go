//go:build !wazy

package machine

import (
	"reflect"
	"strconv"
	"sync"
	_ "unsafe" // for linkname

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// This file and wazy.go declare the same names, and no other imports a runtime.

const (
	// Name is that of the runtime in this build.
	Name = "wazero"

	modulePath = "github.com/tetratelabs/wazero"
	// knownVersion is the one whose source this package was written against.
	knownVersion = "v1.12.0"

	// stackGrowth is the factor by which a full stack grows.
	stackGrowth = 2
	// poolsStacks says that an unused stack outlives one collection.
	poolsStacks = false
)

type (
	// Instance is a program with a memory and globals.
	Instance = api.Module
	// Global is one of them that can change.
	Global = api.MutableGlobal

	wasmRuntime    = wazero.Runtime
	runtimeConfig  = wazero.RuntimeConfig
	compiledModule = wazero.CompiledModule
	codeCache      = wazero.CompilationCache
	hostModule     = wazero.HostModuleBuilder
	function       = api.Function
	goFunc         = api.GoFunc
	valueType      = api.ValueType
	linearMemory   = experimental.LinearMemory
	allocatorFunc  = experimental.MemoryAllocatorFunc
)

const (
	i32, i64 = api.ValueTypeI32, api.ValueTypeI64
	// Exception handling in wazero 1.12.0 is slow and can corrupt locals: stay on 2.0.
	features = api.CoreFeaturesV2
)

var (
	newRuntime      = wazero.NewRuntimeWithConfig
	newCodeCache    = wazero.NewCompilationCacheWithDir
	newModuleConfig = wazero.NewModuleConfig
	withWorkers     = experimental.WithCompilationWorkers
	withAllocator   = experimental.WithMemoryAllocator
)

// configure chooses the compiler, unless there is an obstacle to it. Left to
// choose, wazero would interpret in silence.
func configure(obstacle string) (runtimeConfig, error) {
	if obstacle == "" {
		return wazero.NewRuntimeConfigCompiler(), nil
	}
	deepenInterpreter()
	return wazero.NewRuntimeConfigInterpreter(), nil
}

// wazero's interpreter recurses on the goroutine's stack, by about 4 KiB a frame.
// That stack grows by doubling, so a frame counts for twice as much.
const (
	interpretedFrame = 8 << 10
	interpretedDepth = 30_000
)

//go:linkname interpreterCeiling github.com/tetratelabs/wazero/internal/engine/interpreter.callStackCeiling
var interpreterCeiling int

// deepenInterpreter lifts the interpreter's limit of 2,000 frames, at which a guest
// would crash long before its own check for recursion raised an error.
var deepenInterpreter = sync.OnceFunc(func() {
	if strconv.IntSize == 64 { // elsewhere Go's own limit on a stack is too near
		interpreterCeiling = interpretedDepth
	}
})

// nativeStack is where a handle keeps its stack, for as long as the handle lives.
type nativeStack struct {
	slice reflect.Value
	unit  int // the bytes that an element of it stands for
}

func findStack(handle reflect.Value) (nativeStack, bool) {
	s := nativeStack{handle.FieldByName("stack"), 1}
	if s.slice.Kind() == reflect.Slice && s.slice.Type().Elem().Kind() != reflect.Uint8 {
		s = nativeStack{handle.FieldByName("frames"), interpretedFrame}
	}
	return s, s.slice.Kind() == reflect.Slice
}

func (s *nativeStack) size() int { return s.slice.Cap() * s.unit }

func (s *nativeStack) full() bool { return s.unit == 1 && s.size() > stackCeiling }

func (*nativeStack) enter() {}

func (*nativeStack) leave() {}
