package enginetest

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
