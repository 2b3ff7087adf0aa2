package patch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha1" //nolint:gosec // It is how git names a file's contents.
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zlib"
)

const (
	// maxReversible is the largest old version that a binary change holds too, for "git apply -R".
	maxReversible = 1 << 20

	pieceSize = 64 << 10
	lineSize  = 52 // the bytes that one line encodes

	digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
)

// binaryWriter is the chain that a file's bytes pass through.
type binaryWriter struct {
	deflate *zlib.Writer
	lines   *bufio.Writer
}

func (w *writer) binaryChange(c Change) error {
	var ids [2][sha1.Size]byte
	for i, file := range []*File{c.Old, c.New} {
		if file == nil {
			continue
		}
		hash := sha1.New() //nolint:gosec // As above.
		fmt.Fprintf(hash, "blob %d\x00", file.Size)
		if err := file.copyTo(w.ctx, hash); err != nil {
			return err
		}
		hash.Sum(ids[i][:0])
	}
	w.printf("index %x..%x\nGIT binary patch\n", ids[0], ids[1])
	if err := w.literal(c.New); err != nil || c.Old != nil && c.Old.Size > maxReversible {
		return err
	}
	return w.literal(c.Old)
}

// literal writes a whole file, or an empty one for nil.
func (w *writer) literal(file *File) (err error) {
	if w.binary == nil {
		w.binary = &binaryWriter{zlib.NewWriter(nil), bufio.NewWriterSize(base85{w}, 100*lineSize)}
	}
	w.binary.deflate.Reset(w.binary.lines)
	w.printf("literal %d\n", cmp.Or(file, &File{}).Size)
	if file != nil {
		err = file.copyTo(w.ctx, w.binary.deflate)
	}
	err = cmp.Or(err, w.binary.deflate.Close(), w.binary.lines.Flush())
	w.printf("\n")
	return err
}

// base85 writes lines that each start with a letter for their number of bytes.
type base85 struct{ out io.Writer }

func (b base85) Write(p []byte) (int, error) {
	const lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var text []byte
	for line := range slices.Chunk(p, lineSize) {
		text = append(text, lengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var padded [4]byte
			copy(padded[:], group)
			n := binary.BigEndian.Uint32(padded[:])
			text = append(text, digits[n/(85*85*85*85)], digits[n/(85*85*85)%85], digits[n/(85*85)%85], digits[n/85%85], digits[n%85])
		}
		text = append(text, '\n')
	}
	_, err := b.out.Write(text)
	return len(p), err
}

func (file *File) copyTo(ctx context.Context, out io.Writer) error {
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	piece := make([]byte, min(file.Size, pieceSize))
	for left := file.Size; left > 0 && err == nil; left -= pieceSize {
		piece = piece[:min(left, pieceSize)]
		if _, err := io.ReadFull(r, piece); err != nil {
			return fmt.Errorf("reading %q: %w", file.Path, err)
		}
		_, err = out.Write(piece)
		err = cmp.Or(err, context.Cause(ctx))
	}
	return err
}

// SameContents reports whether two files hold the same bytes.
func SameContents(ctx context.Context, a, b *File) (bool, error) {
	if a.Size != b.Size {
		return false, nil
	}
	r, err := b.Open()
	if err != nil {
		return false, err
	}
	defer r.Close()
	c := comparer{other: r, piece: make([]byte, min(a.Size, pieceSize))}
	if err := a.copyTo(ctx, &c); err != nil && !c.differs {
		return false, err
	}
	return !c.differs, nil
}

// comparer fails at the first write that differs from what it reads.
type comparer struct {
	other   io.Reader
	piece   []byte
	differs bool
}

func (c *comparer) Write(p []byte) (int, error) {
	n, err := io.ReadFull(c.other, c.piece[:len(p)])
	if c.differs = err == nil && !bytes.Equal(p, c.piece[:n]); c.differs {
		return 0, io.ErrShortWrite
	}
	return n, err
}
