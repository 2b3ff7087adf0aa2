package wasm

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// FuzzImports calls our own imports with any arguments, on a real instance whose
// output buffer has any fields. A call may trap, but never with a fault of Go's.
func FuzzImports(f *testing.F) {
	imports := slices.DeleteFunc(hostFunctions(), func(fn hostFunction) bool { return fn.module != "ijfw" })
	index := func(name string) byte {
		return byte(slices.IndexFunc(imports, func(fn hostFunction) bool { return fn.name == name }))
	}
	const callOfRunFile = "\x08\x00\x00\x00\x08\x00\x00\x00run.file"
	for i := range imports {
		for _, arg := range []byte{0, 1, 252, 255} {
			f.Add([]byte{byte(i), arg, arg, arg}, callOfRunFile, []byte{arg, 0, 0, 0, arg, arg, arg, arg, 1})
		}
	}
	f.Add([]byte{index("call"), 0, 1, 0, index("reply"), 252, 0, 0}, callOfRunFile, []byte{})
	f.Add([]byte{index("thread_spawn"), 1, 255, 0, index("refill"), 0, 0, 0, index("thread_switch"), 1, 0, 0}, "", []byte{})

	e := New(Config{CacheDir: testcache.Dir()})
	f.Cleanup(func() { _ = e.Close() })
	in, err := e.interpreter(f.Context(), engine.Python)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, program []byte, memory string, outputFields []byte) {
		inst, err := in.acquire(64 * policy.MiB)
		if err != nil {
			t.Fatal(err)
		}
		defer in.recycle(inst)
		files := mounts.ForBoot(in.Library.Mounts)
		defer func() { _ = files.Close() }()
		p := newProcess(t.Context(), inst, files, &engine.Request{Output: checkedOutput{t}, Policy: policy.Policy{Fuel: 2_000_000, Deterministic: true}})
		defer p.close()
		defer p.threads.unwind()
		p.output, p.services.Script.File = in.Layout.Output, "/script/main.py"

		mem := inst.memory.Bytes()
		copy(mem, memory)
		large := []uint64{uint64(p.output), uint64(len(mem)) - 1, uint64(len(mem)), math.MaxInt32, math.MaxUint32}
		for ; len(program) >= 4; program = program[4:] {
			copy(mem[p.output:][:outputData], outputFields)
			args := make([]uint64, 8)
			for i := range 3 {
				if args[i] = uint64(program[1+i]); args[i] > 250 {
					args[i] = large[args[i]-251]
				}
			}
			fn := imports[int(program[0])%len(imports)]
			err := trapOf(func() { fn.call(p, args) })
			if fault := runtime.Error(nil); errors.As(err, &fault) {
				t.Fatalf("%s%v: %v", fn.name, args, err)
			}
			if err != nil {
				break
			}
		}
		p.drain()
	})
}

func trapOf(call func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(error)
		}
	}()
	call()
	return nil
}

type checkedOutput struct{ t *testing.T }

func (o checkedOutput) Write(_ context.Context, stream engine.Stream, p []byte) error {
	if stream != engine.Stdout && stream != engine.Stderr {
		o.t.Errorf("%d bytes for stream %d", len(p), stream)
	}
	return nil
}
