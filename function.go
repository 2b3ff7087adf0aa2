package ijfw

import (
	"context"
	"encoding/json"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/jsonvalue"
)

// Function is a Go function that a script can call, as host.NAME(...):
//
//	func(ctx context.Context, args []json.RawMessage) (any, error)
//
// args holds each argument as JSON, and is the function's to keep. Python's
// keyword arguments come last, as one object. The result is encoded as by
// [json.Marshal]. [Func] makes a Function from one with Go types.
//
// The text of an error or a panic reaches the script, in a HostError that it can
// catch. Arguments come from untrusted code, and the function runs with the
// program's own authority.
//
// ctx has the values of the caller's context and the run's deadline, and ends
// with the run. The script waits for each call, but a stop does not: a function
// that ignores ctx may still be running when Run returns. A function that serves
// several runs must be safe for concurrent use.
type Function = engine.Function

// Func makes a [Function] of f, whose one argument is decoded as by
// [json.Unmarshal]. If In is a struct, Python can pass its fields as keyword
// arguments, and those left out are zero; struct{} takes no argument.
//
// An unknown field, a value of the wrong type or range, and null where Go has no
// nil each raise a HostError that names it, and f is not called. A number
// decoded into an interface is a [json.Number].
func Func[In, Out any](f func(ctx context.Context, in In) (Out, error)) Function {
	if f == nil {
		return nil
	}
	return func(ctx context.Context, args []json.RawMessage) (any, error) {
		in, err := jsonvalue.Argument[In](args)
		if err != nil {
			return nil, err
		}
		return f(ctx, in)
	}
}
