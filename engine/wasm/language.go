package wasm

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"sync"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/mounts"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/tz"
	"github.com/ijfw/ijfw-wasm/guest"
)

// language says what an interpreter is made of.
type language struct {
	id      engine.Language
	title   string
	module  func() assets.Interpreter
	library func() (library, error)

	unmetered bool // see NewUnmetered
}

// library is the files that an interpreter boots from and imports.
type library struct {
	mounts []mounts.Library
	digest string // changes when any file does
}

var languages = []*language{
	{id: engine.Python, title: "Python", module: assets.Python, library: sync.OnceValues(pythonLibrary)},
	{id: engine.JavaScript, title: "JavaScript", module: assets.QuickJS, library: sync.OnceValues(javaScriptLibrary)},
}

func pythonLibrary() (library, error) {
	archive, sum := assets.PythonStdlib()
	stdlib, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return library{}, err
	}
	_, zonesSum := assets.Zoneinfo()
	digest, err := digestOf(guest.Python())
	return library{
		mounts: []mounts.Library{
			mounts.NewLibrary("/lib/python3.13", stdlib),
			mounts.NewLibrary("/lib/zoneinfo", tz.Files()),
			mounts.NewLibrary("/lib/ijfw", guest.Python()),
		},
		digest: sum + zonesSum + digest,
	}, err
}

func javaScriptLibrary() (library, error) {
	digest, err := digestOf(assets.NodePackages(), guest.JavaScript())
	return library{
		mounts: []mounts.Library{mounts.NewLibrary("/lib/node", assets.NodePackages()), mounts.NewLibrary("/lib/ijfw", guest.JavaScript())},
		digest: digest,
	}, err
}

func digestOf(trees ...fs.FS) (string, error) {
	sum := sha256.New()
	for _, tree := range trees {
		err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
			if err != nil || d.IsDir() {
				return err
			}
			data, err := fs.ReadFile(tree, name)
			sum.Write(fmt.Appendf(nil, "%q %d\n", name, len(data)))
			sum.Write(data)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
