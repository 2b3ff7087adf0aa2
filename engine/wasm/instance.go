package wasm

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/prepare"
)

// instance is a program with a memory of its own.
type instance struct {
	of      *prepare.Prepared
	module  machine.Instance
	memory  *image.Memory
	fuel    machine.Global
	globals []global
	entry   *nativeStack // that of ijfw_run, kept from the last run if it stayed small
}

// global is a mutable global and the value that it starts with.
type global struct {
	machine.Global
	initial uint64
}

// instantiate returns an instance whose memory is a copy of the image and can grow to limit bytes.
func instantiate(of *prepare.Prepared, limit int) (*instance, error) {
	memory, err := of.Image.NewMemory(limit)
	if err != nil {
		return nil, err
	}
	inst, err := bind(of, memory, of.Image.Size())
	if err != nil {
		memory.Release()
	}
	return inst, err
}

// bind returns an instance around the first size bytes of memory, which it does not change.
func bind(of *prepare.Prepared, memory *image.Memory, size int) (*instance, error) {
	module, err := of.Program.Instantiate(memory)
	if err != nil {
		return nil, err
	}
	inst := &instance{of: of, module: module, memory: memory, fuel: module.ExportedGlobal(meter.FuelExport).(machine.Global)}
	for i := 0; module.ExportedGlobal(meter.GlobalExport(i)) != nil; i++ {
		if g, ok := module.ExportedGlobal(meter.GlobalExport(i)).(machine.Global); ok {
			inst.globals = append(inst.globals, global{g, g.Get()})
		}
	}
	if missing := size - len(memory.Bytes()); missing > 0 {
		if _, ok := module.Memory().Grow(uint32(missing / image.PageSize)); !ok {
			inst.unbind()
			return nil, errors.New("the memory cannot grow to the size of its image")
		}
	}
	return inst, nil
}

// unbind frees all but the memory.
func (inst *instance) unbind() {
	_ = inst.module.Close(context.Background()) // it holds nothing that can fail to close
}

// close frees the instance. No call into it may be in progress.
func (inst *instance) close() {
	inst.unbind()
	inst.memory.Release()
}

// reset puts back every byte and global, and reports whether it could.
func (inst *instance) reset() bool {
	inst.resetGlobals()
	return inst.memory.Reset()
}

// resetGlobals gives the globals the values that they have between calls.
func (inst *instance) resetGlobals() {
	for _, g := range inst.globals {
		g.Set(g.initial)
	}
}

// pool is an image, and the instances of it that are ready for another run.
type pool struct {
	slot *prepare.Slot
	idle chan *instance

	imageSize atomic.Int64 // 0 until prepared
}

func newPool(src prepare.Source, cfg prepare.Config) *pool {
	return &pool{slot: prepare.NewSlot(src, cfg), idle: make(chan *instance, 2*runtime.GOMAXPROCS(0))}
}

func (p *pool) close() error {
	for {
		select {
		case inst := <-p.idle:
			inst.close()
		default:
			return p.slot.Close()
		}
	}
}

// acquire returns an instance in the state of the image. It prefers an idle one:
// filling a new one's table and faulting its pages in takes longer than a short script.
func (in *interpreter) acquire(limit int) (*instance, error) {
	select {
	case inst := <-in.pool.idle:
		if inst.of == in.Prepared && inst.memory.SetLimit(limit) {
			inst.memory.Untouched()
			return inst, nil
		}
		inst.close()
	default:
	}
	return instantiate(in.Prepared, limit)
}

// recycle resets an instance for another run, or frees it.
func (in *interpreter) recycle(inst *instance) {
	if inst.reset() {
		select {
		case in.pool.idle <- inst:
			return
		default:
		}
	}
	inst.close()
}
