package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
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
	maxReads = 4 * maxImages
	maxNamed = 10 // of the images left out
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

// findImages returns the images among the files that a script made.
func findImages(ctx context.Context, scratch fs.FS, made []string) gallery {
	s := search{scratch: scratch, spent: map[*imageKind]int64{}}
	for _, name := range made {
		if kind := kindOf(name); kind != nil {
			s.leaveOut(name, s.consider(ctx, name, kind))
		}
	}
	if s.leftOut > maxNamed {
		s.warn("%d more images were left out", s.leftOut-maxNamed)
	}
	return s.gallery
}

func kindOf(name string) *imageKind { return imageKinds[strings.ToLower(path.Ext(name))] }

type search struct {
	gallery
	scratch        fs.FS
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

// consider takes a file, or says why it cannot.
func (s *search) consider(ctx context.Context, name string, kind *imageKind) error {
	if len(s.images) == maxImages || s.reads == maxReads {
		return fmt.Errorf("a reply holds at most %d", maxImages)
	}
	info, err := fs.Lstat(s.scratch, name)
	switch err = cmp.Or(ctx.Err(), err); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it is not a regular file")
	case info.Size() > kind.room-s.spent[kind]:
		return fmt.Errorf("it has %s, and a reply holds %s of %s in all", size.Format(info.Size()), size.Format(kind.room), kind.name)
	}
	s.reads++
	data, err := fs.ReadFile(s.scratch, name)
	if err == nil {
		err = kind.check(data)
	}
	if err == nil {
		s.spent[kind] += info.Size()
		s.images = append(s.images, image{name, kind, data})
	}
	return err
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
