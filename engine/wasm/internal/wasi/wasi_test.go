package wasi

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

func TestFilePositions(t *testing.T) {
	g := newGuest(t.Context(), t, Config{})
	fd := g.open("tmp/f", openCreate, rightRead|rightWrite, 0)
	g.write(fd, "hello")
	g.write(g.open("tmp/f", 0, rightWrite, flagAppend), " world")
	g.iovec(copy(g.mem[atData:], "W"))
	g.expect(vfs.OK, "fd_pwrite", fd, atIovec, 1, 6, atResult)
	if got := g.read(fd, 100); got != " World" {
		t.Errorf("read %q", got)
	}
	g.expect(vfs.OK, "fd_filestat_set_size", fd, 4)
	g.expect(vfs.OK, "fd_seek", fd, math.MaxUint64-1, io.SeekEnd, atResult)
	if got := g.read(fd, 100); got != "ll" {
		t.Errorf("read %q", got)
	}
	g.expect(vfs.OK, "chmod", fd, 0, 0, 0o4750)
	g.expect(vfs.OK, "fd_filestat_get", fd, atData)
	if st := g.mem[atData:]; st[16] != byte(vfs.Regular) || le.Uint32(st[20:]) != 0o750 || le.Uint64(st[32:]) != 4 {
		t.Errorf("filestat %v", st[:64])
	}
}

func TestArguments(t *testing.T) {
	g := newGuest(t.Context(), t, Config{})
	reader, writer := g.open("file", 0, rightRead, 0), g.open("tmp/f", openCreate, rightWrite, 0)
	g.iovec(1)
	end := uint64(len(g.mem))
	for _, tc := range []struct {
		name               string
		refused, permitted []uint64
		want               Errno
	}{
		{"fd_write", []uint64{reader, atIovec, 1, 0}, []uint64{writer, atIovec, 1, 0}, vfs.EBADF},
		{"fd_read", []uint64{writer, atIovec, 1, 0}, []uint64{reader, atIovec, 1, 0}, vfs.EBADF},
		{"fd_filestat_set_size", []uint64{reader, 0}, []uint64{writer, 0}, vfs.EINVAL},
		{"fd_allocate", []uint64{writer, 0, 1 << 40}, []uint64{writer, 0, 10}, vfs.ENOSPC},
		{"fd_write", []uint64{1, 8192, maxIovecs + 1, 0}, []uint64{1, 8192, maxIovecs, 0}, vfs.EINVAL},
		{"fd_seek", []uint64{1, 0, 0, 0}, []uint64{reader, 0, 0, 0}, vfs.ESPIPE},
		{"fd_tell", []uint64{99, 0}, []uint64{1<<32 | reader, 0}, vfs.EBADF},
		{"random_get", []uint64{end - 1, 2}, []uint64{end - 1, 1}, vfs.EFAULT},
		{"fd_prestat_get", []uint64{reader, 0}, []uint64{rootFD, 0}, vfs.EBADF},
		{"clock_time_get", []uint64{4, 0, 0}, []uint64{3, 0, 0}, vfs.EINVAL},
		{"fd_renumber", []uint64{reader, 1 << 30}, []uint64{reader, writer}, vfs.EBADF},
		{"fd_close", []uint64{rootFD}, []uint64{writer}, vfs.ENOTSUP},
	} {
		g.expect(tc.want, tc.name, tc.refused...)
		g.expect(vfs.OK, tc.name, tc.permitted...)
	}
	size := g.path("tmp/g")
	g.expect(vfs.EPERM, "path_symlink", atPath, 3, rootFD, atPath, size)
	g.expect(vfs.EPERM, "path_link", rootFD, 0, atPath, 3, rootFD, atPath, size)
	g.expect(vfs.OK, "path_create_directory", rootFD, atPath, size)
	g.expect(vfs.ENOTSOCK, "sock_send", 1, atIovec, 1, 0, 0)
}

func TestDescriptorsAreCapped(t *testing.T) {
	g := newGuest(t.Context(), t, Config{})
	for range maxDescriptors - 4 {
		g.open("file", 0, rightRead, 0)
	}
	g.expect(vfs.EMFILE, "path_open", rootFD, 0, atPath, g.path("file"), 0, rightRead, 0, 0, atResult)
	g.expect(vfs.OK, "fd_close", 10)
	if fd := g.open("file", 0, rightRead, 0); fd != 10 {
		t.Errorf("got descriptor %d", fd)
	}
}

func TestListingResumesInOrder(t *testing.T) {
	g := newGuest(t.Context(), t, Config{})
	want := []string{".", ".."}
	for i := range 50 {
		want = append(want, fmt.Sprint(i))
		g.expect(vfs.OK, "path_create_directory", rootFD, atPath, g.path(fmt.Sprint("tmp/", i)))
	}
	slices.Sort(want)
	fd := g.open("tmp", openDirectory, rightReaddir, 0)
	var got []string
	for cookie, used := uint64(0), uint64(90); used == 90; {
		g.expect(vfs.OK, "fd_readdir", fd, atData, 90, cookie, atResult)
		used = g.result()
		for rest := g.mem[atData:][:used]; len(rest) >= direntSize; {
			end := direntSize + int(le.Uint32(rest[16:]))
			if end > len(rest) {
				break
			}
			got, cookie, rest = append(got, string(rest[direntSize:end])), le.Uint64(rest), rest[end:]
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("listed %q", got)
	}
}

func TestStreams(t *testing.T) {
	stdin := strings.NewReader("abcdef")
	g := newGuest(t.Context(), t, Config{Stdin: struct{ io.Reader }{stdin}})
	g.write(1, "out")
	g.write(g.open("stderr", openCreate|openTruncate, rightWrite, 0), "err")
	g.write(g.open("null", 0, rightWrite, 0), "lost")
	if g.output != [3]string{"", "out", "err"} {
		t.Errorf("output %q", g.output)
	}
	if got := g.read(0, 2); got != "ab" || stdin.Len() != 4 {
		t.Errorf("read %q and left %d bytes", got, stdin.Len())
	}
	if rest, end := g.read(0, 9), g.read(0, 9); rest != "cdef" || end != "" {
		t.Errorf("read %q, then %q", rest, end)
	}
	g.expect(vfs.OK, "fd_fdstat_get", 1, atData)
	if g.mem[atData] == byte(vfs.Character) {
		t.Error("stdout passes for a terminal")
	}
}

func TestWaitsEndWithTheRun(t *testing.T) {
	stalled, feed := io.Pipe()
	defer func() { _ = feed.Close() }()
	for name, wait := range map[string]func(*guest) Errno{
		"sleep": func(g *guest) Errno { return g.sleep(math.MaxUint64, 0) },
		"stdin": func(g *guest) Errno { return g.call("fd_read", 0, atIovec, 1, atResult) },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		g := newGuest(ctx, t, Config{Stdin: stalled})
		until := g.now(clockMonotonic) + uint64(time.Millisecond)
		if errno := g.sleep(until, 1); errno != vfs.OK || g.now(clockMonotonic) < until {
			t.Errorf("a sleep until a set time ended early, with errno %d", errno)
		}
		g.iovec(1)
		time.AfterFunc(5*time.Millisecond, cancel)
		if errno := wait(g); errno != vfs.EINTR {
			t.Errorf("%s: errno %d", name, errno)
		}
	}
}

func TestDeterministicRunsRepeat(t *testing.T) {
	observe := func(cfg Config) string {
		g := newGuest(t.Context(), t, cfg)
		input := g.read(0, 4)
		g.expect(vfs.OK, "random_get", atData, 16)
		return fmt.Sprintf("%q %d %d %x %d", input, g.now(clockRealtime), g.now(clockMonotonic), g.mem[atData:][:16], g.charged)
	}
	first := observe(Config{Deterministic: true, Stdin: strings.NewReader("input")})
	if second := observe(Config{Deterministic: true, Stdin: iotest.OneByteReader(strings.NewReader("input"))}); first != second {
		t.Errorf("saw %s, then %s", first, second)
	}
	if once, again := observe(Config{}), observe(Config{}); once == again {
		t.Errorf("two ordinary runs both saw %s", once)
	}
	g := newGuest(t.Context(), t, Config{Deterministic: true})
	const day = uint64(24 * time.Hour)
	before := g.now(clockRealtime)
	if g.sleep(day, 0); g.now(clockRealtime) <= before+day {
		t.Error("the sleep did not advance the clock")
	}
}

func TestChargeCanStopALargeCall(t *testing.T) {
	var budget int64 = 2 * chunk / bytesPerUnit
	g := newGuest(t.Context(), t, Config{Charge: func(units int64) {
		if budget -= units; budget < 0 {
			panic("out of fuel")
		}
	}})
	defer func() {
		if recover() == nil || len(g.output[1]) != 2*chunk {
			t.Errorf("wrote %d bytes", len(g.output[1]))
		}
	}()
	g.write(1, strings.Repeat("x", 3*chunk))
}

// FuzzCalls makes any calls with any arguments. Whatever they were, the
// read-only file is intact afterwards.
func FuzzCalls(f *testing.F) {
	for i := range Functions {
		for _, arg := range []byte{0, 1, 3, 4, 5, 6, 254, 255} {
			f.Add(append([]byte{byte(i)}, slices.Repeat([]byte{arg}, 9)...), "tmp/f")
		}
	}
	f.Fuzz(func(t *testing.T, program []byte, memory string) {
		g := newGuest(t.Context(), t, Config{Deterministic: true})
		g.open("tmp/f", openCreate, rightRead|rightWrite, 0)
		g.open("tmp", 0, rightRead, 0)
		g.open("file", 0, rightRead, 0)
		copy(g.mem, memory)
		large := []uint64{uint64(len(g.mem)) - 1, math.MaxInt32, math.MaxUint32, math.MaxInt64, math.MaxUint64}
		for ; len(program) >= 10; program = program[10:] {
			fn := Functions[int(program[0])%len(Functions)]
			args := make([]uint64, len(fn.Params))
			for i := range args {
				if args[i] = uint64(program[1+i]); args[i] > 250 {
					args[i] = large[args[i]-251]
				}
			}
			fn.Call(g.s, g.mem, args)
		}
		file, errno := g.s.fs.Open("/", "file", vfs.Flags{Read: true})
		if errno != vfs.OK {
			t.Fatalf("open: errno %d", errno)
		}
		if n, _ := file.ReadAt(g.mem, 0); string(g.mem[:n]) != "text" {
			t.Errorf("the file now holds %q", g.mem[:n])
		}
	})
}
