//go:build wazy

package machine

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
)

// This file and wazero.go declare the same names, and no other imports a runtime.

const (
	// Name is that of the runtime in this build.
	Name = "wazy"

	modulePath = "github.com/samyfodil/wazy"
	// knownVersion is the one whose source this package was written against.
	knownVersion = "v0.8.0"

	// stackGrowth is the factor by which a full stack grows. wazy asks for a little
	// over twice the size, and its pool rounds that up to 10 KiB times a power of two.
	stackGrowth = 4
	// poolsStacks says that an unused stack outlives one collection.
	poolsStacks = true
)

type (
	// Instance is a program with a memory and globals.
	Instance = api.Module
	// Global is one of them that can change.
	Global = api.MutableGlobal

	wasmRuntime    = wazy.Runtime
	runtimeConfig  = wazy.RuntimeConfig
	compiledModule = wazy.CompiledModule
	codeCache      = wazy.CompilationCache
	hostModule     = wazy.HostModuleBuilder
	function       = api.Function
	goFunc         = api.GoFunc
	valueType      = api.ValueType
	linearMemory   = api.LinearMemory
	allocatorFunc  = api.MemoryAllocatorFunc
)

const (
	i32, i64 = api.ValueTypeI32, api.ValueTypeI64
	features = api.CoreFeaturesV2
)

var (
	newRuntime      = wazy.NewRuntimeWithConfig
	newCodeCache    = wazy.NewCompilationCacheWithDir
	newModuleConfig = wazy.NewModuleConfig
	withWorkers     = api.WithCompilationWorkers
	withAllocator   = api.WithMemoryAllocator
)

// configure chooses the compiler, or refuses: the bound on stacks is known to
// hold neither in wazy's interpreter nor in another version.
func configure(obstacle string) (runtimeConfig, error) {
	switch {
	case obstacle != "":
		return nil, fmt.Errorf("%s, and a build with the wazy tag cannot interpret: build without the tag", obstacle)
	case Version() != knownVersion:
		return nil, fmt.Errorf("the wazy tag needs %s %s, and this program has %s: require that version, or build without the tag",
			modulePath, knownVersion, Version())
	}
	return wazy.NewRuntimeConfigCompiler(), nil
}

// firstStack is the size that a stack starts with. From wazy's own 10 KiB it would
// grow to 40 MiB, just under the ceiling, and then to 160. From here it ends at 80.
const firstStack = 20 << 10

// nativeStack is the fields of a handle that describe its stack. wazy hands the
// stack to a pool when a call ends, and only these then tell how far it grew.
type nativeStack struct {
	buffer *[]byte  // nil between calls, unless wazy has kept it
	top    *uintptr // its last address that is a multiple of 16
	limit  **byte   // an address near its bottom

	largest int // in any call that has ended
}

func findStack(handle reflect.Value) (nativeStack, bool) {
	s := nativeStack{
		buffer: field[[]byte](handle, "stack"),
		top:    field[uintptr](handle, "stackTop"),
		limit:  field[*byte](handle, "execCtx", "stackBottomPtr"),
	}
	return s, s.buffer != nil && s.top != nil && s.limit != nil
}

// size counts a stack that has gone to the pool, from which the next deep call takes it again.
func (s *nativeStack) size() int { return max(len(*s.buffer), s.largest) }

func (s *nativeStack) full() bool { return s.size() > stackCeiling }

func (s *nativeStack) enter() {
	if *s.buffer == nil {
		*s.buffer = make([]byte, firstStack)
		*s.top = uintptr(unsafe.Pointer(&(*s.buffer)[firstStack-1])) &^ 15
	}
}

func (s *nativeStack) leave() {
	usable := int(*s.top - uintptr(unsafe.Pointer(*s.limit)))
	s.largest = max(s.largest, firstStack)
	for s.largest < usable {
		s.largest *= stackGrowth
	}
	*s.limit = nil // or the handle would keep the collector from a stack that it no longer has
}
