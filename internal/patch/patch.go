// Package patch writes changes to files in the form that "git apply" takes.
//
// A patch is always valid UTF-8, so that JSON can carry it: a file that is not
// goes as binary data, and such a name is quoted.
package patch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
)

const (
	// MaxSize is the length of the longest patch, in bytes.
	MaxSize = 64 << 20

	// A larger file goes as binary data, which can be written a piece at a time.
	maxTextSize  = 16 << 20
	maxTextLines = 500_000
)

// ErrTooLarge says that a patch would pass [MaxSize].
var ErrTooLarge = fmt.Errorf("it would be longer than %d MiB", MaxSize>>20)

// Mode is one of the three that git knows.
type Mode uint32

// The modes.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Link       Mode = 0o120000
)

// File is one version of a file. The contents of a link are its target.
type File struct {
	Path string // slash-separated, from the project's root
	Mode Mode
	Size int64
	Open func() (io.ReadCloser, error)
}

// Change replaces Old with New. Either may be nil, and their paths may differ.
type Change struct {
	Old, New *File
	// SameContents spares the reading of both.
	SameContents bool
}

// InGitFolder reports whether a slash-separated path has a name that is .git on
// some file system. Git runs what it finds there, and refuses a patch that has one.
func InGitFolder(path string) bool {
	names := strings.FieldsFunc(hostfs.Fold(path), func(r rune) bool { return r == '/' || r == '\\' })
	return slices.ContainsFunc(names, func(name string) bool {
		name, _, _ = strings.Cut(name, ":")
		name = strings.TrimRight(name, ". ")
		return name == ".git" || name == "git~1"
	})
}

// Make returns the patch for a list of changes, or nothing: part of one would
// pass for the whole. It gives up soon after ctx ends.
func Make(ctx context.Context, changes []Change) (string, error) {
	w := &writer{ctx: ctx}
	for _, c := range changes {
		parts := []Change{c}
		if c.Old != nil && c.New != nil && (c.Old.Mode == Link) != (c.New.Mode == Link) {
			parts = []Change{{Old: c.Old}, {New: c.New}} // git cannot change a file's type
		}
		for _, part := range parts {
			if err := cmp.Or(w.change(part), w.err, context.Cause(ctx)); err != nil {
				return "", err
			}
		}
	}
	return w.out.String(), nil
}

type writer struct {
	ctx context.Context
	out strings.Builder
	err error

	binary *binaryWriter // made when first needed
}

func (w *writer) Write(p []byte) (int, error) {
	if w.out.Len()+len(p) > MaxSize {
		w.err = ErrTooLarge
	}
	if w.err != nil {
		return 0, w.err
	}
	return w.out.Write(p)
}

func (w *writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func (w *writer) change(c Change) error {
	from, to := cmp.Or(c.Old, c.New).Path, cmp.Or(c.New, c.Old).Path
	w.printf("diff --git %s %s\n", quote("a/"+from), quote("b/"+to))
	switch {
	case c.Old == nil:
		w.printf("new file mode %o\n", c.New.Mode)
	case c.New == nil:
		w.printf("deleted file mode %o\n", c.Old.Mode)
	case c.Old.Mode != c.New.Mode:
		w.printf("old mode %o\nnew mode %o\n", c.Old.Mode, c.New.Mode)
	}
	if from != to {
		w.printf("rename from %s\nrename to %s\n", quote(from), quote(to))
	}
	if c.SameContents {
		return nil
	}
	var texts [2][]byte
	for i, file := range []*File{c.Old, c.New} {
		var isText bool
		var err error
		if texts[i], isText, err = readText(file); err != nil {
			return err
		} else if !isText {
			return w.binaryChange(c)
		}
	}
	// The library's diff takes time in proportion to n log n, whatever the lines are.
	if hunks := diff.Diff("", texts[0], "", texts[1]); len(hunks) > 0 {
		w.printf("--- %s\n+++ %s\n", label("a/", c.Old), label("b/", c.New))
		_, _ = w.Write(hunks[bytes.Index(hunks, []byte("@@")):])
	}
	return nil
}

func readText(file *File) (text []byte, isText bool, err error) {
	if file == nil || file.Size > maxTextSize {
		return nil, file == nil, nil
	}
	r, err := file.Open()
	if err != nil {
		return nil, false, err
	}
	defer r.Close()
	text = make([]byte, file.Size)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, false, fmt.Errorf("reading %q: %w", file.Path, err)
	}
	return text, bytes.IndexByte(text, 0) < 0 && utf8.Valid(text) && bytes.Count(text, []byte("\n")) <= maxTextLines, nil
}

// label names a file above its hunks, where a tab ends a name that has spaces.
func label(prefix string, file *File) string {
	if file == nil {
		return "/dev/null"
	}
	name := quote(prefix + file.Path)
	if strings.Contains(name, " ") {
		name += "\t"
	}
	return name
}

// quote writes a path in C's manner, unless it reads the same without.
func quote(path string) string {
	odd := func(r rune) bool { return r == '"' || r == '\\' || r == utf8.RuneError || !unicode.IsPrint(r) }
	if !strings.ContainsFunc(path, odd) && strings.TrimSpace(path) == path {
		return path
	}
	out := []byte{'"'}
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		case c < ' ' || c > '~':
			out = fmt.Appendf(out, `\%03o`, c)
		default:
			out = append(out, c)
		}
	}
	return string(append(out, '"'))
}
