// Package locale holds the host's side of JavaScript's Intl: locale data, sort keys
// and the boundaries of text. Nothing is read before it is asked for.
package locale

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"sync"

	"github.com/ijfw/ijfw-wasm/assets"
)

var files = sync.OnceValues(func() (map[string]*zip.File, error) {
	data := assets.Locales()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("the locale data is damaged: %w", err)
	}
	byName := make(map[string]*zip.File, len(archive.File))
	for _, file := range archive.File {
		byName[file.Name] = file
	}
	return byName, nil
})

// Data returns one file of the locale archive, or nothing if
// there is no such file.
func Data(name string) ([]byte, error) {
	byName, err := files()
	if err != nil || byName[name] == nil {
		return nil, err
	}
	file, err := byName[name].Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
