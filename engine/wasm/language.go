package wasm

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"sync"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/prepare"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/tz"
	"github.com/ijfw/ijfw-wasm/guest"
	"github.com/ijfw/ijfw-wasm/internal/treesum"
)

// language is a kind of script, and the image that runs it.
type language struct {
	title string
	image prepare.Source
}

var javaScriptImage = prepare.Source{Name: "js", Module: assets.QuickJS, Library: sync.OnceValues(javaScriptLibrary)}

var languages = map[engine.Language]language{
	engine.Python:     {"Python", prepare.Source{Name: "python", Module: assets.Python, Library: sync.OnceValues(pythonLibrary)}},
	engine.JavaScript: {"JavaScript", javaScriptImage},
	engine.TypeScript: {"TypeScript", javaScriptImage},
}

// typeScriptCompiler is an image that runs no script, only the jobs of code.typescript.
var typeScriptCompiler = language{"TypeScript", prepare.Source{
	Name: "ts", CodeOf: "js", Module: assets.QuickJS, Library: sync.OnceValues(typeScriptLibrary),
}}

// syntaxOf returns what run.syntax tells the guest.
func syntaxOf(req *engine.Request) string {
	switch {
	case req.Language == engine.TypeScript:
		return "typescript"
	case req.AcceptTypeScript:
		return "either"
	}
	return ""
}

// lazyZip is an archive that is indexed when it is first opened, which a run on a booted image may never do.
type lazyZip struct{ index func() (*zip.Reader, error) }

func unzipped(archive []byte) fs.FS {
	return &lazyZip{sync.OnceValues(func() (*zip.Reader, error) { return zip.NewReader(bytes.NewReader(archive), int64(len(archive))) })}
}

func (z *lazyZip) Open(name string) (fs.File, error) {
	files, err := z.index()
	if err != nil {
		return nil, err
	}
	return files.Open(name)
}

func pythonLibrary() (prepare.Library, error) {
	archive, sum := assets.PythonStdlib()
	_, zonesSum := assets.Zoneinfo()
	digest, err := treesum.Of(guest.Python())
	return prepare.Library{
		Mounts: []mounts.Library{
			mounts.NewLibrary("/lib/python3.13", unzipped(archive)),
			mounts.NewLibrary("/lib/zoneinfo", tz.Files()),
			mounts.NewLibrary("/lib/ijfw", guest.Python()),
		},
		Digest: sum + zonesSum + digest,
	}, err
}

func javaScriptLibrary() (prepare.Library, error) {
	digest, err := treesum.Of(assets.NodePackages(), guest.JavaScript())
	return prepare.Library{
		Mounts: []mounts.Library{mounts.NewLibrary("/lib/node", assets.NodePackages()), mounts.NewLibrary("/lib/ijfw", guest.JavaScript())},
		Digest: digest,
	}, err
}

func typeScriptLibrary() (prepare.Library, error) {
	archive, sum := assets.TypeScript()
	digest, err := treesum.Of(guest.TypeScript())
	return prepare.Library{
		Mounts: []mounts.Library{mounts.NewLibrary("/lib/node", unzipped(archive)), mounts.NewLibrary("/lib/ijfw", guest.TypeScript())},
		Digest: sum + digest,
	}, err
}

// Libraries returns the files that a language's interpreter boots from, by guest path.
func Libraries(id engine.Language) (map[string]fs.FS, error) {
	trees := map[string]fs.FS{}
	lang, ok := languages[id]
	if !ok {
		return trees, nil
	}
	lib, err := lang.image.Library()
	if err != nil {
		return nil, err
	}
	for _, mount := range lib.Mounts {
		trees[mount.Guest] = mount.FS
	}
	return trees, nil
}
