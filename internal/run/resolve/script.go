// Package resolve checks a caller's request and leaves an engine nothing to
// default or look up. Its errors are [*engine.Error] values.
package resolve

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/policy"
)

// MaxScript is the size of the largest script, in bytes.
const MaxScript = 16 * policy.MiB

func badRequest(format string, args ...any) error {
	return engine.Errorf(engine.CodeBadRequest, format, args...)
}

// Language returns the language that name spells or, if name is empty, the one
// that the extension of file stands for.
func Language(name, file string) (engine.Language, error) {
	switch strings.ToLower(name) {
	case "python", "py", "python3":
		return engine.Python, nil
	case "js", "javascript", "node":
		return engine.JavaScript, nil
	case "ts", "typescript":
		return engine.TypeScript, nil
	case "":
		return languageOfFile(file)
	}
	return "", engine.Errorf(engine.CodeBadLanguage, "unknown language %.80q: choose python, js or ts", name)
}

func languageOfFile(file string) (engine.Language, error) {
	switch strings.ToLower(filepath.Ext(file)) {
	case ".py":
		return engine.Python, nil
	case ".js", ".mjs", ".cjs":
		return engine.JavaScript, nil
	case ".ts", ".mts", ".cts", ".tsx", ".jsx":
		return engine.TypeScript, nil
	}
	if file == "" || file == engine.StdinFile {
		return "", engine.Errorf(engine.CodeBadLanguage, "no language was given: choose python, js or ts")
	}
	return "", engine.Errorf(engine.CodeBadLanguage,
		"cannot tell the language of %.200q, which does not end in .py, .js, .mjs, .cjs, .jsx, .ts, .mts, .cts or .tsx: choose python, js or ts", file)
}

// Script checks a script, its file name and its arguments, and returns the name
// as [engine.Request.File] wants it.
func Script(source, name string, args []string) (file string, err error) {
	if err := cmp.Or(Name("file name", name), checkTexts("arguments", len(args), maxArgs, args)); err != nil {
		return "", err
	}
	switch {
	case source == "" && name != "" && name != engine.StdinFile:
		return "", badRequest("the script %q is empty: give it code to run", name)
	case source == "":
		return "", badRequest("the script is empty: give it code to run")
	case len(source) > MaxScript:
		return "", badRequest("the script is larger than 16 MiB: move its data into a file that it reads")
	case hasNUL(name):
		return "", badRequest("the file name %q holds a NUL byte: remove it", name)
	}
	for i, arg := range args {
		if hasNUL(arg) {
			return "", badRequest("argument %d (%.80q) holds a NUL byte: pass binary data on stdin", i+1, arg)
		}
	}
	return scriptFile(name)
}

func scriptFile(name string) (string, error) {
	if name == "" || name == engine.StdinFile {
		return name, nil
	}
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		if path, err := hostfs.Real(name); err == nil {
			return path, nil
		}
	}
	base := filepath.Base(name)
	if base == "." || base == ".." || base == string(filepath.Separator) {
		return "", badRequest("the file name %q names a folder: give a name such as main.py", name)
	}
	return base, nil
}

func hasNUL(s string) bool { return strings.IndexByte(s, 0) >= 0 }
