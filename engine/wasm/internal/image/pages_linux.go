package image

import (
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pageMap tells which pages of a mapping have been written, by the kernel's own
// record: see Documentation/admin-guide/mm/pagemap.rst.
type pageMap struct {
	file    *os.File
	canScan bool // the kernel has PAGEMAP_SCAN, which skips what is not mapped
	counts  bool // each first write in the trial showed in countFaults
}

// openPageMap returns nil unless the record proves right on a trial: emulators
// and sandboxes lack it, or describe other addresses.
func openPageMap() *pageMap {
	file, err := os.Open("/proc/self/pagemap")
	if err != nil {
		return nil
	}
	for _, canScan := range []bool{true, false} {
		if p := (&pageMap{file: file, canScan: canScan}); p.passesTrial() {
			return p
		}
	}
	_ = file.Close()
	return nil
}

func (p *pageMap) passesTrial() bool {
	size := os.Getpagesize()
	backing := anonymousFile(make([]byte, 4*size))
	if backing == nil {
		return false
	}
	defer func() { _ = backing.Close() }()
	space, err := reserve(8 * size)
	if err != nil {
		return false
	}
	defer release(space)
	if overlay(space[4*size:], backing) != nil {
		return false
	}
	value := 1 + space[4*size] // which maps the file's pages for reading
	p.counts = true
	for _, page := range []int{1, 2, 5, 7} {
		before := countFaults()
		space[page*size] = value
		p.counts = p.counts && countFaults() > before
	}
	var c changes
	return p.find(space, &c) && slices.Equal(c.spans, []span{{size, 3 * size}, {5 * size, 6 * size}, {7 * size, 8 * size}})
}

// countFaults returns the page faults of all the threads that this process has had, or 0.
func countFaults() int64 {
	var usage unix.Rusage
	if unix.Getrusage(unix.RUSAGE_SELF, &usage) != nil {
		return 0
	}
	return int64(usage.Minflt) + int64(usage.Majflt) //nolint:unconvert // They have 32 bits on some systems.
}

// keepSmall bars huge pages from mem: the kernel makes those in the background, and
// they could then be written without a fault. It reports whether [countFaults] will
// from now on rise with each page of mem that becomes private.
func (p *pageMap) keepSmall(mem []byte) bool {
	if p == nil {
		return false
	}
	err := unix.Madvise(mem, unix.MADV_NOHUGEPAGE)
	return p.counts && (err == nil || errors.Is(err, unix.EINVAL)) // from a kernel that has none
}

// find sets c to the pages of mem that are private copies, and reports whether it could.
func (p *pageMap) find(mem []byte, c *changes) bool {
	if p == nil {
		return false
	}
	*c = changes{spans: c.spans[:0]}
	if p.canScan {
		return p.scan(mem, c)
	}
	return p.read(mem, c)
}

// scanRequest and scanRegion are the kernel's pm_scan_arg and page_region.
type (
	scanRequest struct {
		size, flags, start, end, walkEnd, regions, room, maxPages uint64
		inverted, allOf, anyOf, reported                          uint64
	}
	scanRegion struct{ start, end, categories uint64 }
)

func (p *pageMap) scan(mem []byte, c *changes) bool {
	const (
		pagemapScan = 0xc0606610
		ofFile      = 1 << 2
		present     = 1 << 3
		swapped     = 1 << 4
	)
	regions := scanBuffers.Get().(*[scanRoom]scanRegion) // on the heap, where it cannot move
	defer scanBuffers.Put(regions)
	base := uint64(uintptr(unsafe.Pointer(&mem[0])))
	req := scanRequest{
		size: uint64(unsafe.Sizeof(scanRequest{})), start: base, end: base + uint64(len(mem)),
		regions: uint64(uintptr(unsafe.Pointer(regions))), room: scanRoom, anyOf: present | swapped, reported: ofFile,
	}
	for ; req.start < req.end; req.start = req.walkEnd {
		n, _, errno := unix.Syscall(unix.SYS_IOCTL, p.file.Fd(), pagemapScan, uintptr(unsafe.Pointer(&req)))
		if errno != 0 || req.walkEnd <= req.start {
			return false
		}
		for _, r := range regions[:n] {
			c.add(span{int(r.start - base), int(r.end - base)}, r.categories&ofFile == 0)
		}
	}
	return true
}

// scanRoom is as many regions as the kernel gathers in one step.
const scanRoom = 512

var scanBuffers = sync.Pool{New: func() any { return new([scanRoom]scanRegion) }}

func (p *pageMap) read(mem []byte, c *changes) bool {
	const (
		entrySize = 8
		ofFile    = 1 << 61
		swapped   = 1 << 62
		present   = 1 << 63
	)
	size := os.Getpagesize()
	first := int64(uintptr(unsafe.Pointer(&mem[0])) / uintptr(size))
	var buffer [4096 * entrySize]byte
	for page, pages := 0, len(mem)/size; page < pages; {
		entries := buffer[:min(len(buffer), (pages-page)*entrySize)]
		if _, err := p.file.ReadAt(entries, (first+int64(page))*entrySize); err != nil {
			return false
		}
		for ; len(entries) > 0; entries, page = entries[entrySize:], page+1 {
			if e := binary.NativeEndian.Uint64(entries); e&(present|swapped) != 0 {
				c.add(span{page * size, (page + 1) * size}, e&ofFile == 0)
			}
		}
	}
	return true
}

func (p *pageMap) close() {
	if p != nil {
		_ = p.file.Close()
	}
}

// anonymousFile returns a file without a name that holds data, or nil.
func anonymousFile(data []byte) *os.File {
	fd, err := unix.MemfdCreate("ijfw-image", unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	f := os.NewFile(uintptr(fd), "ijfw-image")
	if _, err := f.Write(data); err != nil {
		_ = f.Close()
		return nil
	}
	return f
}
