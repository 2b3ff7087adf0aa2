package plain

import (
	"context"
	"encoding/binary"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

// instanceKey finds the Instance in the context of a call.
type instanceKey struct{}

// linkServices supplies what the modules import beyond WASI; see docs/contributing/guest-abi.md.
// The host services are the engine's own. Everything else, such as threads, is refused.
func linkServices(ctx context.Context, rt wazero.Runtime, code wazero.CompiledModule) error {
	host := rt.NewHostModuleBuilder("ijfw")
	for _, f := range code.ImportedFunctions() {
		module, name, _ := f.Import()
		if module != "ijfw" {
			continue
		}
		serve := func(_ *Instance, stack []uint64) { stack[0] = uint64(vfs.ENOSYS) }
		switch name {
		case "call":
			serve = (*Instance).callService
		case "reply":
			serve = (*Instance).copyReply
		}
		call := api.GoFunc(func(ctx context.Context, stack []uint64) { serve(ctx.Value(instanceKey{}).(*Instance), stack) })
		host.NewFunctionBuilder().WithGoFunction(call, f.ParamTypes(), f.ResultTypes()).Export(name)
	}
	_, err := host.Instantiate(ctx)
	return err
}

func (in *Instance) callService(stack []uint64) {
	var args [][]byte
	for vectors := in.span(uint32(stack[0]), uint32(stack[1])*8); len(vectors) > 0; vectors = vectors[8:] {
		args = append(args, in.span(binary.LittleEndian.Uint32(vectors), binary.LittleEndian.Uint32(vectors[4:])))
	}
	reply, err := in.services.Call(args[0], args[1:])
	in.reply, stack[0] = reply, uint64(len(reply))
	if err != nil {
		in.reply = []byte(err.Error())
		stack[0] = uint64(^uint32(len(in.reply)))
	}
}

func (in *Instance) copyReply(stack []uint64) {
	copy(in.span(uint32(stack[0]), uint32(len(in.reply))), in.reply)
}

// span returns part of the guest's memory, or traps.
func (in *Instance) span(address, size uint32) []byte {
	data, ok := in.module.Memory().Read(address, size)
	if !ok {
		panic(meter.ErrOutOfBounds)
	}
	return data
}

// drain takes what waits in the guest's output buffer.
func (in *Instance) drain() {
	if in.output == 0 {
		return
	}
	const headerSize = 12
	header := in.span(in.output, headerSize)
	fd, end, drained := binary.LittleEndian.Uint32(header), binary.LittleEndian.Uint32(header[4:]), binary.LittleEndian.Uint32(header[8:])
	if drained < end {
		in.printed[fd] = append(in.printed[fd], in.span(in.output+headerSize+drained, end-drained)...)
		binary.LittleEndian.PutUint32(header[8:], end)
	}
}

// stream receives what the guest writes past its buffer.
type stream struct {
	in *Instance
	fd engine.Stream
}

func (s stream) Write(p []byte) (int, error) {
	s.in.drain()
	s.in.printed[s.fd] = append(s.in.printed[s.fd], p...)
	return len(p), nil
}
