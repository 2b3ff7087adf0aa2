package goja

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja/internal/vm"
)

const (
	watchInterval = 5 * time.Millisecond

	// maxLimit is more than any machine has, and keeps sums of limits from overflowing.
	maxLimit = 1 << 56
)

func outOfMemory(limit int64) vm.Outcome {
	return vm.Stopped(engine.ReasonMemory,
		fmt.Sprintf("the script needed more than its %.6g MiB of memory: raise --memory", float64(limit)/(1<<20)))
}

// hardCap is how much the OS lets the child grow. It stops the one allocation that
// is too quick for the watch. It is above the limit because Go takes memory in
// 64 MiB arenas and cannot move objects to close gaps.
func hardCap(limit int64) uint64 { return 2*uint64(min(limit, maxLimit)) + 256<<20 }

// memoryWatch holds the child to its limit, counted from what it had at its start.
type memoryWatch struct {
	base, limit int64
	exceeded    func() // does not return
	collecting  atomic.Bool
}

func newMemoryWatch(limit int64, exceeded func()) *memoryWatch {
	w := &memoryWatch{limit: min(limit, maxLimit), exceeded: exceeded}
	w.base = w.used()
	// Collect rarely while the heap is small, and hard before garbage reaches the limit.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(w.base + w.limit/4*3)
	return w
}

// used is what Go holds of the OS's memory, touched or not, stacks included.
func (w *memoryWatch) used() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64()-samples[1].Value.Uint64()) - w.base
}

// watch ends the child if it is over the limit even after a collection, or is so
// far over that waiting for one is unsafe.
func (w *memoryWatch) watch() {
	for range time.Tick(watchInterval) {
		switch used := w.used(); {
		case used > 2*w.limit:
			w.exceeded()
		case used > w.limit && w.collecting.CompareAndSwap(false, true):
			go w.collect()
		}
	}
}

func (w *memoryWatch) collect() {
	debug.FreeOSMemory()
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(live)
	if int64(live[0].Value.Uint64()+live[1].Value.Uint64())-w.base > w.limit {
		w.exceeded()
	}
	w.collecting.Store(false)
}

// checkLast catches a script that went far over between the last look and its end.
func (w *memoryWatch) checkLast() {
	if w.used() > 2*w.limit {
		w.exceeded()
	}
}
