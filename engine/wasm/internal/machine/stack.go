package machine

import (
	"reflect"

	"github.com/tetratelabs/wazero/api"
)

// Stack is a handle to an export, and with it a native stack: wazero gives each
// handle its own, on Go's heap, and replaces it with a larger one when it is full.
type Stack struct {
	api.Function
	bytes reflect.Value
}

// StackOf finds a handle's stack. wazero has no API for that, so it reports false
// if the stack is not where we expect it.
func StackOf(entry api.Function) (Stack, bool) {
	handle := reflect.Indirect(reflect.ValueOf(entry))
	if handle.Kind() != reflect.Struct || handle.FieldByName("stack").Kind() != reflect.Slice {
		return Stack{}, false
	}
	return Stack{entry, handle.FieldByName("stack")}, true
}

// Size returns the bytes that the stack has grown to.
func (s Stack) Size() int { return s.bytes.Len() }
