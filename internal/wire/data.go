package wire

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing/fstest"
	"unicode/utf8"
)

// Inputs are a script's variables. Each holds a [json.RawMessage], so that no number is rounded.
type Inputs map[string]any

// UnmarshalJSON implements [json.Unmarshaler].
func (in *Inputs) UnmarshalJSON(text []byte) (err error) {
	if string(text) != "null" {
		*in, err = readObject(text, "an object", func(value []byte) (any, error) { return json.RawMessage(value), nil })
	}
	return err
}

// Files holds contents by name. In JSON each is text, or {"base64": "…"}.
type Files map[string][]byte

type encoded struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON writes a file as text if that keeps every byte.
func (f Files) MarshalJSON() ([]byte, error) {
	forms := make(map[string]any, len(f))
	for name, data := range f {
		if utf8.Valid(data) && !slices.Contains(data, 0) {
			forms[name] = string(data)
		} else {
			forms[name] = encoded{data}
		}
	}
	return Marshal(forms)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Files) UnmarshalJSON(text []byte) (err error) {
	if string(text) != "null" {
		*f, err = readObject(text, "an object of files", readFile)
	}
	return err
}

func readFile(value []byte) ([]byte, error) {
	var text string
	if value[0] == '"' {
		err := json.Unmarshal(value, &text)
		return []byte(text), err
	}
	var form map[string]*string
	if json.Unmarshal(value, &form) != nil || len(form) != 1 || form["base64"] == nil {
		return nil, errors.New(`must be text, or {"base64": "…"}`)
	}
	data, err := base64.StdEncoding.DecodeString(*form["base64"])
	if err != nil {
		return nil, fmt.Errorf("is not standard base64 with its padding (%w)", err)
	}
	return data, nil
}

// The caps on a request's files, of which listing a folder looks at every one.
const (
	maxFiles = 1000
	maxDepth = 16
)

// FS returns the files as a tree, or nil if there are none.
func (f Files) FS() (fs.FS, error) {
	if len(f) == 0 {
		return nil, nil
	}
	if len(f) > maxFiles {
		return nil, badRequest("files has %d, and %d is the most: send an archive, or grant their folder", len(f), maxFiles)
	}
	tree := fstest.MapFS{}
	for _, given := range slices.Sorted(maps.Keys(f)) {
		name := strings.TrimPrefix(strings.TrimPrefix(given, "/scratch/"), "./")
		if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "\\\x00") || len(name) > 1024 || strings.Count(name, "/") > maxDepth {
			return nil, badRequest(`files has the name %.80q: give a path in the scratch folder such as "a/b.csv", of up to 1,024 bytes and %d folders`, given, maxDepth)
		}
		if tree[name] != nil {
			return nil, badRequest("files has %.80q twice: leave one out", name)
		}
		tree[name] = &fstest.MapFile{Data: f[given]}
	}
	for name := range tree {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if tree[dir] != nil {
				return nil, badRequest("files has %.80q both as a file and as a folder: leave one out", dir)
			}
		}
	}
	return tree, nil
}
