package wasm

import (
	"encoding/binary"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasi"
)

// callCost is the fuel that a system or service call costs before its work.
const callCost = 20

// hostFunction is an import. In params and results, i is an i32 and I an i64.
type hostFunction struct {
	module, name    string
	params, results string
	call            func(p *process, stack []uint64)
}

func hostFunctions() []hostFunction {
	functions := []hostFunction{
		{meter.ImportModule, meter.RefillImport, "", "", refuel},
		{meter.ImportModule, meter.CopyImport, "iii", "", bulk(meter.Copy)},
		{meter.ImportModule, meter.FillImport, "iii", "", bulk(meter.Fill)},
		{"ijfw", "call", "ii", "i", systemCall(callService)},
		{"ijfw", "reply", "i", "", copyReply},
		{"ijfw", "stack_extend", "i", "i", systemCall(extendStack)},
		{"ijfw", "thread_spawn", "ii", "i", systemCall(spawnThread)},
		{"ijfw", "thread_switch", "i", "", systemCall(switchThread)},
		{"wasi_snapshot_preview1", "proc_exit", "i", "", systemCall(exit)},
	}
	for _, f := range wasi.Functions {
		opens := f.Name == "path_open"
		functions = append(functions, hostFunction{f.Module, f.Name, f.Params, "i", systemCall(func(p *process, stack []uint64) {
			if opens && !p.mayOpen() {
				stack[0] = uint64(vfs.EMFILE)
				return
			}
			errno := f.Call(p.system, p.memory.Bytes(), stack)
			if errno == vfs.ENOSPC && p.files.DiskRefused() {
				p.memory.ForgetRefusal() // the later of the two limits is the one to name
			}
			stack[0] = uint64(errno)
		})})
	}
	return functions
}

// imports returns everything that a guest can import.
func imports() []machine.Import {
	functions := hostFunctions()
	all := make([]machine.Import, len(functions))
	for i, f := range functions {
		call := func(caller any, stack []uint64) { f.call(caller.(*process), stack) }
		all[i] = machine.Import{Module: f.module, Name: f.name, Params: f.params, Results: f.results, Call: call}
	}
	return all
}

// systemCall wraps a call that may block or have effects. What the script has
// printed gets out first, and a call that a stop cut short never returns to it.
func systemCall(call func(*process, []uint64)) func(*process, []uint64) {
	return func(p *process, stack []uint64) {
		p.drain()
		p.charge(callCost)
		p.checkpoint()
		call(p, stack)
		p.checkpoint()
		p.account()
	}
}

func refuel(p *process, _ []uint64) {
	if !p.topUp() {
		p.refill()
		p.system.Pump()
	}
}

func bulk(op func(mem []byte, dest, operand, size uint32, charge func(int64)) error) func(*process, []uint64) {
	return func(p *process, stack []uint64) {
		if err := op(p.memory.Bytes(), uint32(stack[0]), uint32(stack[1]), uint32(stack[2]), p.charge); err != nil {
			panic(err)
		}
	}
}

func exit(p *process, stack []uint64) { p.end(engine.ReasonExited, exitStatus(uint32(stack[0]))) }

// exitStatus keeps the low byte of a code, as POSIX does, on every host.
func exitStatus(code uint32) int { return int(code & 0xff) }

func callService(p *process, stack []uint64) {
	count := uint32(stack[1])
	if count == 0 || count > service.MaxArgs {
		panic(meter.ErrOutOfBounds)
	}
	vectors := p.span(uint32(stack[0]), count*8)
	args := make([][]byte, count)
	for i := range args {
		args[i] = p.span(binary.LittleEndian.Uint32(vectors[i*8:]), binary.LittleEndian.Uint32(vectors[i*8+4:]))
	}
	reply, err := p.services.Call(args[0], args[1:])
	if err != nil {
		p.reply = []byte(err.Error())
		stack[0] = uint64(^uint32(len(p.reply)))
		return
	}
	p.reply, stack[0] = reply, uint64(len(reply))
}

func copyReply(p *process, stack []uint64) {
	p.charge(int64(len(p.reply) / meter.BytesPerUnit))
	copy(p.span(uint32(stack[0]), uint32(len(p.reply))), p.reply)
	p.reply = nil
}

// span returns part of the guest's memory, or traps.
func (p *process) span(address, size uint32) []byte {
	mem := p.memory.Bytes()
	if uint64(address)+uint64(size) > uint64(len(mem)) {
		panic(meter.ErrOutOfBounds)
	}
	return mem[address:][:size:size]
}
