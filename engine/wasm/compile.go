package wasm

// A script controls its whole instance, so nothing that it hands back may reach another
// run. What runs share is compiled here, by an instance that has seen one source and nothing else.

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/meter"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/reshape"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	// compiledVersion changes with the stored form of compiled, and with what the host charges a clean instance.
	compiledVersion = 1

	// leastShared is the size below which compiling to bytecode costs less than a clean instance does.
	leastShared = 512

	// maxCompiled is the size at which what a clean instance hands back is dropped.
	maxCompiled = 128 << 20
)

// compiled is what a clean instance made of a job, and what that took.
type compiled struct {
	code   []byte
	fuel   int64
	growth int64 // of its memory
}

const compiledTrailer = 16

func (c compiled) encode() []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(c.code, uint64(c.fuel)), uint64(c.growth))
}

func decodeCompiled(stored []byte) (_ compiled, ok bool) {
	size := len(stored) - compiledTrailer
	if size < 0 {
		return compiled{}, false
	}
	return compiled{
		code:   stored[:size:size],
		fuel:   int64(binary.LittleEndian.Uint64(stored[size:])),
		growth: int64(binary.LittleEndian.Uint64(stored[size+8:])),
	}, true
}

// compiler serves the jobs of one run or session.
type compiler struct {
	run         *process
	in          *interpreter
	memoryLimit int64
}

// compile answers a job alike whether or not the cache has it. The run pays the fuel that
// compiling takes either way, and an entry that the run could not have afforded is not used.
func (c *compiler) compile(job service.Job) ([]byte, error) {
	p, results := c.run, c.in.engine.results
	origin := c.origin(&job)
	shared := origin != ""
	if !job.TypeScript && (!shared || len(job.Source) < leastShared) {
		return nil, nil
	}
	key, err := c.key(job, origin)
	if err != nil {
		return nil, err
	}
	room := c.memoryLimit - int64(len(p.memory.Bytes()))
	var fuel int64
	if p.budget > 0 {
		fuel = max(p.budget-p.fuelUsed(), 1)
	}
	if shared {
		if hit, ok := decodeCompiled(results.Get(key, c.memoryLimit)); ok && hit.growth <= room && (fuel == 0 || hit.fuel < fuel) {
			p.charge(hit.fuel)
			return hit.code, nil
		}
	}

	made, err := c.compileCleanly(job, room, fuel)
	if err == nil && shared {
		results.Put(key, made.encode())
	}
	p.charge(made.fuel)
	switch {
	case !job.TypeScript:
		return made.code, nil // after a failure, the guest meets the same limit or fault for itself
	case errors.Is(err, errNoRoom):
		p.end(engine.ReasonMemory, engine.Stopped)
	}
	return made.code, err
}

// origin returns the host path of a job's source, which it reads if the job has none. Only the
// true text of a granted file that this run can read has one, and only such a job's result is shared.
func (c *compiler) origin(job *service.Job) string {
	if !strings.HasPrefix(job.Name, "/") {
		return ""
	}
	const mark = "\ufeff" // which a guest may have taken off
	limit, given := int(min(service.MaxSource, c.memoryLimit)), job.TypeScript || len(job.Source) > 0
	if given {
		limit = len(mark) + len(job.Source)
	}
	held, origin := c.run.files.ReadGranted(job.Name, limit)
	if !given {
		job.Source = held
		c.run.charge(int64(len(held) / meter.BytesPerUnit))
	} else if !bytes.Equal(held, job.Source) && !bytes.Equal(bytes.TrimPrefix(held, []byte(mark)), job.Source) {
		return ""
	}
	return origin
}

// key names a job's result. It includes the origin, so that a guess at the text of
// some other file never makes a hit, whose speed would confirm it.
func (c *compiler) key(job service.Job, origin string) (cache.Key, error) {
	image := c.in.image
	if job.TypeScript {
		image = typeScriptCompiler.image
	}
	library, err := image.Library()
	sum := sha256.New()
	sum.Write(fmt.Appendf(nil, "%d %d %d %s %s %s %s %q %q %q\n", compiledVersion, reshape.Version, meter.Version, machine.Name, runtime.GOARCH,
		image.Module().SHA256, library.Digest, origin, job.Name, job.Options))
	sum.Write(job.Source)
	return cache.Key(sum.Sum(nil)), err
}

var errNoRoom = errors.New("out of memory")

// compileCleanly does a job under the run's deadline, with the fuel and memory that the run
// has left. The instance has a fixed clock and seed, and no file but its libraries.
func (c *compiler) compileCleanly(job service.Job, room, fuel int64) (made compiled, err error) {
	in := c.in
	if job.TypeScript {
		if err := in.loadTypeScript(c.run.Context); err != nil {
			return made, err
		}
		in = in.typeScript
	} else if in, err = in.bareInterpreter(c.run.Context); err != nil {
		return made, err
	}
	size := int64(in.Image.Size())
	inst, err := in.acquire(int(min(size+room, c.run.share.helperLimit())))
	if err != nil {
		return made, err
	}
	defer in.giveBack(c.run.share.lease, inst)
	files := mounts.ForBoot(in.Library.Mounts)
	defer func() { _ = files.Close() }()
	p := newProcess(c.run.Context, inst, files, &engine.Request{Output: noOutput{}, Policy: policy.Policy{Deterministic: true, Fuel: fuel}})
	defer p.close()
	p.output = in.Layout.Output
	defer c.run.lendTo(p)()
	if !p.afford(int(size), 0) {
		return made, errNoRoom
	}
	p.services.Script = service.Script{Call: "compile", Source: job.Source, File: job.Name, Args: []string{job.Options}, MaxValue: maxCompiled}

	status, trap := p.callRun()
	made.fuel, made.growth = p.fuelUsed(), int64(len(p.memory.Bytes()))-size
	switch value := p.services.Script.Value; {
	case p.memory.Refused(), p.share.refusal != nil, p.reason == engine.ReasonMemory, len(value) == maxCompiled:
		return made, errNoRoom
	case trap != nil, status != 0:
		return made, fmt.Errorf("the %s compiler failed on %s", in.title, job.Name)
	default:
		made.code = append(make([]byte, 0, len(value)+compiledTrailer), value...)
		return made, nil
	}
}

type noOutput struct{}

func (noOutput) Write(context.Context, engine.Stream, []byte) error { return nil }
