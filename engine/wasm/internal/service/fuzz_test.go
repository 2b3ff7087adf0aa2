package service

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/crypt"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/wasi"
	"github.com/ijfw/ijfw-wasm/policy"
)

const (
	block = "0123456789abcdef"
	ecKey = "jwk\n" + `{"kty": "EC", "crv": "P-256", "d": "AQI"}`
)

var rsaKey, sealedForRSAKey = func() (string, string) {
	key, _ := crypt.GenerateRSA(1024, 3, seeded(nil), func(int64) {})
	jwk, _ := json.Marshal(key.JWK())
	for random := seeded(nil); ; {
		if sealed, _ := key.Encrypt("sha1", nil, []byte("data"), random); !bytes.Contains(sealed, []byte("\n")) {
			return "jwk\n" + string(jwk), string(sealed)
		}
	}
}()

// serviceSeeds has calls that succeed, with a line for each argument.
var serviceSeeds = []string{
	"run.source", "run.file", "run.cwd", "run.args", "run.env", "run.imports", "run.disk", "run.busy", "run.call", "run.changed", "run.value\n42",
	"run.warn\n\x1b[2J\xff", "run.failed\nfile\n/a", "run.lacked\nnetwork\nfetch",
	"pipe.open", "pipe.write\n5\ndata", "pipe.wait\n0.5\nr4 w5", "pipe.failure\n4",
	"python.packages",
	"run.syntax", "code.bytecode\n/a.py\n\nx = 1", "code.typescript\n/a.ts\n{}\nlet x: 1",
	"program.names", "program.start\ngit\nlog\x00\nA=b\x00\n/\n0\n1\n2\n5", "program.signal\n1\nSIGTERM\n0", "program.end",
	"http.granted", "http.connect\nBücher.example.\n443", "http.connect\n0x7f.1\n80", "http.connect\n[::ffff:10.0.0.1]\n8000",
	"host.names", "host.call\necho\n{\"a\": [1, \"\\ufffd\"]}",
	"host.overlap", "host.describe\ntool", "host.start\ntool\n1\n5",
	"run.data", "run.return\n[[1, \"]\"]]", "run.exception\nError\nmessage\xff\ntraceback",
	"hash.update\nsha256\n\ndata\nkey", "hash.sum\nmd5\n0123456789abcdef\n\ndata", "hash.crc32\n0\ndata", "hash.adler32\n1\ndata",
	"hash.hkdf\nsha1\nout\nsecret\nsalt\ninfo", "hash.pbkdf2\nsha512\nout\npassword\nsalt\n3",
	"hash.scrypt\nout\n" + strings.Repeat("w", 640) + "\npassword\nsalt\n2\n1\n1",
	"aes.run\nctr\n0\n4\n" + block + "\n" + block + "\ndata", "aes.run\ncbc\n1\n128\n" + block + "\n" + block + "\n" + block,
	"aes.ghash\n" + block + "\n" + block + "\ndata", "aes.wrap\n0\n" + block + "\n" + block + block,
	"key.read\n" + ecKey, "key.generate\n1024\n3\nseed", "key.agree\n" + ecKey + "\n" + ecKey,
	"key.sign\n" + ecKey + "\nmd5\n\n" + block + "\nseed", "key.verify\n" + rsaKey + "\nmd5\n-1\n" + block + "\nsignature",
	"key.encrypt\n" + rsaKey + "\nsha1\nlabel\ndata\nseed", "key.decrypt\n" + rsaKey + "\nsha1\n\n" + sealedForRSAKey,
	"codec.open\nBrotliCompress\n5\n22\n", "codec.step\n1\n4\nout\n\x78\x9c\x4b\x04\x00\x00\x62\x00\x62", "codec.close\n1",
	"text.encoding\nlatin1", "text.decode\nsjis\n.........\na\x82\xa0\n1", "text.decode\nwindows-1253\n......\n\x81\xff\n0",
	"text.decode\niso-2022-jp\n...............\n\x1b$B$\"\n0", "text.decode\ngb18030\n............\n\x81\x30\x81\x30\n0",
	"tz.at\nEurope/Paris\n1700000000", "tz.at\nCET-1CEST,M3.5.0,M10.5.0/3\n-9223372036854775808",
	"intl.data\nde/numbers", "intl.date\nTue, 2 Jan 2024 03:04:05 +0100 (CET)", "intl.date\n+275760-09-13T00:00:00.000Z",
	"intl.breaks\nword\ncan't 3.5 한글abc \U0001F469\u200d\U0001F527", "intl.breaks\nsentence\nOne. Two?\xff", "intl.key\nja\nvariant\n\nカーゞ亜", "intl.key\nzh-pinyin\nbase\n\n重庆",
	"intl.key\nru\nvariant\nunp\nЁж 007, é\U0001F9FF\ufdfa", "intl.key\nfr-CA\ncase\n\ncôte\u0301\x00\xff",
}

func splitCall(call string) (name []byte, args [][]byte) {
	parts := bytes.Split([]byte(call), []byte("\n"))
	return parts[0], parts[1:]
}

func sessionWithStream(t *testing.T) *codecRun {
	r := newCodecRun(t)
	echo := func(_ context.Context, args []json.RawMessage) (any, error) { return args, nil }
	r.Functions = NewFunctions(t.Context(), &engine.Request{
		Functions: map[string]engine.Function{"echo": echo}, Tools: map[string]engine.Tool{"tool": {Call: echo}},
		Policy: policy.Policy{MaxHostCalls: 100, MaxHostPayload: 1 << 16},
	})
	r.Compile = func(job Job) ([]byte, error) { return job.Source, nil }
	r.must(t, "codec.open", "Unzip", 6, 15, "")
	r.Files = vfs.New(vfs.Config{})
	r.System = wasi.New(t.Context(), wasi.Config{FS: r.Files, Deterministic: true}) // whose waits take no time
	r.must(t, "pipe.open")
	return r
}

func TestEveryServiceHasAFuzzSeed(t *testing.T) {
	unseeded := maps.Clone(handlers)
	for _, seed := range serviceSeeds {
		name, args := splitCall(seed)
		r := sessionWithStream(t)
		if string(name) == "host.start" { // which a deterministic run lacks
			r.System = wasi.New(t.Context(), wasi.Config{FS: vfs.New(vfs.Config{})})
			defer r.System.Close()
			r.must(t, "pipe.open")
		}
		if _, err := r.Call(name, args); err != nil {
			t.Errorf("%q: %v", seed, err)
		}
		delete(unseeded, string(name))
	}
	if len(unseeded) > 0 {
		t.Errorf("no seed calls %v", slices.Sorted(maps.Keys(unseeded)))
	}
}

// FuzzServices calls any service with any arguments, and then with each of them
// many times as long. None may panic, or reply with more than a bounded amount.
func FuzzServices(f *testing.F) {
	for _, seed := range serviceSeeds {
		f.Add(seed, uint8(200))
	}
	f.Fuzz(func(t *testing.T, call string, times uint8) {
		const maxReply, maxError = 16 << 20, 1024
		r := sessionWithStream(t)
		name, args := splitCall(call)
		for stretched := -1; stretched < min(len(args), MaxArgs); stretched++ {
			name, args = splitCall(call)
			if stretched >= 0 {
				args[stretched] = bytes.Repeat(args[stretched], int(times))
			}
			r.budget = r.used + 500_000
			runsOutOfFuel(func() {
				if reply, err := r.Call(name, args); len(reply) > maxReply || err != nil && len(err.Error()) > maxError {
					t.Errorf("%s replied with %d bytes: %.2000v", name, len(reply), err)
				}
			})
		}
	})
}
