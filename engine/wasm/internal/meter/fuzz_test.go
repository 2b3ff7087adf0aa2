package meter_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// FuzzRewrite meters any bytes. Whatever wazero accepts must then compute the same.
func FuzzRewrite(f *testing.F) {
	f.Add(onePage(sample()).Encode(), uint16(5), uint16(3), uint16(3000))
	f.Fuzz(func(t *testing.T, wasm []byte, a, b, c uint16) {
		if m, err := bin.Decode(wasm); err == nil {
			compare(t, m, a, b, c)
		}
	})
}

// FuzzRewriteBody varies one function alone, so more of its inputs are valid.
func FuzzRewriteBody(f *testing.F) {
	for _, s := range samples {
		f.Add(s.code, uint16(7), uint16(2), uint16(5000))
	}
	f.Fuzz(func(t *testing.T, code string, a, b, c uint16) { compare(t, onePage(sample(code)), a, b, c) })
}

func onePage(m *bin.Module) *bin.Module {
	m[bin.MemorySection] = []byte("\x01\x00\x01")
	return m
}

func compare(t *testing.T, m *bin.Module, a, b, c uint16) {
	plain, runnable := m.Encode(), isSafeToRun(m)
	if meter.Rewrite(m, meter.Options{IsolateRem: true}) != nil {
		return
	}
	out := m.Encode()
	if again, err := bin.Decode(out); err != nil || !bytes.Equal(again.Encode(), out) {
		t.Fatalf("the rewritten module does not survive decoding: %v", err)
	}
	if !runnable {
		return
	}
	original, err := load(t, plain)
	if err != nil {
		return
	}
	rewritten, err := load(t, out)
	if err != nil {
		t.Fatalf("only the original is accepted: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(original.ExportedFunctionDefinitions())) {
		// The metered one goes first, to show that the call ends.
		rewritten.ExportedGlobal(meter.FuelExport).(api.MutableGlobal).Set(1000)
		got, err := observe(t, rewritten, name, a, b, c)
		if errors.Is(err, errEmpty) {
			// It has changed its state, which the original cannot follow.
			if rewritten, err = load(t, out); err == nil {
				original, err = load(t, plain)
			}
			if err != nil {
				t.Fatal(err)
			}
		} else if want, _ := observe(t, original, name, a, b, c); got != want {
			t.Fatalf("%q: got %s, unmetered %s", name, got, want)
		}
	}
}

// isSafeToRun leaves out what would make wazero allocate without bound, and a
// start function, which would run before there is fuel.
func isSafeToRun(m *bin.Module) bool {
	n, bodies := m.Vector(bin.CodeSection)
	for range n {
		body := bin.Reader{Rest: bodies.Sized()}
		for range body.Count() {
			if body.U32() > 100 {
				return false
			}
			body.Byte()
		}
	}
	return m[bin.StartSection] == nil && m[bin.DataSection] == nil && bytes.Equal(m[bin.TableSection], sample()[bin.TableSection])
}

func load(t *testing.T, wasm []byte) (api.Module, error) {
	ctx := t.Context()
	rt := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter().WithMemoryLimitPages(4))
	t.Cleanup(func() { _ = rt.Close(context.Background()) })
	bulk := func(op func([]byte, uint32, uint32, uint32, func(int64)) error) any {
		return func(_ context.Context, m api.Module, a, b, n uint32) {
			mem, _ := m.Memory().Read(0, m.Memory().Size())
			if err := op(mem, a, b, n, func(int64) {}); err != nil {
				panic(err)
			}
		}
	}
	_, err1 := rt.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(func(v uint32) uint32 { return 2 * v }).Export("twice").Instantiate(ctx)
	_, err2 := rt.NewHostModuleBuilder(meter.ImportModule).
		NewFunctionBuilder().WithFunc(func() { panic(errEmpty) }).Export(meter.RefillImport).
		NewFunctionBuilder().WithFunc(bulk(meter.Copy)).Export(meter.CopyImport).
		NewFunctionBuilder().WithFunc(bulk(meter.Fill)).Export(meter.FillImport).Instantiate(ctx)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	m, err := rt.InstantiateWithConfig(ctx, wasm, wazero.NewModuleConfig().WithStartFunctions())
	if err == nil {
		mem := memoryOf(m)
		for i := range mem {
			mem[i] = byte(i % 251)
		}
	}
	return m, err
}

func memoryOf(m api.Module) (mem []byte) {
	defer func() { _ = recover() }() // wazero gives a typed nil for a module with no memory
	mem, _ = m.Memory().Read(0, m.Memory().Size())
	return mem
}

// observe calls an export, and describes its results and the memory afterwards.
func observe(t *testing.T, m api.Module, name string, a, b, c uint16) (string, error) {
	f := m.ExportedFunction(name)
	args := make([]uint64, len(f.Definition().ParamTypes()))
	copy(args, []uint64{uint64(a), uint64(b), uint64(c)})
	results, err := f.Call(t.Context(), args...)
	for i, value := range results {
		if types := f.Definition().ResultTypes(); i < len(types) && types[i] == api.ValueTypeI32 {
			results[i] = uint64(uint32(value))
		}
	}
	return fmt.Sprintf("%v, trap %t, memory %x", results, err != nil, crc32.ChecksumIEEE(memoryOf(m))), err
}
