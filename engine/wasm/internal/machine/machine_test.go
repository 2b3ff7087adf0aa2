package machine

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/assets"
	bin "github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasmbin"
)

// descending exports descend(n), which calls the host, recurses n deep and returns n.
func descending() []byte {
	m := &bin.Module{
		bin.TypeSection:     {2, bin.FuncType, 0, 0, bin.FuncType, 1, bin.I32, 1, bin.I32},
		bin.ImportSection:   []byte("\x01\x04host\x05visit\x00\x00"),
		bin.FunctionSection: {1, 1},
		bin.ExportSection:   []byte("\x01\x07descend\x00\x01"),
	}
	m.SetCode([][]byte{{
		0,          // no locals
		0x10, 0x00, // visit()
		0x20, 0x00, 0x04, bin.I32, // if n
		0x20, 0x00, 0x41, 0x01, 0x6b, 0x10, 0x01, 0x10, 0x00, 0x41, 0x01, 0x6a, // descend(n-1) + 1, with a visit between
		0x05, 0x41, 0x00, 0x0b, 0x0b, // else 0
	}})
	return m.Encode()
}

// visitor is a caller. Like the engine's, it is a context.
type visitor struct {
	context.Context
	visit func()
}

var imports = []Import{{Module: "host", Name: "visit", Call: func(caller any, _ []uint64) {
	if v := caller.(*visitor); v.visit != nil {
		v.visit()
	}
}}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stored returns a folder from which module can be loaded.
func stored(t *testing.T, module []byte) string {
	t.Helper()
	if warning := Slowness(); warning != "" {
		t.Skip(warning)
	}
	dir := t.TempDir()
	p, err := Compile(t.Context(), imports, module, dir)
	must(t, err)
	defer p.Close()
	must(t, p.Store(t.Context(), module, dir))
	return dir
}

func load(t *testing.T, dir string) (*Program, *Stack) {
	t.Helper()
	p, err := Load(t.Context(), imports, dir)
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	in, err := p.Instantiate(nil)
	must(t, err)
	return p, StackOf(in, "descend")
}

func descend(t *testing.T, s *Stack, v *visitor, depth uint64) {
	t.Helper()
	values := []uint64{depth}
	if err := s.Call(v, values); err != nil || uint64(uint32(values[0])) != depth {
		t.Fatalf("descend(%d) = %d, %v", depth, values[0], err)
	}
}

// With another version wazero's loads are right but slow, and wazy is refused.
func TestTheRuntimeIsTheKnownVersion(t *testing.T) {
	if Version() != knownVersion {
		t.Errorf("%s is %s: check this package against its source, and then change knownVersion", Name, Version())
	}
}

func TestStoredModuleIsASkeleton(t *testing.T) {
	m, err := bin.Decode(assets.QuickJS().Wasm)
	must(t, err)
	m[bin.DataSection], m[bin.DataCountSection] = nil, nil
	module := m.Encode()
	dir := stored(t, module)
	if stored, _ := os.ReadFile(filepath.Join(dir, moduleFile)); len(stored) == 0 || len(stored) > len(module)/10 {
		t.Errorf("stored %d of %d bytes", len(stored), len(module))
	}
	p, err := Load(t.Context(), nil, dir)
	must(t, err)
	defer p.Close()

	for name := range cacheFiles(dir) {
		must(t, os.Remove(name))
	}
	if _, err := Load(t.Context(), nil, dir); err == nil {
		t.Error("code was accepted that the runtime had not stored for this processor")
	}
}

func TestAnUnknownVersionIsNotLeanedOn(t *testing.T) {
	real := version
	version = func() string { return "v9.9.9" }
	defer func() { version = real }()
	if Name == "wazy" {
		if _, err := Compile(t.Context(), imports, descending(), ""); err == nil || !strings.Contains(err.Error(), "v9.9.9") {
			t.Errorf("got %v", err)
		}
		return
	}
	p, s := load(t, stored(t, descending()))
	if descend(t, s, &visitor{}, 3); p.graft != nil {
		t.Error("its code was replaced")
	}
}

func TestDamagedCodeIsNotLoaded(t *testing.T) {
	dir := stored(t, descending())
	name := filepath.Join(dir, codeFile)
	whole, err := os.ReadFile(name)
	must(t, err)
	flipped := slices.Clone(whole)
	flipped[len(flipped)-1] ^= 1
	for _, content := range [][]byte{nil, whole[:len(whole)-1], flipped, append(slices.Clone(whole), 0)} {
		must(t, os.WriteFile(name, content, 0o600))
		if _, err := Load(t.Context(), imports, dir); err == nil {
			t.Errorf("%d damaged bytes were accepted for %d", len(content), len(whole))
		}
	}
	must(t, os.WriteFile(name, whole, 0o600))
	_, s := load(t, dir)
	descend(t, s, &visitor{}, 3)
}

// This is how code is loaded on macOS, on Windows and from a noexec mount.
func TestCopiedCodeRuns(t *testing.T) {
	dir := stored(t, descending())
	c, err := openCode(dir)
	must(t, err)
	f, err := os.Open(filepath.Join(dir, codeFile))
	must(t, err)
	defer f.Close()
	free(c.bytes)
	c.bytes, err = readCode(f, len(c.bytes))
	must(t, err)
	c.mapped = false

	p, err := loadModule(t.Context(), imports, dir)
	must(t, err)
	defer p.Close()
	must(t, p.replaceCode(c))
	must(t, os.Truncate(f.Name(), 0))
	must(t, p.Detach())
	in, err := p.Instantiate(nil)
	must(t, err)
	descend(t, StackOf(in, "descend"), &visitor{}, 3)
}

func TestDetachedCodeOutlivesItsFile(t *testing.T) {
	dir := stored(t, descending())
	p, s := load(t, dir)
	descend(t, s, &visitor{visit: func() { // in the middle of a call
		must(t, p.Detach())
		must(t, os.Truncate(filepath.Join(dir, codeFile), 0))
	}}, 100)
}

func TestCodeCanBeDetachedWhileItRuns(t *testing.T) {
	p, s := load(t, stored(t, descending()))
	detached := make(chan error, 1)
	go func() { detached <- p.Detach() }()
	for len(detached) == 0 {
		descend(t, s, &visitor{}, 1000)
	}
	must(t, <-detached)
}

func TestDetachNoticesAChangedFile(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux, since elsewhere code is copied when it is loaded")
	}
	for _, content := range []string{"", "short", strings.Repeat("long", 1<<16)} {
		dir := stored(t, descending())
		p, _ := load(t, dir)
		must(t, os.WriteFile(filepath.Join(dir, codeFile), []byte(content), 0o600))
		if p.Detach() == nil {
			t.Errorf("code that was replaced by %d bytes was accepted", len(content))
		}
	}
}

// wazy looks at a call's context at every 256th call to the host.
func TestOnlyTheHostEndsACall(t *testing.T) {
	_, s := load(t, stored(t, descending()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	descend(t, s, &visitor{ctx, runtime.Gosched}, 5000)

	err := s.Call(&visitor{ctx, func() { panic(ctx.Err()) }}, []uint64{5000})
	if err == nil || !strings.Contains(err.Error(), context.Canceled.Error()) {
		t.Errorf("after a panic in the host: %v", err)
	}
}

// The figures are those that "Host memory" in docs/security.md and the budget rest on.
func TestAStackIsBoundedCountedAndFreed(t *testing.T) {
	const most, withCopies = 100 << 20, 170 << 20
	heap := func() (stats runtime.MemStats) {
		FreeMemory()
		runtime.ReadMemStats(&stats)
		return stats
	}
	p, s := load(t, stored(t, descending()))
	descend(t, s, &visitor{}, 1)
	before := heap()

	size, next := s.Size(), s.Next()
	err := s.Call(&visitor{visit: func() {
		if s.Size() == size {
			return
		}
		if s.Size() < next || s.Size() > next+4096 {
			t.Errorf("it grew from %d to %d, where %d was foretold", size, s.Size(), next)
		}
		size, next = s.Size(), s.Next()
	}}, []uint64{1 << 30})
	if err == nil || !strings.Contains(err.Error(), "stack overflow") {
		t.Errorf("endless recursion ended with %v", err)
	}
	if size <= stackCeiling || size > most || next != 0 || s.Size() != size {
		t.Errorf("it ended at %d bytes with %d foretold, and now counts for %d", size, next, s.Size())
	}

	s = nil
	after := heap()
	if taken := after.TotalAlloc - before.TotalAlloc; taken < uint64(size) || taken > withCopies+uint64(size)/10 {
		t.Errorf("a stack of %d bytes took %d in all", size, taken)
	}
	if kept := int64(after.HeapAlloc - before.HeapAlloc); kept > 1<<20 {
		t.Errorf("%d bytes are still held", kept)
	}
	runtime.KeepAlive(p)
}

func TestAStackThatGrewUnseenIsCounted(t *testing.T) {
	_, s := load(t, stored(t, descending()))
	const depth, leastFrame = 100_000, 16
	if descend(t, s, &visitor{}, depth); s.Size() < depth*leastFrame {
		t.Errorf("after the call it counts for %d bytes", s.Size())
	}
}
