// Package hostfs resolves and compares host paths, and opens the folders that a
// runner keeps for itself.
package hostfs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// CacheDir returns the default folder for compiled code, or "" if there is none.
func CacheDir() string {
	if dir := os.Getenv("IJFW_WASM_CACHE"); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "ijfw-wasm")
	}
	return ""
}

// PackagesDir returns the folder that packs are installed in by default, or "" if there is none.
func PackagesDir() string {
	if dir := os.Getenv("IJFW_WASM_PACKAGES"); dir != "" {
		return dir
	}
	var data string
	switch runtime.GOOS {
	case "windows":
		// Not in ijfw-wasm there, which is the cache.
		if data = os.Getenv("LocalAppData"); data != "" {
			return filepath.Join(data, "ijfw-wasm-packages")
		}
	case "darwin":
		data, _ = os.UserConfigDir()
	default:
		if data = os.Getenv("XDG_DATA_HOME"); !filepath.IsAbs(data) {
			if data, _ = os.UserHomeDir(); data != "" {
				data = filepath.Join(data, ".local", "share")
			}
		}
	}
	if data == "" {
		return ""
	}
	return filepath.Join(data, "ijfw-wasm", "packages")
}

// Real returns the absolute path of an existing file, with links resolved
// and each name as its folder lists it.
func Real(path string) (string, error) {
	var err error
	switch {
	case runtime.GOOS == "windows":
		path, err = filepath.Abs(path)
	case !filepath.IsAbs(path):
		// filepath.Abs would cancel "link/..", which the kernel does not.
		var dir string
		dir, err = os.Getwd()
		path = dir + "/" + path
	}
	if err != nil {
		return "", err
	}
	if path, err = Follow(path); err != nil || !maySecondName(path) {
		return path, err
	}
	return listedPath(path)
}

// Planned is like [Real] for a path whose last parts may not exist yet.
func Planned(path string) (string, error) {
	if resolved, err := Real(path); err == nil {
		return resolved, nil
	}
	path, err := filepath.Abs(path)
	if err != nil || filepath.Dir(path) == path {
		return path, err
	}
	parent, err := Planned(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

// Within reports whether path is dir or lies under it. Both must be clean and
// absolute.
func Within(path, dir string) bool {
	const separator = string(filepath.Separator)
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || strings.HasPrefix(rest, separator) || strings.HasSuffix(dir, separator))
}

// Cause strips the operation and path from err, for a message that names the
// path in its own words.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
