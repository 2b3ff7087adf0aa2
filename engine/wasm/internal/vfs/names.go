package vfs

import (
	"runtime"
	"strings"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	maxName = 255

	// MaxPath is the length of the longest path, in bytes.
	MaxPath = 4095

	onWindows = runtime.GOOS == "windows"
)

// hostName returns the name under which the host stores a guest's name.
func hostName(name string) string {
	if onWindows {
		return escapeName(name)
	}
	return name
}

// guestName is the inverse of hostName.
func guestName(name string) string {
	if onWindows {
		return hostfs.Unescape(name)
	}
	return name
}

// escapeName takes from a name all that Windows would read as a separator,
// drive, stream, wildcard or device, so that it names an ordinary file.
func escapeName(name string) string {
	device := isDeviceName(name)
	var out strings.Builder
	for i, r := range name {
		forbidden := r < ' ' || strings.ContainsRune(`\:*?"<>|`, r)
		trimmed := i == len(name)-1 && (r == '.' || r == ' ')
		if forbidden || trimmed || (device && i == 0) {
			r += hostfs.EscapeBase
		}
		out.WriteRune(r)
	}
	return out.String()
}

func isDeviceName(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	stem = strings.ToUpper(strings.TrimRight(stem, " "))
	switch stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	if !strings.HasPrefix(stem, "COM") && !strings.HasPrefix(stem, "LPT") {
		return false
	}
	return utf8.RuneCountInString(stem) == 4 && strings.ContainsAny(stem[3:], "0123456789¹²³")
}

// Below reports whether the clean, slash-separated path is dir or lies in it,
// and returns what follows dir.
func Below(path, dir string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, dir)
	if !ok || rest == "" || strings.HasSuffix(dir, "/") {
		return rest, ok
	}
	return strings.CutPrefix(rest, "/")
}

func within(path, dir string) bool {
	_, ok := Below(path, dir)
	return ok
}

func join(dir, name string) string {
	if strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}
