package mcpserver

import (
	"bytes"
	"encoding/base64"
	"fmt"
	goimage "image"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/run/scratch"
)

const svg = `<svg xmlns="http://www.w3.org/2000/svg"/>`

func makePNG(width, height int) []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, goimage.NewGray(goimage.Rect(0, 0, width, height)))
	return b.Bytes()
}

// newImages searches a folder as a call does.
func newImages(t *testing.T, folder fs.FS, seen *scratch.Tracker) (gallery, *scratch.Tracker) {
	if seen == nil {
		seen = &scratch.Tracker{}
	}
	made, warnings := seen.Changed(folder)
	g := findImages(t.Context(), folder, made)
	g.warnings = append(g.warnings, warnings...)
	return g, seen
}

func names(g gallery) (list string) {
	for _, image := range g.images {
		list += image.name + " "
	}
	return strings.TrimSpace(list)
}

func TestImagesAreReturned(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{})
	write := func(name string, data []byte) string {
		return fmt.Sprintf("require('fs').writeFileSync(%q, Buffer.from(%q, 'base64'));", name, base64.StdEncoding.EncodeToString(data))
	}
	dot := makePNG(1, 1)
	a := c.js("", write("a.png", dot)+write("b c.svg", []byte(svg))+write("fake.png", []byte("text"))+write("/tmp/t.png", dot)+"process.exit(1)")
	contains(t, a.text, "[attached: a.png, b c.svg]", `"fake.png" was left out`)
	if len(a.attached) != 2 {
		t.Fatalf("attached: %v", a.attached)
	}
	picture, drawing := a.attached[0].(*mcp.ImageContent), a.attached[1].(*mcp.EmbeddedResource).Resource
	equal(t, picture.MIMEType+string(picture.Data), "image/png"+string(dot))
	equal(t, drawing.URI+" "+drawing.MIMEType+" "+drawing.Text, "scratch:///b%20c.svg image/svg+xml "+svg)

	equal(t, fmt.Sprint(c.js("s", write("a.png", dot)+write("fake.png", nil)).Images), "[a.png]")
	equal(t, c.js("s", "undefined").text, "[no output]")
	equal(t, fmt.Sprint(c.js("s", write("b.png", dot)).Images), "[b.png]")
	equal(t, fmt.Sprint(c.js("s", write("a.png", makePNG(2, 2))).Images), "[a.png]")
}

// watchedFS records what is opened.
type watchedFS struct {
	fs.FS
	opened []string
}

func (w *watchedFS) Open(name string) (fs.File, error) {
	w.opened = append(w.opened, name)
	return w.FS.Open(name)
}

func (w *watchedFS) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(w.FS, name) }
func (w *watchedFS) ReadLink(name string) (string, error)   { return fs.ReadLink(w.FS, name) }

func TestImagesAreCheckedAndCapped(t *testing.T) {
	t.Parallel()
	dot := makePNG(1, 1)
	files := &watchedFS{FS: fstest.MapFS{
		"a/UPPER.PNG":  {Data: dot},
		"b.svg":        {Data: []byte(`<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE svg [<!ENTITY e "x">]><!-- c --><svg>&e;</svg>`)},
		"cut.png":      {Data: dot[:len(dot)-16]},
		"cut.svg":      {Data: []byte("<svg><g>")},
		"data.bin":     {Data: dot},
		"heavy.png":    {Data: append(dot[:len(dot):len(dot)], make([]byte, maxPNGBytes)...)},
		"heavy.svg":    {Data: []byte(svg + strings.Repeat(" ", maxSVGBytes-100))},
		"html.svg":     {Data: []byte("<html><svg/></html>")},
		"too-wide.png": {Data: makePNG(maxSide+1, 1)},
		"wide.png":     {Data: makePNG(maxSide, 1)},
	}}
	g, _ := newImages(t, files, nil)
	equal(t, names(g), "a/UPPER.PNG b.svg wide.png")
	contains(t, strings.Join(g.warnings, "\n"), `"cut.png" was left out: it is not a valid PNG`, `"cut.svg" was left out: it is not a valid SVG`,
		`"heavy.png" was left out: it has 3MiB`, "64KiB of SVG in all", "root element", "8001 by 1 pixels")
	contains(t, strings.Join(files.opened, " "), "wide.png", "!data.bin", "!heavy")

	many := fstest.MapFS{strings.Repeat("d/", scratch.MaxDepth+1) + "deep.png": {Data: dot}}
	for i := range scratch.MaxEntries {
		many[fmt.Sprintf("f%05d.png", i)] = &fstest.MapFile{Data: dot}
	}
	g, _ = newImages(t, many, nil)
	equal(t, len(g.images), maxImages)
	equal(t, len(g.warnings), maxNamed+3)
	contains(t, strings.Join(g.warnings, "\n"), `"f00008.png" was left out: a reply holds at most 8`, "more images were left out", "only the first", "16 deep")
}

func TestImagesFollowNoLink(t *testing.T) {
	t.Parallel()
	scratch, outside := t.TempDir(), t.TempDir()
	for _, dir := range []string{scratch, outside} {
		equal(t, os.WriteFile(filepath.Join(dir, "real.svg"), []byte(svg), 0o600), nil)
	}
	for name, target := range map[string]string{"out.svg": filepath.Join(outside, "real.svg"), "in.svg": "real.svg", "folder": outside} {
		if err := os.Symlink(target, filepath.Join(scratch, name)); err != nil {
			t.Skipf("needs symbolic links: %v", err)
		}
	}
	g, _ := newImages(t, os.DirFS(scratch), nil)
	equal(t, names(g), "real.svg")
	contains(t, strings.Join(g.warnings, "\n"), `"in.svg" was left out: it is not a regular file`, `"out.svg"`)
}

func TestAnImageRewrittenWithinOneClockStepIsNew(t *testing.T) {
	t.Parallel()
	file := &fstest.MapFile{Data: []byte("<svg>1</svg>"), ModTime: time.Now()}
	scratch := fstest.MapFS{"a.svg": file}
	_, seen := newImages(t, scratch, nil)
	g, seen := newImages(t, scratch, seen)
	equal(t, names(g), "")
	file.Data = []byte("<svg>2</svg>")
	g, _ = newImages(t, scratch, seen)
	equal(t, names(g), "a.svg")
}

func TestNativeScriptsReturnImagesButNoLinksOrPipes(t *testing.T) {
	t.Parallel()
	runner, err := newRunner()
	if err != nil {
		t.Fatal(err)
	}
	defer runner.Close()
	if _, err := runner.Run(t.Context(), ijfw.Request{Engine: ijfw.EngineNative, Language: ijfw.Python, Script: "0"}); err != nil {
		t.Skipf("needs Python and a native wrapper: %v", err)
	}
	outside := filepath.Join(t.TempDir(), "outside.svg")
	equal(t, os.WriteFile(outside, []byte(svg), 0o600), nil)
	c := connect(t, Config{Engine: ijfw.EngineNative})
	a := c.call("run_python", args{"code": fmt.Sprintf(`import os
os.chdir(os.environ['HOME'])
open('real.svg', 'w').write(%q)
os.symlink(%q, 'link.svg')
os.mkfifo('pipe.png')`, svg, outside)})
	contains(t, a.text, "[attached: real.svg]", `"link.svg" was left out`, `"pipe.png" was left out`)
	equal(t, c.call("run_python", args{"code": "0", "session": "s"}).Code, ijfw.ErrUnsupported)
}
