package machine

import (
	"reflect"
	"strconv"
	"sync"
	_ "unsafe" // for linkname

	"github.com/tetratelabs/wazero/api"
)

// Stack is a handle to an export, and with it a native stack: wazero gives each
// handle its own, on Go's heap, and doubles it when it is full.
type Stack struct {
	api.Function
	slice reflect.Value
	unit  int // the bytes that an element of it stands for
}

// StackOf finds a handle's stack. wazero has no API for that, so it reports false
// if the stack is not where we expect it.
func StackOf(entry api.Function) (Stack, bool) {
	handle := reflect.Indirect(reflect.ValueOf(entry))
	if handle.Kind() != reflect.Struct {
		return Stack{}, false
	}
	s := Stack{entry, handle.FieldByName("stack"), 1}
	if s.slice.Kind() == reflect.Slice && s.slice.Type().Elem().Kind() != reflect.Uint8 {
		s.slice, s.unit = handle.FieldByName("frames"), interpretedFrame
	}
	return s, s.slice.Kind() == reflect.Slice
}

// Size returns the bytes that the stack has grown to.
func (s Stack) Size() int { return s.slice.Cap() * s.unit }

// Next returns the size of the stack that would replace this one, or 0 if wazero
// would end the call instead.
func (s Stack) Next() int {
	const ceiling = 50_000_000
	if s.unit == 1 && s.Size() > ceiling {
		return 0
	}
	return 2 * s.Size()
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
