package goja

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	watchInterval = 5 * time.Millisecond

	// garbageAllowance is what a script may allocate while the collector is busy.
	garbageAllowance = 256 << 20

	// maxLimit is more than any machine has, and keeps sums of limits from overflowing.
	maxLimit = 1 << 56
)

// hardCap is how much the OS lets the child grow. It stops the one allocation that
// is too quick for the watch. It is well above the limit because it counts address
// space: Go cannot move objects to close gaps, and in a program that links the C
// library each thread reserves 72 MiB.
func hardCap(limit int64) uint64 { return 2*uint64(min(limit, maxLimit)) + 1<<30 }

// memoryWatch holds the child to its limit, counted from what it had at its start.
type memoryWatch struct {
	base, limit int64
	exceeded    func() // does not return
	collecting  atomic.Bool
}

func newMemoryWatch(limit int64, exceeded func()) *memoryWatch {
	w := &memoryWatch{limit: min(limit, maxLimit), exceeded: exceeded}
	w.base = w.held()
	// Collect rarely while the heap is small, and hard as garbage nears the limit.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(w.base + w.limit)
	return w
}

func metric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// held is what Go has of the OS's memory, touched or not, garbage and stacks included.
func (w *memoryWatch) held() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64()-samples[1].Value.Uint64()) - w.base
}

// isOver reports whether a collection is needed to tell if the limit is passed.
// It ends a child that holds so much that waiting for one is unsafe.
func (w *memoryWatch) isOver() bool {
	held := w.held()
	if held > 2*w.limit+garbageAllowance {
		w.exceeded()
	}
	return held > w.limit
}

func (w *memoryWatch) watch() {
	for range time.Tick(watchInterval) {
		if w.isOver() && w.collecting.CompareAndSwap(false, true) {
			go func() {
				w.checkLive()
				w.collecting.Store(false)
			}()
		}
	}
}

// checkLive ends the child if what the script still uses is over the limit.
func (w *memoryWatch) checkLive() {
	const allocated = "/gc/heap/allocs:bytes"
	before := metric(allocated)
	runtime.GC()
	live := metric("/gc/heap/live:bytes") + metric("/memory/classes/heap/stacks:bytes")
	// The collector counts as live whatever was allocated while it ran.
	if live-(metric(allocated)-before) > w.limit {
		w.exceeded()
	}
}

// checkLast catches a script that went over between the last look and its end.
func (w *memoryWatch) checkLast() {
	if w.isOver() {
		w.checkLive()
	}
}
