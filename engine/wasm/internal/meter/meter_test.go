package meter_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// Each sample takes three i32 and returns one. Function 0 is the import
// env.twice, and the table's only entry is "indirect".
var samples = []struct{ name, code string }{
	// 1: while (a) { b += twice(a); a-- } return b
	{"sum", "\x02\x40\x03\x40\x20\x00\x45\x0d\x01\x20\x01\x20\x00\x10\x00\x6a\x21\x01\x20\x00\x41\x01\x6b\x21\x00\x0c\x00\x0b\x0b\x20\x01"},
	// 2: a ? tree(a-1) + tree(a-1) : 1, which has no loop
	{"tree", "\x20\x00\x04\x7f\x20\x00\x41\x01\x6b\x22\x00\x41\x00\x41\x00\x10\x02\x20\x00\x41\x00\x41\x00\x10\x02\x6a\x05\x41\x01\x0b"},
	// 3: a ? table[0](a-1) + 1 : 0
	{"indirect", "\x20\x00\x04\x7f\x20\x00\x41\x01\x6b\x41\x00\x41\x00\x41\x00\x11\x01\x00\x41\x01\x6a\x05\x41\x00\x0b"},
	{"spin", "\x03\x40\x0c\x00\x0b\x41\x00"},
	{"copy", "\x20\x00\x20\x01\x20\x02\xfc\x0a\x00\x00\x41\x00"},
	{"fill", "\x20\x00\x20\x01\x20\x02\xfc\x0b\x00\x41\x00"},
	// a %s b + a %u c + wrap(extend(a) %s extend(b)) + wrap(extend(a) %u extend(c))
	{"rem", "\x20\x00\x20\x01\x6f\x20\x00\x20\x02\x70\x6a\x20\x00\xac\x20\x01\xac\x81\xa7\x6a\x20\x00\xac\x20\x02\xac\x82\xa7\x6a"},
	// do { b += a } while (--a), left with b as the result of a branch by table to the function's own label
	{"table", "\x03\x7f\x02\x7f\x20\x01\x20\x00\x6a\x22\x01\x20\x00\x41\x01\x6b\x22\x00\x0e\x01\x02\x00\x0b\x0c\x00\x0b"},
}

const memorySize = 64 << 16

func sample(extra ...string) *bin.Module {
	var m bin.Module
	m.Append(bin.TypeSection, []byte("\x60\x01\x7f\x01\x7f"))
	m.Append(bin.TypeSection, []byte("\x60\x03\x7f\x7f\x7f\x01\x7f"))
	m.Append(bin.ImportSection, []byte("\x03env\x05twice\x00\x00"))
	m.Append(bin.TableSection, []byte("\x70\x00\x01"))
	m.Append(bin.MemorySection, []byte("\x00\x40"))
	m.Append(bin.ElementSection, []byte("\x00\x41\x00\x0b\x01\x03"))
	add := func(name, code string) {
		index := 1 + m.Append(bin.FunctionSection, []byte{1})
		m.Append(bin.ExportSection, bin.AppendU32(append(bin.AppendSized(nil, name), bin.KindFunc), index))
		m.Append(bin.CodeSection, bin.AppendSized(nil, "\x00"+code+"\x0b"))
	}
	for _, s := range samples {
		add(s.name, s.code)
	}
	for i, code := range extra {
		add(fmt.Sprint("extra", i), code)
	}
	return &m
}

func metered(t *testing.T, opts meter.Options) []byte {
	t.Helper()
	m := sample()
	if err := meter.Rewrite(m, opts); err != nil {
		t.Fatal(err)
	}
	return m.Encode()
}

var errEmpty = errors.New("out of fuel")

type outcome struct {
	value  uint32
	err    error
	memory [sha256.Size]byte
	fuel   int64
}

// call runs one export in a new instance whose memory holds noise. Fuel comes three units at a time.
func call(t *testing.T, module []byte, budget int64, name string, args ...uint64) (o outcome) {
	t.Helper()
	ctx := t.Context()
	rt := wazero.NewRuntime(ctx)
	defer func() { _ = rt.Close(ctx) }()
	var mem []byte
	var fuel api.MutableGlobal
	var granted int64
	refill := func() {
		used := granted - int64(fuel.Get())
		if used > budget {
			panic(errEmpty)
		}
		granted = min(used+3, budget)
		fuel.Set(uint64(granted - used))
	}
	charge := func(units int64) {
		if fuel.Set(fuel.Get() - uint64(units)); int64(fuel.Get()) < 0 {
			refill()
		}
	}
	bulk := func(op func([]byte, uint32, uint32, uint32, func(int64)) error) any {
		return func(_ context.Context, a, b, n uint32) {
			if err := op(mem, a, b, n, charge); err != nil {
				panic(err)
			}
		}
	}
	_, err1 := rt.NewHostModuleBuilder("env").NewFunctionBuilder().WithFunc(func(v uint32) uint32 { return 2 * v }).Export("twice").Instantiate(ctx)
	_, err2 := rt.NewHostModuleBuilder(meter.ImportModule).
		NewFunctionBuilder().WithFunc(refill).Export(meter.RefillImport).
		NewFunctionBuilder().WithFunc(bulk(meter.Copy)).Export(meter.CopyImport).
		NewFunctionBuilder().WithFunc(bulk(meter.Fill)).Export(meter.FillImport).Instantiate(ctx)
	inst, err3 := rt.Instantiate(ctx, module)
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Fatal(err)
	}
	mem, _ = inst.Memory().Read(0, memorySize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(mem)
	fuel, _ = inst.ExportedGlobal(meter.FuelExport).(api.MutableGlobal)
	results, err := inst.ExportedFunction(name).Call(ctx, args...)
	if o.err = err; err == nil {
		o.value = uint32(results[0])
	}
	if fuel != nil {
		o.fuel = granted - int64(fuel.Get())
	}
	o.memory = sha256.Sum256(mem)
	return o
}

func TestMeteredModuleComputesTheSame(t *testing.T) {
	const big = 3<<20 + 5
	plain, usual, isolated := sample().Encode(), metered(t, meter.Options{}), metered(t, meter.Options{IsolateRem: true})
	for _, c := range []struct {
		name    string
		a, b, c uint64
		fuel    int64
		traps   bool
	}{
		{"sum", 100, 7, 0, 101, false},
		{"tree", 10, 0, 0, 2047, false},
		{"indirect", 50, 0, 0, 51, false},
		{"table", 100, 7, 0, 100, false},
		{"rem", 0xfffffff1, 7, 11, 0, false},
		{"rem", 1, 0, 1, 0, true},
		{"copy", 10, 20, 100, 0, false},
		{"copy", 10, 1000, big, big / 64, false},
		{"copy", 1000, 10, big, big / 64, false},
		{"copy", 0, memorySize - 4096, 4097, 0, true},
		{"copy", 0xffffff00, 0, 4096, 0, true},
		{"fill", 3, 0x1ab, 100, 0, false},
		{"fill", 3, 0x1ab, big, big / 64, false},
		{"fill", 3, 0x100, big, big / 64, false},
		{"fill", memorySize - 4096, 1, 4097, 0, true},
	} {
		want := call(t, plain, 0, c.name, c.a, c.b, c.c)
		for _, module := range [][]byte{usual, isolated} {
			got := call(t, module, 1<<40, c.name, c.a, c.b, c.c)
			if got.value != want.value || got.memory != want.memory || (got.err != nil) != c.traps || (want.err != nil) != c.traps {
				t.Errorf("%+v: got %d, %v; unmetered %d, %v; same memory: %t", c, got.value, got.err, want.value, want.err, got.memory == want.memory)
			}
			if got.fuel != c.fuel {
				t.Errorf("%+v: used %d fuel", c, got.fuel)
			}
		}
	}
}

func TestFuelStopsEveryKindOfWork(t *testing.T) {
	module := metered(t, meter.Options{})
	for name, args := range map[string][]uint64{
		"sum": {1000, 0, 0}, "tree": {10, 0, 0}, "indirect": {1000, 0, 0}, "copy": {0, 1, 1 << 20}, "fill": {0, 1, 1 << 20},
	} {
		need := call(t, module, 1<<40, name, args...).fuel
		if o := call(t, module, need, name, args...); o.err != nil {
			t.Errorf("%s with the %d units that it needs: %v", name, need, o.err)
		}
		if o := call(t, module, need-1, name, args...); !errors.Is(o.err, errEmpty) {
			t.Errorf("%s with one unit less: %v", name, o.err)
		}
	}
	if o := call(t, module, 1000, "spin", 0, 0, 0); !errors.Is(o.err, errEmpty) {
		t.Errorf("an endless loop: %v", o.err)
	}
}

// A chain of functions that each call the next twice has no loop and no cycle,
// yet takes exponential time.
func TestCallTreesWithoutCyclesPay(t *testing.T) {
	var chain []string
	for i := range 60 {
		next := "\x41\x00\x41\x00\x41\x00\x10" + string(rune(len(samples)+2+i))
		chain = append(chain, next+next+"\x6a")
	}
	m := sample(append(chain, "\x41\x01")...)
	if err := meter.Rewrite(m, meter.Options{}); err != nil {
		t.Fatal(err)
	}
	if o := call(t, m.Encode(), 10_000, "extra0", 0, 0, 0); !errors.Is(o.err, errEmpty) {
		t.Errorf("2^60 calls: %v", o.err)
	}
	if o := call(t, m.Encode(), 10_000, "extra50", 0, 0, 0); o.err != nil || o.value != 1024 {
		t.Errorf("2^10 calls: %d, %v", o.value, o.err)
	}
}

func TestRewriteRefusesWhatItCannotMeter(t *testing.T) {
	for code, want := range map[string]string{
		"\x12\x01":                 "unsupported opcode", // a tail call
		"\xfe\x03\x00":             "unsupported opcode", // an atomic
		"\x41\x00\xfc\x11\x00":     "unsupported bulk",   // table.fill
		"\x42\x01\x24\x00\x41\x00": "unknown index",      // the future fuel global
		"\x41\x00\xd0\x70\x26\x00": "change to a table",
		"\x0c\x01":                 "unknown index", // a label beyond the function's
		"\x41\x00\x0b":             "after its end",
		"\x41\x00\x03\x00\x0b":     "unsupported type of loop",
		"\x20\x03":                 "unknown index",
	} {
		if err := meter.Rewrite(sample(code), meter.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", code, err, want)
		}
	}
}

func TestFunctionsKeepTheirNames(t *testing.T) {
	m := sample()
	m[bin.CustomSection] = []byte(bin.NamesHeader + "\x00\x02\x01m\x01\x0a\x01\x02\x07recurse")
	m, err := bin.Decode(m.Encode())
	if err != nil {
		t.Fatal(err)
	}
	if err := meter.Rewrite(m, meter.Options{}); err != nil {
		t.Fatal(err)
	}
	inst, err := load(t, onePage(m).Encode())
	if err != nil {
		t.Fatal(err)
	}
	if name := inst.ExportedFunction("tree").Definition().Name(); name != "recurse" {
		t.Errorf("function 2 is now named %q", name)
	}
}

func TestVersionFollowsOutput(t *testing.T) {
	sum := sha256.Sum256(slices.Concat(metered(t, meter.Options{}), metered(t, meter.Options{IsolateRem: true})))
	if got := fmt.Sprintf("%d %x", meter.Version, sum[:8]); got != "4 5f7fb9beafafe687" {
		t.Errorf("the output has changed to %q: raise Version, so that cached code is rebuilt, and record it here", got)
	}
}
