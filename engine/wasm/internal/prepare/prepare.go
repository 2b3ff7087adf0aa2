// Package prepare does what is done once for an image: it compiles the module, has
// it booted, and keeps both results in the cache. It runs no script.
package prepare

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/machine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/reshape"
)

// imageVersion changes whenever the host would boot a different image from the
// same files, or store it differently.
const imageVersion = 1

// The files of an image's cache entry.
const (
	memoryFile = "memory"
	layoutFile = "layout.json"
)

// Config is what a preparation needs from its engine.
type Config struct {
	CacheDir string // empty means that nothing is kept
	Imports  func() []machine.Import

	// Boot starts an interpreter whose Image holds only the module's data. It returns
	// all of the memory afterwards, and the address of the output buffer.
	Boot func(context.Context, *Prepared) (memory []byte, output uint32, err error)

	// Preparing is called when slow work starts, once for a preparation.
	Preparing func()

	// Base, if set, has the same module, and lends its compiled code. It must be closed last.
	Base *Slot
}

// Prepared is what a run starts from: compiled code and a booted memory.
type Prepared struct {
	Library Library
	Program *machine.Program
	Image   *image.Image
	Layout  Layout

	// CacheErr says why the cache could not be used, when it could not.
	CacheErr error

	src       Source
	cfg       Config
	mapsCache bool // the image is a mapping of the cache's file
	borrowed  bool // the program is another's to close
}

// Layout gives the addresses that the host needs in an image.
type Layout struct {
	Start  int    // of the snapshot
	Output uint32 // of the output buffer
}

// prepare loads an image from the cache, which it fills first if need be.
// Without a usable cache it does all the work in memory.
func prepare(ctx context.Context, src Source, cfg Config) (_ *Prepared, err error) {
	cfg.Preparing = sync.OnceFunc(cfg.Preparing)
	in := &Prepared{src: src, cfg: cfg}
	if cfg.CacheDir != "" {
		if err = in.loadCached(ctx); err == nil {
			in.mapsCache = true
			return in, nil
		}
		in.CacheErr = fmt.Errorf("cannot use the cache: %w; set IJFW_WASM_CACHE to a folder of your own", err)
	}
	in.Library, err = src.Library()
	if err = cmp.Or(err, ctx.Err()); err == nil {
		cfg.Preparing()
		err = in.build(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, in.close())
	}
	return in, nil
}

// loadCached keeps the compiled code and the image in separate entries, so that
// a change to the start-up files does not cost a compilation. It works on both at once.
func (in *Prepared) loadCached(ctx context.Context) error {
	store, err := cache.Open(in.cfg.CacheDir)
	if err != nil {
		return err
	}
	settled, codeErr := make(chan struct{}), make(chan error, 1) // in.Program is set, or never will be
	go func() {
		settle := sync.OnceFunc(func() { close(settled) })
		defer settle()
		if in.cfg.Base != nil {
			codeErr <- in.borrowProgram(ctx)
			return
		}
		codeErr <- in.src.cachedProgram(ctx, store, in.cfg, func(p *machine.Program) {
			in.Program = p
			settle()
		})
	}()

	if in.Library, err = in.src.Library(); err != nil {
		return cmp.Or(<-codeErr, err)
	}
	// Both runtimes should boot the same image, but a fault in one must not reach the other's runs.
	name := cache.Name(in.src.Name+"-image", imageVersion, machine.Name, reshape.Version, in.src.Module().SHA256, in.Library.Digest)
	missing := store.Load(name, in.openImage) != nil
	if <-settled; missing && in.Program != nil {
		err = store.Use(ctx, name, func(dir string) error {
			in.cfg.Preparing()
			return in.saveImage(ctx, dir)
		}, in.openImage)
	}
	return cmp.Or(<-codeErr, err)
}

func (in *Prepared) borrowProgram(ctx context.Context) error {
	base, err := in.cfg.Base.Get(ctx)
	if err == nil {
		in.Program, in.borrowed = base.Program, true
	}
	return err
}

// boot starts the interpreter from nothing and returns its memory.
func (in *Prepared) boot(ctx context.Context) (*image.Snapshot, Layout, error) {
	_, data, err := in.src.split()
	if err != nil {
		return nil, Layout{}, err
	}
	blank := image.FromSnapshot(data)
	defer func() { _ = blank.Close() }()
	memory, output, err := in.cfg.Boot(ctx, &Prepared{Library: in.Library, Program: in.Program, Image: blank})
	if err != nil {
		return nil, Layout{}, err
	}
	return &image.Snapshot{Start: data.Start, Data: memory[data.Start:]}, Layout{Start: data.Start, Output: output}, nil
}

func (in *Prepared) saveImage(ctx context.Context, dir string) error {
	snapshot, addresses, err := in.boot(ctx)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(addresses)
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, layoutFile), encoded, 0o600),
		os.WriteFile(filepath.Join(dir, memoryFile), snapshot.Data, 0o600))
}

func (in *Prepared) openImage(dir string) error {
	encoded, err := os.ReadFile(filepath.Join(dir, layoutFile))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(encoded, &in.Layout); err != nil {
		return err
	}
	in.Image, err = image.Open(filepath.Join(dir, memoryFile), in.Layout.Start)
	return err
}

// build makes in memory whatever the cache did not supply.
func (in *Prepared) build(ctx context.Context) (err error) {
	if in.Program == nil && in.cfg.Base != nil {
		err = in.borrowProgram(ctx)
	} else if in.Program == nil {
		in.Program, err = in.src.uncachedProgram(ctx, in.cfg.Imports())
	}
	if err != nil {
		return err
	}
	snapshot, addresses, err := in.boot(ctx)
	if err != nil {
		return err
	}
	if in.Image != nil { // the cache's, which has not given us its code
		_ = in.Image.Close()
	}
	in.Image, in.Layout = image.FromSnapshot(snapshot), addresses
	return nil
}

// detach returns code and an image that nothing done to the cache can harm, which
// may be in itself. A run that has in can carry on with it.
func (in *Prepared) detach(ctx context.Context) (*Prepared, error) {
	codeIsSafe := in.Program.Detach() == nil
	if codeIsSafe && !in.mapsCache {
		return in, nil
	}
	next := &Prepared{src: in.src, cfg: in.cfg, Library: in.Library, Layout: in.Layout}
	var err error
	if codeIsSafe {
		next.Program, next.borrowed = in.Program, true
		if next.Image, err = in.Image.Copy(); next.Image == in.Image {
			return in, nil
		}
	}
	if next.Program == nil || err != nil {
		if err := next.build(ctx); err != nil {
			return nil, errors.Join(err, next.close())
		}
	}
	return next, nil
}

func (in *Prepared) close() (err error) {
	if in.Image != nil {
		err = in.Image.Close()
	}
	if in.Program != nil && !in.borrowed {
		err = errors.Join(err, in.Program.Close())
	}
	return err
}
