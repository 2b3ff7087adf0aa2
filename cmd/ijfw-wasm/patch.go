package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

// checkPatchFile finds out before the run whether the patch can be saved. It leaves
// no new file, which the script might see, and spoils no old one.
func checkPatchFile(name string) error {
	if name == "" || name == "-" {
		return fmt.Errorf("--patch %q names no file: name one, or pass --overlay --json to print the patch", name)
	}
	info, err := os.Stat(name)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() { // opening a pipe twice would end its reader
		return nil
	}
	flags := os.O_WRONLY
	if errors.Is(err, fs.ErrNotExist) {
		flags |= os.O_CREATE | os.O_EXCL
	}
	file, err := os.OpenFile(name, flags, 0o666)
	if err != nil {
		return fmt.Errorf("cannot write the patch to %q (%w): name a writable file", name, hostfs.Cause(err))
	}
	_ = file.Close()
	if flags&os.O_CREATE != 0 {
		return os.Remove(name)
	}
	return nil
}

// savePatch leaves the whole patch in the file, or else nothing that could pass for it.
func savePatch(name string, res ijfw.Result) error {
	err := os.WriteFile(name, []byte(res.Patch), 0o666)
	if err == nil && !res.PatchFailed {
		return nil
	}
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(name)
	}
	if err == nil {
		return fmt.Errorf("no patch was written to %q", name)
	}
	return fmt.Errorf("cannot write the patch to %q: %w", name, hostfs.Cause(err))
}

// discardedChanges is the warning for changes that nobody will see.
func discardedChanges(changes []ijfw.Change) string {
	what := fmt.Sprintf("%q", changes[0].Path)
	if len(changes) > 1 {
		what += fmt.Sprintf(" and %d more", len(changes)-1)
	}
	return "the script changed " + what + " in its own copy of the project, which is gone: keep the changes with --patch FILE"
}
