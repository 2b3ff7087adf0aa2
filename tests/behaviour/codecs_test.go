package behaviour

import (
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

func TestDecompressionBombMeetsTheMemoryLimit(t *testing.T) {
	bomb := func(members string) ijfw.Request {
		req := js(`const zlib = require('zlib'), member = zlib.gzipSync(Buffer.alloc(1 << 20));
			console.log(zlib.gunzipSync(Buffer.concat(Array(` + members + `).fill(member))).length)`)
		req.Policy.Memory = 96 << 20
		return req
	}
	wantOutput(t, bomb("4"), "4194304\n")
	if res := run(t, bomb("4096")); res.Reason != ijfw.ReasonMemory {
		t.Error(describe(res))
	}
}

func TestKeyDerivationMeetsTheTimeout(t *testing.T) {
	for _, req := range []ijfw.Request{
		js(`require('crypto').pbkdf2Sync('p', 's', 2 ** 31 - 1, 32, 'sha256')`),
		python("import hashlib; hashlib.scrypt(b'p', salt=b's', n=16384, r=8, p=9000)"),
	} {
		req.Policy.Timeout = 300 * time.Millisecond
		wantStop(t, run(t, req), ijfw.ReasonTimeout, "")
	}
}

func TestOnlyUnfinishedCompressorsAreCapped(t *testing.T) {
	const open = `for (let i = 0; i < 300; i++) require('zlib').createGzip()`
	wantOutput(t, js(open+`; for (let i = 0; i < 300; i++) require('zlib').gzipSync('a')`), "")
	wantFailure(t, js(open+`.write('a')`), "compression streams are open, which is too many")
}

func TestAbsentCodecsFailByName(t *testing.T) {
	wantFailure(t, js(`require('crypto').createHash('sm3')`), "Digest method not supported: sm3")
	wantFailure(t, js(`require('zlib').createGzip().params(1, 0)`), "params()")
	wantFailure(t, js(`crypto.subtle.importKey()`), "crypto.subtle.importKey")
	wantFailure(t, python("import hashlib; hashlib.new('sm3')"), "unsupported hash type sm3")
}

func TestBrotliWarnsOfItsQuality(t *testing.T) {
	if res := run(t, js(`require('zlib').brotliCompressSync('a', {params: {1: 5}})`)); !res.OK() || len(res.Warnings) != 0 {
		t.Error(describe(res))
	}
	if res := run(t, js(`require('zlib').brotliCompressSync('a')`)); !strings.Contains(strings.Join(res.Warnings, ""), "quality 5") {
		t.Error(describe(res))
	}
}

func TestPythonsLargeZlibWorkMatchesZlib(t *testing.T) {
	wantOutput(t, python(read(t, "testdata", "large_zlib.py")), "")
}

// The host's work costs fuel by the byte, and less than the interpreter's own zlib would.
func TestPythonsLargeZlibWorkIsTheHosts(t *testing.T) {
	const setUp = "import gzip, io, os, zlib\ndata = os.urandom(1 << 21).hex().encode(); packed = gzip.compress(data, 1)\n"
	base := run(t, python(setUp)).FuelUsed
	for work, perByte := range map[string]float64{
		"zlib.compress(data)":                       7,
		"gzip.open(io.BytesIO(), 'wb').write(data)": 7,
		"zlib.decompress(packed, 31)":               3,
		"gzip.decompress(packed)":                   3,
		"gzip.open(io.BytesIO(packed)).read()":      3,
	} {
		res := run(t, python(setUp+work))
		if used := float64(res.FuelUsed-base) / (1 << 22); !res.OK() || used < 1 || used > perByte {
			t.Errorf("%s took %.1f units a byte: %s", work, used, describe(res))
		}
	}
}

func TestPythonsGzipStreamsSurviveARollback(t *testing.T) {
	s, err := runner.Open(t.Context(), ijfw.SessionConfig{Language: ijfw.Python})
	must(t, err)
	defer s.Close()
	for _, step := range []struct {
		script     string
		rolledBack bool
	}{
		{`import gzip, io, os
data, sink = os.urandom(1 << 21), io.BytesIO()
reader, writer = gzip.open(io.BytesIO(gzip.compress(data, 1))), gzip.open(sink, "wb", 1)
writer.write(reader.read(1_200_000))`, false},
		{"writer.write(reader.read()); os._exit(0)", true},
		{"writer.write(reader.read()); writer.close(); assert gzip.decompress(sink.getvalue()) == data", false},
	} {
		res, err := s.Run(t.Context(), ijfw.Call{Script: step.script})
		if must(t, err); !res.OK() || res.RolledBack != step.rolledBack {
			t.Fatal(describe(res.Result))
		}
	}
}
