package wasm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/cache"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/image"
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

// interpreter is a prepared language: compiled code and a booted memory.
type interpreter struct {
	lang    *language
	library library
	program *program
	image   *image.Image
	layout  layout
	idle    chan *instance // reset, and ready for a run

	// cacheErr says why the cache could not be used, when it could not.
	cacheErr error

	mapsCache bool // the image is a mapping of the cache's file
	borrowed  bool // the program is another interpreter's to close
}

// layout gives the addresses that the host needs in an image.
type layout struct {
	Start  int    // of the snapshot
	Output uint32 // of the output buffer
}

// prepare loads a language from the cache, which it fills first if need be.
// Without a usable cache it does all the work in memory.
func prepare(ctx context.Context, lang *language, cfg Config) (*interpreter, error) {
	lib, err := lang.library()
	if err != nil {
		return nil, err
	}
	announce := sync.OnceFunc(func() {
		if cfg.Preparing != nil {
			cfg.Preparing(lang.id)
		}
	})
	in := &interpreter{lang: lang, library: lib, idle: make(chan *instance, 2*runtime.GOMAXPROCS(0))}
	if cfg.CacheDir != "" {
		if err = in.loadCached(ctx, cfg.CacheDir, announce); err == nil {
			in.mapsCache = true
			return in, nil
		}
		in.cacheErr = fmt.Errorf("cannot use the cache: %w; set IJFW_WASM_CACHE to a folder of your own", err)
	}
	if err = ctx.Err(); err == nil {
		announce()
		err = in.build(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, in.close())
	}
	return in, nil
}

// loadCached keeps the compiled code and the image in separate entries, so that
// a change to the start-up files does not cost a compilation. It works on both at once.
func (in *interpreter) loadCached(ctx context.Context, root string, announce func()) error {
	store, err := cache.Open(root)
	if err != nil {
		return err
	}
	settled, codeErr := make(chan struct{}), make(chan error, 1) // in.program is set, or never will be
	go func() {
		settle := sync.OnceFunc(func() { close(settled) })
		defer settle()
		codeErr <- cachedProgram(ctx, store, in.lang, announce, func(p *program) {
			in.program = p
			settle()
		})
	}()

	name := cache.Name(string(in.lang.id)+"-image", imageVersion, reshape.Version, in.lang.module().SHA256, in.library.digest)
	missing := store.Load(name, in.openImage) != nil
	if <-settled; missing && in.program != nil {
		err = store.Use(ctx, name, func(dir string) error {
			announce()
			return in.saveImage(ctx, dir)
		}, in.openImage)
	}
	return cmp.Or(<-codeErr, err)
}

func (in *interpreter) saveImage(ctx context.Context, dir string) error {
	snapshot, addresses, err := in.boot(ctx)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(addresses)
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, layoutFile), encoded, 0o600),
		os.WriteFile(filepath.Join(dir, memoryFile), snapshot.Data, 0o600))
}

func (in *interpreter) openImage(dir string) error {
	encoded, err := os.ReadFile(filepath.Join(dir, layoutFile))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(encoded, &in.layout); err != nil {
		return err
	}
	in.image, err = image.Open(filepath.Join(dir, memoryFile), in.layout.Start)
	return err
}

// build makes in memory whatever the cache did not supply.
func (in *interpreter) build(ctx context.Context) (err error) {
	if in.program == nil {
		if in.program, err = uncachedProgram(ctx, in.lang); err != nil {
			return err
		}
	}
	snapshot, addresses, err := in.boot(ctx)
	if err != nil {
		return err
	}
	if in.image != nil { // the cache's, which has not given us its code
		_ = in.image.Close()
	}
	in.image, in.layout = image.FromSnapshot(snapshot), addresses
	return nil
}

// detach returns an interpreter that nothing done to the cache can harm, which
// may be in itself. A run that has in can carry on with it.
func (in *interpreter) detach(ctx context.Context) (*interpreter, error) {
	if !in.mapsCache {
		return in, nil
	}
	img, err := in.image.Copy()
	if img == in.image {
		return in, nil
	}
	in.closeIdle()
	next := &interpreter{
		lang: in.lang, library: in.library, program: in.program, borrowed: true,
		image: img, layout: in.layout, idle: make(chan *instance, cap(in.idle)),
	}
	if err != nil {
		if err := next.build(ctx); err != nil {
			return nil, err
		}
	}
	return next, nil
}

func (in *interpreter) closeIdle() {
	for {
		select {
		case inst := <-in.idle:
			inst.close()
		default:
			return
		}
	}
}

func (in *interpreter) close() (err error) {
	in.closeIdle()
	if in.image != nil {
		err = in.image.Close()
	}
	if in.program != nil && !in.borrowed {
		err = errors.Join(err, in.program.close())
	}
	return err
}
