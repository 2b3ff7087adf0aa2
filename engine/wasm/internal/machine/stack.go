package machine

import (
	"context"
	"reflect"
	"runtime"
	"runtime/debug"
)

// stackCeiling is the size beyond which both runtimes end a call rather than grow its stack.
const stackCeiling = 50_000_000

// Stack is a handle to an export, and with it a native stack. That lies on Go's
// heap, and the runtime replaces it with a larger one when it is full.
type Stack struct {
	entry    function
	call     call
	native   nativeStack
	measured bool
}

// call is the context of a call, which tells imports the caller. It is never done,
// because wazy would then end the call itself, at a point that depends on timing.
type call struct {
	context.Context
	caller any
}

// StackOf returns a new handle to an export, or nil if there is none of that name.
func StackOf(in Instance, export string) *Stack {
	s := &Stack{entry: in.ExportedFunction(export), call: call{Context: context.Background()}}
	if s.entry == nil {
		return nil
	}
	if handle := reflect.Indirect(reflect.ValueOf(s.entry)); handle.Kind() == reflect.Struct {
		s.native, s.measured = findStack(handle)
	}
	return s
}

// Call calls the export, with its arguments and then its results in values. Each
// [Import] that it reaches is given caller. A stack serves one call at a time.
func (s *Stack) Call(caller any, values []uint64) error {
	if s.measured {
		s.native.enter()
		defer s.native.leave()
	}
	s.call.caller = caller
	err := s.entry.CallWithStack(&s.call, values)
	s.call.caller = nil
	return err
}

// Measured reports whether the stack is where we expect it, since no runtime has
// an API for that. If it is not, its size reads as 0.
func (s *Stack) Measured() bool { return s.measured }

// Size returns the bytes that the stack has grown to, in this call or an earlier one.
func (s *Stack) Size() int {
	if !s.measured {
		return 0
	}
	return s.native.size()
}

// Next returns the size of the stack that would replace this one, or 0 if the
// runtime would end the call instead.
func (s *Stack) Next() int {
	if !s.measured || s.native.full() {
		return 0
	}
	return stackGrowth * s.Size()
}

// FreeMemory is [debug.FreeOSMemory], and reaches all stacks that are not in use.
func FreeMemory() {
	if poolsStacks {
		runtime.GC()
	}
	debug.FreeOSMemory()
}
