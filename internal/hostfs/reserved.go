package hostfs

import "strings"

// The names of the folders that every runner keeps for itself, wherever it is
// told to put them.
const (
	// StateDir and LogDir, one in the other, hold the logs in a project or home folder.
	StateDir = ".ijfw"
	LogDir   = "run"

	// EntriesDir holds a cache's compiled code.
	EntriesDir = "ijfw-wasm-entries"

	// RunsDir holds the runs' folders. Where users have ids, a hyphen and the id follow.
	RunsDir = "ijfw-wasm-runs"
)

// Reserved reports whether a lower-case, slash-separated path ends in one of
// those names. It is how the folders of other runners are recognised.
func Reserved(path string) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	if id, ok := strings.CutPrefix(name, RunsDir+"-"); ok {
		return strings.Trim(id, "0123456789") == ""
	}
	return name == EntriesDir || name == RunsDir || strings.HasSuffix(path, "/"+StateDir+"/"+LogDir)
}
