package wasm

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasi"
)

// fuelSlice is the fuel handed out at a time: about half a millisecond of work,
// which is how long a stop, or Go's collector, waits for a busy guest.
const fuelSlice = 100_000

// errUnwind is the panic that carries a run from a host function back to call.
// No guest code runs on the way, so a script cannot catch it.
var errUnwind = errors.New("the run was ended")

// errTimeLimit is the cause with which the policy's timeout ends a context.
var errTimeLimit = errors.New("time limit")

// process is an instance at work, with everything that the host holds for it.
// It is the caller that host functions are given.
type process struct {
	context.Context
	*instance
	files    *vfs.FS
	system   *wasi.System
	services service.Session
	reply    []byte // of the last service call
	threads  threads
	stacks   stacks
	share    share

	keepsFiles bool   // the caller takes what this run or call leaves in /scratch
	unkept     string // the link that the caller was last told of

	sink   engine.Output
	output uint32 // the address of the guest's output buffer; 0 until known

	budget   int64 // 0 when unlimited
	granted  int64
	withheld int64 // of what is granted, to be dealt out in smaller steps

	reason   engine.Reason // empty while the guest may go on
	exitCode int
}

func newProcess(ctx context.Context, inst *instance, files *vfs.FS, req *engine.Request) *process {
	p := &process{Context: ctx, instance: inst, files: files, sink: req.Output, budget: req.Policy.Fuel}
	p.stacks.budget, p.share = stackBudget(req.Policy.Memory), newShare(false)
	p.services.Charge = p.charge
	p.services.Functions = service.NewFunctions(ctx, req)
	p.services.StreamMemory = allowance(req.Policy.Memory)
	p.system = wasi.New(ctx, wasi.Config{
		FS:            files,
		Stdin:         req.Stdin,
		Deterministic: req.Policy.Deterministic,
		Charge:        p.charge,
		Threaded:      func() bool { return len(p.threads.all) > 0 },
		Idle:          p.services.Functions.Idle,
		ListingMemory: allowance(req.Policy.Memory),
		Write: func(fd int, data []byte) {
			p.write(engine.Stream(fd), data)
			p.checkpoint()
		},
	})
	// A step on the host's files can take far longer than its fuel says, so a stop does not wait for a refill.
	files.Meter(func(units int64) {
		p.charge(units)
		p.checkpoint()
	})
	p.services.System, p.services.Files, p.services.Request = p.system, files, req
	return p
}

// allowance is the host memory that a run may fill with compression streams, and
// again with the listings of open folders. The least admits two Brotli streams.
func allowance(memoryLimit int64) int {
	const least, most = 48 << 20, 256 << 20
	return int(min(max(memoryLimit/2, least), most))
}

func (p *process) close() {
	if programs := p.services.Programs.Host; programs != nil {
		programs.Close()
	}
	p.services.Close()
	p.system.Close()
}

// call calls an export that takes nothing, and returns its result if it has one.
func (p *process) call(name string) (uint32, error) {
	s := p.stackOf(name)
	if s == nil {
		return 0, errors.New("the module does not export " + name)
	}
	return p.callMain(s)
}

// callRun calls ijfw_run, on a stack that has already grown if there is one.
func (p *process) callRun() (uint32, error) {
	s := p.entry
	if p.entry = nil; s == nil {
		if s = p.stackOf("ijfw_run"); s == nil {
			return p.call("ijfw_run")
		}
	}
	code, err := p.callMain(s)
	if err == nil && s.Measured() && s.Size() <= maxKeptStack {
		p.entry = &nativeStack{Stack: s.Stack}
	}
	return code, err
}

func (p *process) callMain(s *nativeStack) (uint32, error) {
	defer p.threads.unwind()
	p.stacks = stacks{budget: p.stacks.budget, current: s}
	var stack [1]uint64
	err := s.Call(p, stack[:])
	return uint32(stack[0]), err
}

// end records why the run is over, unless that is known already.
func (p *process) end(reason engine.Reason, exitCode int) {
	if p.reason == "" {
		p.reason, p.exitCode = reason, exitCode
	}
}

// noticeContext ends the run if its context has ended.
func (p *process) noticeContext() {
	if p.Err() == nil {
		return
	}
	if errors.Is(context.Cause(p.Context), errTimeLimit) {
		p.end(engine.ReasonTimeout, engine.Stopped)
	} else {
		p.end(engine.ReasonCanceled, engine.Stopped)
	}
}

// checkpoint leaves the guest for good if the run is over.
func (p *process) checkpoint() {
	if p.noticeContext(); p.reason != "" {
		panic(errUnwind)
	}
}

func (p *process) fuelUsed() int64 { return p.granted - p.withheld - int64(p.fuel.Get()) }

// charge takes fuel for work that the host does on the guest's behalf.
func (p *process) charge(units int64) {
	left := int64(p.fuel.Get()) - units
	p.fuel.Set(uint64(left))
	if left < 0 && !p.topUp() {
		p.refill()
	}
}

// refill hands the guest its next slice of fuel, or ends the run.
func (p *process) refill() {
	p.drain()
	used := p.fuelUsed()
	next := int64(fuelSlice)
	if p.budget > 0 {
		next = min(next, p.budget-used)
	}
	p.granted = used + next
	p.deal(max(next, 0))
	if next < 0 {
		p.end(engine.ReasonFuel, engine.Stopped)
	}
	p.tickThreads()
	p.checkpoint()
	p.account()
}

// deal gives the guest what is left of its slice or, where its stack has to be
// watched, a part of that. The guest cannot tell the difference.
func (p *process) deal(left int64) {
	if p.withheld = 0; p.share.watched {
		p.withheld = max(left-watchSlice, 0)
	}
	p.fuel.Set(uint64(left - p.withheld))
}

// topUp deals out more of the slice, and reports false if that is used up.
func (p *process) topUp() bool {
	left := int64(p.fuel.Get()) + p.withheld
	if p.deal(left); left < 0 {
		return false
	}
	p.account()
	return true
}

// The guest's output buffer; see docs/contributing/guest-abi.md.
const (
	outputStream   = 0
	outputEnd      = 4
	outputDrained  = 8
	outputData     = 12
	outputCapacity = 65536
)

// drain takes what the guest has printed since the last time.
func (p *process) drain() {
	if p.output == 0 {
		return
	}
	buffer := p.memory.Bytes()[p.output:][:outputData+outputCapacity]
	end := min(binary.LittleEndian.Uint32(buffer[outputEnd:]), outputCapacity)
	drained := binary.LittleEndian.Uint32(buffer[outputDrained:])
	if drained >= end {
		return
	}
	binary.LittleEndian.PutUint32(buffer[outputDrained:], end)
	stream := engine.Stdout
	if binary.LittleEndian.Uint32(buffer[outputStream:]) == uint32(engine.Stderr) {
		stream = engine.Stderr
	}
	p.write(stream, buffer[outputData:][drained:end])
}

func (p *process) write(stream engine.Stream, data []byte) {
	err := p.sink.Write(p.Context, stream, data)
	switch {
	case errors.Is(err, engine.ErrOutputLimit):
		p.end(engine.ReasonOutput, engine.Stopped)
	case err != nil:
		p.noticeContext()
		p.end(engine.ReasonCanceled, engine.Stopped)
	}
}
