package reshape_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/reshape"
	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

const page = 1 << 16

// Each sample takes two i32, a and b, and returns one. Its memory has one page of at most three.
var samples = map[string]string{
	// a[0] + (b ? a[60000] : 0), in bytes
	"far": "\x20\x00\x2d\x00\x00\x20\x01\x04\x7f\x20\x00\x2d\x00\xe0\xd4\x03\x05\x41\x00\x0b\x6a",
	// the same with an offset that is beyond any spare page
	"farther": "\x20\x00\x2d\x00\x00\x20\x01\x04\x7f\x20\x00\x2d\x00\xff\xff\x0f\x05\x41\x00\x0b\x6a",
	// a[0] = (a = b), in bytes; b ? 0 : a[8]
	"reassigned": "\x20\x00\x20\x01\x22\x00\x3a\x00\x00\x20\x01\x04\x7f\x41\x00\x05\x20\x00\x2d\x00\x08\x0b",
	// *(16 + 4) = a; *(i32*)20 + *(i32*)65532
	"static": "\x41\x10\x20\x00\x36\x02\x04\x41\x14\x28\x02\x00\x41\xfc\xff\x03\x28\x02\x00\x6a",
	// *(-4 + 8), which does not wrap
	"negative": "\x41\x7c\x28\x02\x08",
	// grow(a) * 100 + size()
	"grow": "\x20\x00\x40\x00\x41\xe4\x00\x6c\x3f\x00\x6a",
	// block (result i32) { 7; br_if a < b; drop; 9 }
	"valued": "\x02\x7f\x41\x07\x20\x00\x20\x01\x48\x0d\x00\x1a\x41\x09\x0b",
	// do a += 3 while (a < b)
	"loop": "\x03\x40\x20\x00\x41\x03\x6a\x22\x00\x20\x01\x49\x0d\x00\x0b\x20\x00",
}

func module(code string) *bin.Module {
	var m bin.Module
	m.Append(bin.TypeSection, []byte("\x60\x02\x7f\x7f\x01\x7f"))
	m.Append(bin.FunctionSection, []byte{0})
	m.Append(bin.MemorySection, []byte("\x01\x01\x03"))
	m.Append(bin.ExportSection, []byte("\x01f\x00\x00"))
	m.Append(bin.CodeSection, bin.AppendSized(nil, "\x00"+code+"\x0b"))
	return &m
}

func reshaped(t *testing.T, code string) *bin.Module {
	t.Helper()
	m := module(code)
	if err := reshape.Rewrite(m); err != nil {
		t.Fatal(err)
	}
	return m
}

// observe describes the result of a call in a new instance, and its first page afterwards.
func observe(t *testing.T, m *bin.Module, a, b uint32) string {
	t.Helper()
	rt := wazero.NewRuntime(t.Context())
	defer func() { _ = rt.Close(context.Background()) }()
	inst, err := rt.Instantiate(t.Context(), m.Encode())
	if err != nil {
		t.Fatal(err)
	}
	mem, _ := inst.Memory().Read(0, page)
	for i := range mem {
		mem[i] = byte(i % 251)
	}
	results, err := inst.ExportedFunction("f").Call(t.Context(), uint64(a), uint64(b))
	if err != nil {
		return "trap"
	}
	mem, _ = inst.Memory().Read(0, page)
	return fmt.Sprintf("%d, memory %x", int32(results[0]), crc32.ChecksumIEEE(mem))
}

func TestReshapedModuleComputesTheSame(t *testing.T) {
	for _, c := range []struct {
		name  string
		a, b  uint32
		traps bool
	}{
		{"far", 100, 1, false},
		{"far", page - 1, 0, false},
		{"far", 2 * page, 0, true},
		{"far", 0xffffffff, 0, true},
		{"farther", page - 1, 0, false},
		{"farther", 0, 1, true},
		{"reassigned", 5, 0, false},
		{"reassigned", 5, 0xfffffff0, false},
		{"static", 77, 0, false},
		{"negative", 0, 0, true},
		{"grow", 0, 0, false},
		{"grow", 2, 0, false},
		{"grow", 3, 0, false},
		{"valued", 1, 2, false},
		{"valued", 2, 1, false},
		{"loop", 1, 50, false},
	} {
		want, got := observe(t, module(samples[c.name]), c.a, c.b), observe(t, reshaped(t, samples[c.name]), c.a, c.b)
		if got != want || (got == "trap") != c.traps {
			t.Errorf("%+v: got %s, originally %s", c, got, want)
		}
	}
}

// branchOn returns code for `if (!(a OP b)) a = 99; return a`.
func branchOn(op bin.Op) string {
	a, b := "\x20\x00", "\x20\x01"
	if op >= bin.I64Eqz {
		a, b = a+"\xac", b+"\xac"
	}
	if op == bin.I32Eqz || op == bin.I64Eqz {
		b = ""
	}
	return "\x02\x40" + a + b + string(rune(op)) + "\x0d\x00\x41\xe3\x00\x21\x00\x0b\x20\x00"
}

func TestEveryComparisonBranchesAsBefore(t *testing.T) {
	for op := bin.I32Eqz; op <= bin.I64GeU; op++ {
		m := reshaped(t, branchOn(op))
		if !bytes.Contains(m[bin.CodeSection], []byte{byte(bin.If), bin.EmptyType, byte(bin.Else)}) {
			t.Errorf("the branch on %#x was left as it was", op)
		}
		for _, c := range [][2]uint32{{0, 0}, {1, 2}, {2, 1}, {0xffffffff, 1}} {
			if got, want := observe(t, m, c[0], c[1]), observe(t, module(branchOn(op)), c[0], c[1]); got != want {
				t.Errorf("%#x of %d: got %s, originally %s", op, c, got, want)
			}
		}
	}
}

func TestRewriteRefusesUnknownIndices(t *testing.T) {
	for _, code := range []string{"\x20\x02", "\x0c\x01"} { // the future zero; a label beyond the function's
		if err := reshape.Rewrite(module(code)); err == nil || !strings.Contains(err.Error(), "unknown index") {
			t.Errorf("%q: got %v", code, err)
		}
	}
}

func TestVersionFollowsOutput(t *testing.T) {
	sum := sha256.Sum256(reshaped(t, samples["far"]+samples["static"]+samples["grow"]+samples["loop"]+branchOn(bin.I32Eq)).Encode())
	if got := fmt.Sprintf("%d %x", reshape.Version, sum[:8]); got != "1 78c34de7eceb3c8a" {
		t.Errorf("the output has changed to %q: raise Version, so that cached code is rebuilt, and record it here", got)
	}
}
