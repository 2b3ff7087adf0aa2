package mcpserver

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/ijfw/ijfw-wasm/internal/hostfs"
	"github.com/ijfw/ijfw-wasm/internal/size"
	"github.com/ijfw/ijfw-wasm/policy"
)

// What one reply may carry. An SVG file reaches the model as text, which costs
// it far more a byte.
const (
	maxImages   = 8
	maxPNGBytes = 3 * policy.MiB
	maxSVGBytes = 64 * policy.KiB
	maxSide     = 8000
	maxPixels   = 16 << 20
)

// What a script can make the search cost.
const (
	maxEntries = 10_000
	maxDepth   = 16
	maxReads   = 4 * maxImages
	maxNamed   = 10 // of the images left out
)

// imageKind is a format, and the room that a reply has for it.
type imageKind struct {
	name, mimeType string
	room           int64
	check          func([]byte) error
}

var (
	pngKind    = &imageKind{"PNG", "image/png", maxPNGBytes, checkPNG}
	svgKind    = &imageKind{"SVG", "image/svg+xml", maxSVGBytes, checkSVG}
	imageKinds = map[string]*imageKind{".png": pngKind, ".svg": svgKind}
)

type image struct {
	name string // within the scratch folder
	kind *imageKind
	data []byte
}

// gallery has the images of one call, and warnings about those left out.
type gallery struct {
	images   []image
	warnings []string
}

// stamps tell, by name, whether a file has changed since a search.
type stamps map[string]stamp

type stamp struct {
	size     int64
	modified time.Time

	// sum is set for a file so new that another write could get the same time.
	sum *[sha256.Size]byte
}

// clockStep is the coarsest step of file times, FAT's.
const clockStep = 2 * time.Second

// findImages returns the images in scratch that differ from before, and the
// stamps for the next search. It reads no other file and follows no link. Once
// ctx has ended it only takes stamps.
func findImages(ctx context.Context, scratch fs.FS, before stamps) (gallery, stamps) {
	s := search{scratch: scratch, before: before, after: stamps{}, spent: map[*imageKind]int64{}}
	entries, tooDeep := 0, false
	_ = fs.WalkDir(scratch, ".", func(name string, entry fs.DirEntry, err error) error {
		if entries++; entries > maxEntries {
			s.warn("only the first %d files and folders were searched for images", maxEntries)
			return fs.SkipAll
		}
		kind := imageKinds[strings.ToLower(path.Ext(name))]
		switch {
		case err != nil:
			s.leaveOut(name+"/*", err)
		case entry.IsDir() && strings.Count(name, "/") >= maxDepth:
			tooDeep = true
			return fs.SkipDir
		case !entry.IsDir() && kind != nil:
			s.leaveOut(name, s.consider(ctx, name, entry, kind))
		}
		return nil
	})
	if s.leftOut > maxNamed {
		s.warn("%d more images were left out", s.leftOut-maxNamed)
	}
	if tooDeep {
		s.warn("folders more than %d deep were not searched for images", maxDepth)
	}
	return s.gallery, s.after
}

type search struct {
	gallery
	scratch        fs.FS
	before, after  stamps
	spent          map[*imageKind]int64
	reads, leftOut int
}

func (s *search) warn(format string, args ...any) {
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

func (s *search) leaveOut(name string, why error) {
	if why == nil {
		return
	}
	if s.leftOut++; s.leftOut <= maxNamed {
		s.warn("the image %q was left out: %v", name, hostfs.Cause(why))
	}
}

// consider takes a file if it is new, or says why it cannot.
func (s *search) consider(ctx context.Context, name string, entry fs.DirEntry, kind *imageKind) error {
	if !entry.Type().IsRegular() {
		return errors.New("it is not a regular file")
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	now := stamp{size: info.Size(), modified: info.ModTime()}
	defer func() { s.after[name] = now }()
	read := sync.OnceValues(func() ([]byte, error) {
		fresh := time.Since(now.modified).Abs() < clockStep
		data, err := s.read(name, now.size)
		if fresh {
			now.sum = new(sha256.Sum256(data))
		}
		return data, err
	})
	if old, seen := s.before[name]; seen && old.size == now.size && old.modified.Equal(now.modified) {
		if old.sum == nil {
			return nil
		}
		if data, _ := read(); sha256.Sum256(data) == *old.sum {
			return nil
		}
	}

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case len(s.images) == maxImages, s.reads == maxReads:
		return fmt.Errorf("a reply holds at most %d", maxImages)
	case now.size > kind.room-s.spent[kind]:
		return fmt.Errorf("it has %s, and a reply holds %s of %s in all", size.Format(now.size), size.Format(kind.room), kind.name)
	}
	s.reads++
	data, err := read()
	if err == nil {
		err = kind.check(data)
	}
	if err == nil {
		s.spent[kind] += now.size
		s.images = append(s.images, image{name, kind, data})
	}
	return err
}

func (s *search) read(name string, size int64) ([]byte, error) {
	file, err := s.scratch.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
}

// decoding has one image in memory at a time, however many calls end together.
var decoding sync.Mutex

// checkPNG decodes the whole image, since a model's provider refuses the whole
// conversation for one that is broken.
func checkPNG(data []byte) error {
	header, err := png.DecodeConfig(bytes.NewReader(data))
	if err == nil {
		if w, h := header.Width, header.Height; w > maxSide || h > maxSide || w*h > maxPixels {
			return fmt.Errorf("it is %d by %d pixels, and the most is %d a side and %d in all", w, h, maxSide, maxPixels)
		}
		decoding.Lock()
		defer decoding.Unlock()
		_, err = png.Decode(bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("it is not a valid PNG file (%w)", err)
	}
	return nil
}

func checkSVG(data []byte) error {
	if !utf8.Valid(data) {
		return errors.New("it is not UTF-8 text")
	}
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Strict = false // for entities that the file declares
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	for root := ""; ; {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok && root == "" {
			root = start.Name.Local
		}
		switch {
		case errors.Is(err, io.EOF) && root == "svg":
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("it is not an SVG file: its root element is not <svg>")
		case err != nil:
			return fmt.Errorf("it is not a valid SVG file (%w)", err)
		}
	}
}
