package wasm

import (
	"strings"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
	"github.com/ijfw/ijfw-wasm/tests/testcache"
)

// variedScript has loops, indirect calls, remainders, and copies and fills of every size.
const variedScript = `
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647);
const digest = value => require('crypto').hash('sha1', value);
const numbers = Array.from({length: 20000}, random).sort((a, b) => a % 1000 - b % 1000 || a - b);
console.log(digest(JSON.stringify(JSON.parse(JSON.stringify(numbers.map(n => ({n, root: Math.sqrt(n), text: n.toString(36)})))))));
console.log(digest(String(7n ** 9000n % (3n ** 4000n))), -17 % 5, Math.sin(1e10), (0.1 + 0.2).toFixed(20));
console.log(digest(numbers.join().replace(/(\d)\1+(?=\d*,)/g, run => run.length).normalize('NFD').toUpperCase()));
const bytes = Uint8Array.from({length: 3e5}, random);
for (let size = 1; size < 2e5; size *= 3) bytes.copyWithin(random() % 1e5, 5e4, 5e4 + size).fill(size, size, size + size / 2);
console.log(digest(bytes), new Map([[1, new Set('héllo')]]), new Date(1e12));
function* walk(depth) { if (depth) { yield* walk(depth - 1); yield depth; yield* walk(depth - 1) } }
try { (function down() { down() })() } catch (error) { console.log(error.name, [...walk(10)].length) }
Promise.allSettled([Promise.reject(1), 2]).then(all => console.log(all, 'done'));
`

func TestMeteredQuickJSComputesTheSame(t *testing.T) {
	var printed [2]bootOutput
	var fuel [2]int64
	for i, e := range []*Engine{New(Config{CacheDir: testcache.Dir()}), NewUnmetered(Config{})} {
		defer e.Close()
		res, err := e.Run(t.Context(), &engine.Request{
			Language: engine.JavaScript, Source: []byte(variedScript), Output: &printed[i],
			Policy: policy.Policy{Timeout: 5 * time.Minute, Memory: policy.DefaultMemory, Deterministic: true},
		})
		if fuel[i] = res.FuelUsed; err != nil || res.ExitCode != 0 {
			t.Fatalf("%+v, %v\n%s", res, err, printed[i].text)
		}
	}
	if got, want := string(printed[0].text), string(printed[1].text); got != want || !strings.HasSuffix(got, "done\n") {
		t.Errorf("metered:\n%s\nunmetered:\n%s", got, want)
	}
	if fuel[0] < 10*fuel[1] {
		t.Errorf("the two used %d fuel, so they do not differ in metering", fuel)
	}
}
