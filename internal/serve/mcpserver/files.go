package mcpserver

import (
	"bytes"
	"fmt"
	"io/fs"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/policy"
)

// What one reply says of the files that a script made. Text is attached up to
// [Config.MaxText] in all.
const (
	maxFilesNamed = 200
	maxTextFile   = 8 * policy.KiB
)

// madeFile is one that a script made or changed in its scratch folder.
type madeFile struct {
	Name    string  `json:"name"`
	Bytes   int64   `json:"bytes"`
	Text    *string `json:"text,omitempty" jsonschema:"the whole file, if it is small text"`
	NotKept string  `json:"notKept,omitempty" jsonschema:"why it is not in filesDir"`
}

// describeFiles names the first of the files, with the text of those that fit in room.
func describeFiles(scratch fs.FS, made []string, room int64) (files []madeFile) {
	for _, name := range made[:min(len(made), maxFilesNamed)] {
		file := madeFile{Name: name}
		if info, err := fs.Lstat(scratch, name); err == nil && info.Mode().IsRegular() {
			if file.Bytes = info.Size(); file.Bytes <= min(room, maxTextFile) && kindOf(name) == nil {
				if data, err := fs.ReadFile(scratch, name); err == nil && utf8.Valid(data) && !bytes.ContainsRune(data, 0) {
					file.Text, room = new(string(data)), room-file.Bytes
				}
			}
		}
		files = append(files, file)
	}
	return files
}

// String quotes the name, which is the script's to choose.
func (f madeFile) String() string {
	if f.NotKept != "" {
		return fmt.Sprintf("%q (not kept: %s)", f.Name, f.NotKept)
	}
	return fmt.Sprintf("%q (%s)", f.Name, size.Format(f.Bytes))
}
