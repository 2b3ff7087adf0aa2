package goja_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/engine/goja"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestScriptsThatSucceed(t *testing.T) {
	const attempt = `const attempt = (f) => { try { return f() } catch (e) { return e.code ?? e.name } };`
	tests := []struct{ name, source, stdout string }{
		{"shebang", "#!/usr/bin/env node\nconsole.log(1)", "1"},
		{"global script", `var a = 1; console.log(globalThis.a)`, "1"},
		{"top-level await", "#!/bin/x\nconsole.log(await new Promise((r) => setTimeout(r, 1, 7))) // end", "7"},
		{"top-level return", `console.log(1); return; console.log(2)`, "1"},
		{"order of tasks", `
			setTimeout(() => { console.log("e"); Promise.resolve().then(() => console.log("f")) });
			setTimeout(() => { console.log("g"); setTimeout(console.log, 0, "i"); setImmediate(console.log, "h") });
			queueMicrotask(() => console.log("b"));
			(async () => { await 0; console.log("c"); await 0; console.log("d") })();
			console.log("a")`, "a\nb\nc\nd\ne\nf\ng\nh\ni"},
		{"clearing", `
			const never = () => console.log("never");
			clearTimeout(undefined); clearTimeout(setTimeout(never)); clearTimeout(+setTimeout(never));
			clearImmediate(setImmediate(never)); setTimeout(never, 1e6).unref();
			let n = 0; const timer = setInterval(() => { console.log(++n); if (n === 2) clearInterval(timer) }, 1)`, "1\n2"},
		{"bad callback", attempt + `console.log(attempt(() => setTimeout("1")), attempt(() => queueMicrotask()))`,
			"ERR_INVALID_ARG_TYPE ERR_INVALID_ARG_TYPE"},
		{"rejection handled in the same turn", `const p = Promise.reject(1); queueMicrotask(() => p.catch(console.log))`, "1"},
		{"absent globals", `console.log(["require", "process", "fetch", "Intl", "Atomics", "SharedArrayBuffer",
			"WebAssembly", "GoError", "Map"].filter((name) => name in globalThis).join())`, "Map"},
		{"no code from strings", attempt + `
			const makers = [eval, Function, (() => {}).constructor, (async () => {}).constructor, (function* () {}).constructor,
				Object.getPrototypeOf((async () => {}).constructor), console.log.constructor, Object.constructor];
			console.log(...new Set([attempt(() => eval("1")), ...makers.flatMap((F) => [attempt(() => F("1")), attempt(() => new F("1"))])]));
			console.log((() => {}) instanceof Function, (async () => {}).constructor.name)`, "EvalError\ntrue AsyncFunction"},
		{"prototypes are not frozen", `const o = {}; o.toString = () => "mine"; Array.prototype.two = 2; Object.prototype.three = 3;
			console.log(String(o), [].two, [{a: 1}])`, "mine 2 [ { a: 1 } ]"},
		{"own classes named as built-ins", `class Set {}; class Map {}; function Symbol() {}; const Promise = 1;
			setTimeout(() => console.log(new Set(), {a: [1]}))`, "Set {} { a: [ 1 ] }"},
		{"locale methods", attempt + `
			console.log(...new Set([1, 1n, new Date(), [1], new Uint8Array(1)].map((v) => attempt(() => v.toLocaleString()))));
			console.log(attempt(() => "a".localeCompare("b", undefined, {numeric: true})), attempt(() => "i".toLocaleUpperCase("tr")));
			console.log("a".localeCompare("B"), "i".toLocaleUpperCase())`,
			"ERR_SANDBOX_UNSUPPORTED\nERR_SANDBOX_UNSUPPORTED ERR_SANDBOX_UNSUPPORTED\n-1 I"},
		{"deep recursion", `const depth = (n) => n && 1 + depth(n - 1); console.log(depth(9000))`, "9000"},
		{"captureStackTrace", "const o = {name: 'N', message: 'm'};\nError.captureStackTrace(o); console.log(o.stack)", "N: m\n    at job.js:2:24"},
		{"a line longer than a frame", `console.log("é".repeat(1e5))`, strings.Repeat("é", 1e5)},
	}
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				run(t, cfg, request(test.source)).want(t, engine.ReasonExited, 0, test.stdout+"\n")
			})
		}
	})
}

func TestScriptsThatFail(t *testing.T) {
	tests := []struct{ name, source, stdout, stderr, warning string }{
		{"throw", "console.log(1); queueMicrotask(() => console.log(2));\nfunction f() { throw new TypeError('no') }\nf()",
			"1\n", "TypeError: no\n    at f (job.js:2:22)\n    at job.js:3:2\n", ""},
		{"throw a string", `throw "no"`, "", "Uncaught 'no'\n", ""},
		{"in a timer", "setTimeout(() => {\nthrow new Error('no') }); setTimeout(console.log, 0, 2)", "", "Error: no\n    at job.js:2:7\n", ""},
		{"in a microtask", "queueMicrotask(() => {\nthrow new Error('no') }); queueMicrotask(() => console.log(2))", "", "at job.js:2:7\n", ""},
		{"rejection", "setTimeout(console.log, 0, 2);\nPromise.reject(new Error('no')); Promise.reject(2)", "", "Error: no\n    at job.js:2:16\n", ""},
		{"after await", "await 1; throw new Error('no')", "", "Error: no\n    at job.js:1:16\n", ""},
		{"syntax", "console.log(1)\nlet = = 1", "", "job.js:2\nlet = = 1\n      ^\n\nSyntaxError: ", ""},
		{"syntax after await", "await f();\nlet = = 1", "", "at job.js:2:7\n", ""},
		{"stray brackets", "}); (function () {", "", "SyntaxError: ", ""},
		{"import", "\nimport fs from 'fs'", "", "import is not supported by the goja engine\n    at job.js:2:1", "wasm engine"},
		{"dynamic import", "const fs = await import('fs')", "", "import is not supported", "wasm engine"},
		{"export", "export const a = 1", "", "export is not supported", "wasm engine"},
		{"async generator", "async function* f() {}", "", "Async generators are not supported", "wasm engine"},
		{"require", "require('fs')", "", "ReferenceError: require is not defined", "wasm engine"},
		{"process", "process.exit(0)", "", "ReferenceError: process is not defined", "wasm engine"},
		{"fetch", "(async () => fetch('x'))()", "", "ReferenceError: fetch is not defined", "wasm engine"},
		{"unknown name", "total", "", "ReferenceError: total is not defined", ""},
		{"recursion", "function f() { f() } f()", "", "RangeError: Maximum call stack size exceeded\n    at f (job.js:1:17)", "recurses"},
		{"recursion in a promise", "function f() { f() } Promise.resolve().then(f)", "", "RangeError: Maximum call stack", "recurses"},
	}
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				res := run(t, cfg, request(test.source))
				res.want(t, engine.ReasonExited, 1, test.stdout)
				if !strings.Contains(res.stderr, test.stderr) || strings.Contains(res.stderr, "ijfw") || strings.Contains(res.stderr, "native") {
					t.Errorf("stderr is %q, want %q and no frame of ours", res.stderr, test.stderr)
				}
				if !strings.Contains(res.warnings, test.warning) || (test.warning == "") != (res.warnings == "") {
					t.Errorf("warnings are %q, want %q", res.warnings, test.warning)
				}
			})
		}
		run(t, cfg, request(`await new Promise(() => {})`)).want(t, engine.ReasonExited, 13, "")
	})
}

func TestRecursionThroughBuiltinFitsTheStack(t *testing.T) {
	res := run(t, goja.Config{}, request(`const depth = (n) => n && 1 + [n - 1].map(depth)[0]; console.log(depth(4900))`))
	res.want(t, engine.ReasonExited, 0, "4900\n")
}

func TestNoStateSurvives(t *testing.T) {
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		for range 2 {
			res := run(t, cfg, request(`console.log([globalThis.left, [].left]); console.count(); globalThis.left = Array.prototype.left = 1`))
			res.want(t, engine.ReasonExited, 0, "[ undefined, undefined ]\ndefault: 1\n")
		}
	})
}

func TestSourceMapIsNotRead(t *testing.T) {
	file := filepath.Join(t.TempDir(), "job.map")
	if err := os.WriteFile(file, []byte("not a source map, which goja would reject"), 0o600); err != nil {
		t.Fatal(err)
	}
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		res := run(t, cfg, request("console.log(1)\n//# sourceMappingURL=file://"+filepath.ToSlash(file)))
		res.want(t, engine.ReasonExited, 0, "1\n")
	})
}

func TestStreamsKeepTheirOrder(t *testing.T) {
	var want strings.Builder
	for i := range 20000 {
		fmt.Fprintln(&want, i)
	}
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		res := run(t, cfg, request(`for (let i = 0; i < 20000; i++) (i % 3 ? console.log : console.error)(i)`))
		if res.both != want.String() || !strings.HasPrefix(res.stderr, "0\n3\n") || !strings.HasPrefix(res.stdout, "1\n2\n4\n") {
			t.Errorf("got %.40q on stdout and %.40q on stderr, together %.40q", res.stdout, res.stderr, res.both)
		}
	})
}

func TestTimeZone(t *testing.T) {
	for zone, want := range map[string]string{"": "0\n", "Asia/Tokyo": "9\n", "No/Where": "0\n"} {
		req := request(`console.log(new Date(0).getHours())`)
		req.Policy.Env = map[string]string{"TZ": zone}
		res := run(t, goja.Config{}, req)
		if zone == "Asia/Tokyo" && res.warnings != "" {
			t.Skip("this host has no time zone database")
		}
		res.want(t, engine.ReasonExited, 0, want)
		if (zone == "No/Where") != strings.Contains(res.warnings, "time zone") {
			t.Errorf("TZ=%s: warnings are %q", zone, res.warnings)
		}
	}
}

func TestSandboxIsReportedFirst(t *testing.T) {
	inBothModes(t, func(t *testing.T, cfg goja.Config) {
		req := request(`console.log(1)`)
		var announced engine.Sandbox
		req.Starting = func(s engine.Sandbox) {
			if req.Output.(*output).both.Len() == 0 {
				announced = s
			}
		}
		want := engine.Sandbox{Kind: "goja", Available: true, Degraded: cfg.InProcess}
		if res := run(t, cfg, req); res.Sandbox != want || announced != want {
			t.Errorf("announced %+v and reported %+v, want %+v", announced, res.Sandbox, want)
		}
	})
}

func TestRefusals(t *testing.T) {
	for name, p := range map[string]policy.Policy{
		"allowNet":      {AllowNet: true},
		"allowedPaths":  {AllowedPaths: []string{"/a"}},
		"readPaths":     {ReadPaths: []string{"/a"}},
		"fuel":          {Fuel: 1},
		"deterministic": {Deterministic: true},
		"bwrap":         {Sandbox: policy.Bwrap},
	} {
		req := request("1")
		req.Policy = p
		if _, err := goja.New(goja.Config{}).Run(t.Context(), req); !errors.Is(err, engine.CodeUnsupported) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	req := request("console.log(1)")
	req.Policy.ProjectRoot, req.Policy.Hide = t.TempDir(), []string{"*.key"}
	run(t, goja.Config{}, req).want(t, engine.ReasonExited, 0, "1\n")

	req.Language = engine.Python
	if _, err := goja.New(goja.Config{}).Run(t.Context(), req); !errors.Is(err, engine.CodeVMOnlyJS) {
		t.Errorf("Python: got %v", err)
	}
}
