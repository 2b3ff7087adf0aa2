package wasmbin

import (
	"cmp"
	"runtime"
	"sync"
	"sync/atomic"
)

// EachBody visits 0 to n-1 on every processor, and returns the error of the lowest
// that fails. Each goroutine calls newVisitor once, so a visitor may keep scratch space.
func EachBody(n int, newVisitor func() func(i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			visit := newVisitor()
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				errs[i] = visit(i)
			}
		})
	}
	workers.Wait()
	return cmp.Or(errs...)
}

// SetCode makes bodies, each its locals and code, the module's code section.
func (m *Module) SetCode(bodies [][]byte) {
	const longestNumber = 5
	size := longestNumber
	for _, body := range bodies {
		size += longestNumber + len(body)
	}
	code := AppendU32(make([]byte, 0, size), uint32(len(bodies)))
	for _, body := range bodies {
		code = AppendSized(code, body)
	}
	m[CodeSection] = code
}
