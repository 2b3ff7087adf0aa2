package service

import (
	"bytes"
	"compress/gzip"
	"crypto/hmac"
	stdpbkdf2 "crypto/pbkdf2"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	xscrypt "golang.org/x/crypto/scrypt"
)

// codecRun is a session that records how it is charged, and stops past a budget.
type codecRun struct {
	Session
	used, largest, budget int64
}

type outOfFuel struct{}

func newCodecRun(t *testing.T) *codecRun {
	r := &codecRun{Session: Session{StreamMemory: 256 << 20}, budget: 1 << 40}
	r.Charge = func(units int64) {
		r.used, r.largest = r.used+units, max(r.largest, units)
		if r.used > r.budget {
			panic(outOfFuel{})
		}
	}
	t.Cleanup(r.Close)
	return r
}

func (r *codecRun) try(name string, values ...any) ([]byte, error) {
	args := make([][]byte, len(values))
	for i, value := range values {
		var ok bool
		if args[i], ok = value.([]byte); !ok {
			args[i] = fmt.Append(nil, value)
		}
	}
	return r.Call([]byte(name), args)
}

func (r *codecRun) must(t *testing.T, name string, values ...any) []byte {
	t.Helper()
	reply, err := r.try(name, values...)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return reply
}

func runsOutOfFuel(work func()) (stopped bool) {
	defer func() {
		if p := recover(); p != nil {
			if _, stopped = p.(outOfFuel); !stopped {
				panic(p)
			}
		}
	}()
	work()
	return false
}

// convert pushes data through a stream in pieces, and returns the output and any fault.
func (r *codecRun) convert(t *testing.T, kind string, data []byte, piece int) (result []byte, fault string) {
	t.Helper()
	handle := r.must(t, "codec.open", kind, 6, 15, "")
	defer r.must(t, "codec.close", handle)
	out := make([]byte, piece)
	for ended := false; !ended; {
		flush, read, written := 0, 0, 0
		if len(data) <= piece {
			flush = 4
		}
		reply := r.must(t, "codec.step", handle, flush, out, data[:min(piece, len(data))])
		if err := json.Unmarshal(reply, &[]any{&read, &written, &ended, &fault}); err != nil {
			t.Fatal(err)
		}
		data, result = data[max(read, 0):], append(result, out[:written]...)
	}
	return result, fault
}

func sampleText() (text []byte) {
	for i := range 20000 {
		text = fmt.Appendf(text, "line %d\n", i*i)
	}
	return text
}

func TestHashResumesFromItsState(t *testing.T) {
	r, text := newCodecRun(t), sampleText()
	for name, size := range map[string]int{"md5": 16, "sha512_224": 28, "sha3_256": 32, "shake_128": 500, "blake2b": 64, "blake2s": 32} {
		whole, parts := make([]byte, size), make([]byte, size)
		r.must(t, "hash.sum", name, whole, "", text)
		state := r.must(t, "hash.update", name, "", text[:1001])
		r.must(t, "hash.sum", name, parts, state, text[1001:])
		if !bytes.Equal(whole, parts) {
			t.Errorf("%s: %x in parts, %x whole", name, parts, whole)
		}
		if _, err := r.try("hash.sum", name, parts, state[1:], ""); err == nil {
			t.Errorf("%s took a state that was cut short", name)
		}
		for i := range state { // A forged state may give any digest, but no panic.
			forged := bytes.Clone(state)
			for _, forged[i] = range []byte{1, 0xff} {
				_, _ = r.try("hash.sum", name, parts, forged, "more")
			}
		}
	}
}

func TestKeysMatchTheLibraries(t *testing.T) {
	r, got := newCodecRun(t), make([]byte, 70)
	for _, key := range []string{"", "key", strings.Repeat("long", 40)} {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte("ab"))
		r.must(t, "hash.sum", "sha256", got[:32], r.must(t, "hash.update", "sha256", "", "a", key), "b", key)
		if !bytes.Equal(got[:32], mac.Sum(nil)) {
			t.Errorf("HMAC with %q = %x", key, got[:32])
		}
		r.must(t, "hash.pbkdf2", "sha256", got, key, "salt", 9)
		if want, _ := stdpbkdf2.Key(sha256.New, key, []byte("salt"), 9, 70); !bytes.Equal(got, want) {
			t.Errorf("PBKDF2 of %q = %x", key, got)
		}
		r.must(t, "hash.scrypt", got, make([]byte, 128*3*(16+2+2)), key, "salt", 16, 3, 2)
		if want, _ := xscrypt.Key([]byte(key), []byte("salt"), 16, 3, 2, 70); !bytes.Equal(got, want) {
			t.Errorf("scrypt of %q = %x", key, got)
		}
	}
	if _, err := r.try("hash.scrypt", got, make([]byte, 128*3*20-1), "", "", 16, 3, 2); err == nil {
		t.Error("scrypt took a work area that is too small")
	}
}

func TestLongWorkStopsInShortSteps(t *testing.T) {
	big := make([]byte, 16<<20)
	for _, call := range [][]any{
		{"hash.update", "sha1", "", big},
		{"hash.sum", "shake_256", big, "", ""},
		{"hash.pbkdf2", "sha1", big[:20], "", "", 1 << 31},
		{"hash.scrypt", big[:20], big, "", "", 8192, 8, 1},
		{"codec.step", 1, 4, big[:1<<20], big},
	} {
		r := newCodecRun(t)
		r.must(t, "codec.open", "Gzip", 6, 15, "")
		r.budget = 500_000
		if !runsOutOfFuel(func() { r.must(t, fmt.Sprint(call[0]), call[1:]...) }) || r.largest > 100_000 {
			t.Errorf("%s used %d units, %d at once", call[0], r.used, r.largest)
		}
	}
}

func TestStreamsRoundTrip(t *testing.T) {
	r, text := newCodecRun(t), sampleText()
	for packer, unpacker := range map[string]string{"Gzip": "Unzip", "Deflate": "Inflate", "DeflateRaw": "InflateRaw", "BrotliCompress": "BrotliDecompress"} {
		for _, piece := range []int{7, 1 << 20} {
			packed, _ := r.convert(t, packer, text, piece)
			if got, fault := r.convert(t, unpacker, packed, piece); !bytes.Equal(got, text) || fault != "" {
				t.Errorf("%s in pieces of %d: %d bytes, fault %q", packer, piece, len(got), fault)
			}
			if _, fault := r.convert(t, unpacker, packed[:len(packed)-9], piece); !strings.HasPrefix(fault, "Z_BUF_ERROR") {
				t.Errorf("%s cut short: fault %q", packer, fault)
			}
		}
	}
	packed, _ := r.convert(t, "Gzip", text, 4096)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(reader); err != nil || !bytes.Equal(got, text) {
		t.Errorf("compress/gzip read %d bytes: %v", len(got), err)
	}
}

func TestOpenStreamsAreCappedAndFreed(t *testing.T) {
	r, before := newCodecRun(t), runtime.NumGoroutine()
	for count := 0; ; count++ {
		handle, err := r.try("codec.open", "Gunzip", 6, 15, "")
		if err != nil {
			if count < 1000 || !strings.Contains(err.Error(), "too many") {
				t.Fatalf("after %d streams: %v", count, err)
			}
			break
		}
		r.must(t, "codec.step", handle, 0, make([]byte, 1), "\x1f")
	}
	r.must(t, "codec.close", 1)
	r.must(t, "codec.open", "Gunzip", 6, 15, "")
	r.Close()
	if after := runtime.NumGoroutine(); after > before {
		t.Errorf("%d goroutines are left of %d", after, before)
	}
}

func FuzzCodecServices(f *testing.F) {
	f.Add("hash.sum", "blake2s", []byte("b2s"), []byte("data"), uint8(32))
	f.Add("hash.update", "sha3_256", []byte{}, []byte("data"), uint8(0))
	f.Add("hash.hkdf", "shake_128", []byte("secret"), []byte("salt"), uint8(200))
	f.Add("hash.pbkdf2", "ripemd160", []byte("password"), []byte("salt"), uint8(3))
	f.Add("hash.scrypt", "2", []byte("password"), []byte("salt"), uint8(4))
	f.Add("codec.step", "Unzip", []byte{}, []byte("\x78\x9c\x4b\x04\x00\x00\x62\x00\x62"), uint8(15))
	f.Add("codec.step", "BrotliDecompress", []byte{}, []byte("\x0b\x00\x80a\x03"), uint8(15))
	f.Add("codec.step", "Deflate", []byte("dictionary"), []byte("text"), uint8(9))
	f.Fuzz(func(t *testing.T, name, kind string, a, b []byte, n uint8) {
		r, out := newCodecRun(t), make([]byte, n)
		r.budget = 2_000_000
		runsOutOfFuel(func() {
			_, _ = r.try("codec.open", kind, n%10, n, a)
			for _, args := range [][]any{{kind, out, a, b, n}, {kind, a, b}, {out, make([]byte, 4096), a, b, n, kind, 1}, {1, n % 6, out, b}, {1, 4, out, a}} {
				if reply, _ := r.try(name, args...); len(reply) > 1024 {
					t.Errorf("%s replied with %d bytes", name, len(reply))
				}
			}
		})
	})
}
