package behaviour

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func ts(script string) ijfw.Request { return ijfw.Request{Language: ijfw.TypeScript, Script: script} }

// mainOf returns the request that runs a file of a project, whose extension gives its language.
func mainOf(t *testing.T, project, name string) ijfw.Request {
	t.Helper()
	return ijfw.Request{Script: read(t, project, name), FileName: filepath.Join(project, name), Policy: policy.Policy{ProjectRoot: project}}
}

// TestTypeScriptProjects runs each project's main file. Its .out is what tsx 4 prints in that folder.
func TestTypeScriptProjects(t *testing.T) {
	outputs, _ := filepath.Glob("testdata/typescript/*/main.*.out")
	if len(outputs) == 0 {
		t.Fatal("no projects")
	}
	for _, name := range outputs {
		project, main := filepath.Split(strings.TrimSuffix(name, ".out"))
		t.Run(filepath.Base(project), func(t *testing.T) {
			t.Parallel()
			if res := run(t, mainOf(t, project, main)); !res.OK() || res.Stdout != read(t, name) || len(res.Warnings) > 0 {
				t.Errorf("got %s\nwant %s", describe(res), read(t, name))
			}
		})
	}
}

func TestInlineCodeImportsAProjectsTypeScript(t *testing.T) {
	t.Parallel()
	project := folder(t,
		"package.json", `{"type": "commonjs"}`,
		"tsconfig.json", `{"extends": "@base/config", "compilerOptions": {"paths": {"@/*": ["${configDir}/src/*"]}}}`,
		"node_modules/@base/config/tsconfig.json", `{"compilerOptions": {"jsxFactory": "Array.of"}}`,
		"node_modules/built/index.js", "exports.from = 'js'", "node_modules/built/index.ts", "export const from = 'ts'",
		"node_modules/built/deep.js", "exports.deep = 'deep'",
		"node_modules/modern/package.json", `{"exports": {"import": "./index.mjs"}}`, "node_modules/modern/index.mjs", "export default 'modern'",
		"src/index.ts", "export * from './sum'; export default 'main' as string",
		"src/sum.ts", "export const sum = (a: number, b: number) => a + b",
		"src/own.ts", "import { createRequire } from 'module'; const require = createRequire(import.meta.url); export const own = require('built').from",
		"src/plain.js", "exports.plain = 1")
	for _, c := range []struct {
		req  ijfw.Request
		want string
	}{
		{ts("import main, { sum } from '@/index'; console.log(main, await sum(1, 2))"), "main 3\n"},
		{ts("import { sum } from './src/sum.js'; console.log(sum(1, 2), require('path').sep, import.meta.url)"), "3 / file:///scratch/%5Beval%5D\n"},
		{ts("import { from } from 'built'; import { deep } from 'built/deep'; console.log(await from, deep)"), "js deep\n"},
		{ts("import modern from 'modern'; console.log(modern)"), "modern\n"},
		{ts("export const Object = 1; console.log(Object)"), "1\n"},
		{ts("import { own } from './src/own'; console.log(own)"), "js\n"},
		{ts("console.log(<b id={1 as number} />)"), "[ 'b', { id: 1 } ]\n"},
		{ts("for await (const x of [1]) console.log(x); await (0)"), "1\n"},
		{ts("fs.writeFileSync('made.ts', 'export enum A { b = 2 }'); console.log(require('./made.js').A.b)"), "2\n"},
		{js("import main, { sum } from './src'; console.log(main, sum(1, 2))"), "main 3\n"},
		{js("console.log(require('@/sum').sum(1, 2), require('./src/sum.js').sum(3, 4), Object.keys(require.extensions))"), "3 7 [ '.js', '.json', '.node' ]\n"},
		{js("import('./src/plain').catch((error) => console.log(error.code))"), "ERR_MODULE_NOT_FOUND\n"},
		{js("require.extensions['.ts'] = (m) => { m.exports = 'own loader' }; console.log(require('./src/sum'))"), "own loader\n"},
	} {
		c.req.Policy.ProjectRoot = project
		if res := run(t, c.req); !res.OK() || res.Stdout != c.want || len(res.Warnings) > 0 {
			t.Errorf("%s: want %q, got %s", c.req.Script, c.want, describe(res))
		}
	}
}

func TestTypeScriptErrorsShowTheSource(t *testing.T) {
	t.Parallel()
	const lib = "\ufeffinterface A {\r\n  b: string\r\n}\r\n\r\nenum C { d }\r\nexport function fail(é: A): never {\r\n  throw new Error(é.b as string);\r\n}\r\n"
	project := folder(t, "lib.ts", lib, "main.mts", "type T = 1;\n\nimport { fail } from './lib';\n\n\nfail({ b: 'boom' });\n",
		"bad.ts", "type T = 1;\n\nconst x: T = ;\n", "twice.ts", "type T = 1;\n\nlet a: T;\n\nlet a: T;\n",
		"assert.ts", "import assert from 'assert';\n\nconst n: number = 1;\nassert.ok(n > (2 as number));\n",
		"parameter.ts", "class A {\n  b(@c d: 1) {}\n}", "function.ts", "\n@a function b() {}", "assign.mts", "\nexport = 1",
		"await.cts", "\nawait 1", "deep.ts", "let a = "+strings.Repeat("(", 100_000))
	for name, wants := range map[string][]string{
		"main.mts":     {"/project/lib.ts:7\n  throw new Error(é.b as string);\n", "at fail (/project/lib.ts:7:", "at file:///project/main.mts:6:"},
		"bad.ts":       {"/project/bad.ts:3\nconst x: T = ;\n             ^\n", "SyntaxError: Expression expected."},
		"twice.ts":     {"/project/twice.ts:5\nlet a: T;\n", "SyntaxError"},
		"assert.ts":    {"  assert.ok(n > (2 as number))\n", "assert.ts:4:"},
		"parameter.ts": {"parameter.ts:2:5", `Parameter decorators need "experimentalDecorators"`},
		"function.ts":  {"function.ts:2:1", "Decorators are not valid here"},
		"assign.mts":   {"assign.mts:2:1", `"export =" cannot be used in an ES module`},
		"await.cts":    {"await.cts:2:1", `"await" cannot be used in CommonJS`},
		"deep.ts":      {"The TypeScript compiler failed"},
	} {
		res := run(t, mainOf(t, project, name))
		for _, want := range wants {
			if res.ExitCode != 1 || !strings.Contains(res.Stderr, want) {
				t.Errorf("%s: want %q, got %s", name, want, describe(res))
			}
		}
	}
	wantOutput(t, ts("const n: number = 'types are not checked'; console.log(n)"), "types are not checked\n")
}

func TestAFaultyTsconfigIsNamed(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"":                               "",
		"{\n\"compilerOptions\" {}}":     "/project/tsconfig.json was left out: ColonExpected on line 2",
		`{"extends": "@absent/base"}`:    `extends "@absent/base", which was not found`,
		`{"extends": "./tsconfig.json"}`: "it extends itself",
		`{"compilerOptions": {"target": 5, "paths": {"*": 1}, "jsx": "other"}}`: "",
	} {
		res := run(t, mainOf(t, folder(t, "tsconfig.json", config, "main.ts", "console.log(1 as 1)"), "main.ts"))
		if warnings := strings.Join(res.Warnings, "\n"); res.Stdout != "1\n" || !strings.Contains(warnings, want) || (want == "") != (warnings == "") {
			t.Errorf("%s: want the warning %q, got %s", config, want, describe(res))
		}
	}
}

func TestJavaScriptIsTypeScriptOnlyIfItIsNotJavaScript(t *testing.T) {
	t.Parallel()
	either := func(script string) ijfw.Request {
		req := js(script)
		req.AcceptTypeScript = true
		return req
	}
	const ambiguous = "const f = (x) => 'call', b = 1; console.log(f<b>(2))"
	wantOutput(t, either(ambiguous), "false\n")
	wantOutput(t, ts(ambiguous), "call\n")
	wantOutput(t, either("const n: number = await 1; console.log(n)"), "1\n")
	wantFailure(t, js("const n: number = 1"), "SyntaxError")
	wantFailure(t, either("const n: number = 1;\nn +;"), "[eval]:2\nn +;")
	if res := wantFailure(t, either("console.log('once'); eval('let 1')"), "SyntaxError"); res.Stdout != "once\n" {
		t.Errorf("a script that throws a SyntaxError printed %q", res.Stdout)
	}
	if plain, got := run(t, js("1;\nlet x = ;")), run(t, either("1;\nlet x = ;")); got.Stderr != plain.Stderr {
		t.Errorf("a mistake in JavaScript gave %q, want %q", got.Stderr, plain.Stderr)
	}
}

func TestTypeScriptCells(t *testing.T) {
	t.Parallel()
	runNotebooks(t, ijfw.TypeScript, map[string][]cell{
		"state": {
			{script: "interface P { x: number }\nconst p: P = { x: 1 }; enum E { a = 3 }"},
			{script: "class Q { constructor(public y: number) {} }"},
			{script: "p.x + E.a + new Q(4).y as number", value: "8"},
			{script: "{ a: 1 as number, b: 2 }", value: "{ a: 1, b: 2 }"},
			{script: "import { sep, ParsedPath } from 'node:path'; import type { X } from 'absent'; import os = require('os')"},
			{script: "export type T = 1; await Promise.resolve<string>(sep + os.EOL)", value: `'/\n'`},
		},
		"errors": {
			{script: "type T = 1;\n\nfunction f(a: T) {\n  throw new Error('boom');\n}"},
			{script: "type U = 1;\n\nf(1)", exit: 1, stderr: "at f (<call 1>:4:"},
			{script: "\nlet a: = 1", exit: 1, stderr: "<call 3>:2\nlet a: = 1\n       ^"},
		},
	})
}

func TestCompilingTypeScriptIsUnderTheRunsLimits(t *testing.T) {
	t.Parallel()
	small, large := ts("console.log(1 as 1)"), ts(strings.Repeat("type A = { b: [1, 2, 3] };\n", 200_000)+"console.log(1 as 1)")
	free := run(t, small)
	for reason, limits := range map[ijfw.Reason]policy.Policy{
		ijfw.ReasonFuel:   {Fuel: 2 * free.FuelUsed},
		ijfw.ReasonMemory: {Memory: free.PeakMemory + 24*policy.MiB},
	} {
		small.Policy, large.Policy = limits, limits
		wantOutput(t, small, "1\n")
		wantStop(t, run(t, large), reason, "")
	}
	large.Policy = policy.Policy{Timeout: 100 * time.Millisecond}
	res, err := runner.Run(t.Context(), large)
	must(t, err)
	wantStop(t, res, ijfw.ReasonTimeout, "")
}

func TestOtherEnginesRefuseTypeScript(t *testing.T) {
	for _, name := range []ijfw.Engine{ijfw.EngineGoja, ijfw.EngineNative} {
		req := ts("console.log(1 as 1)")
		req.Engine = name
		if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrUnsupported) || !strings.Contains(err.Error(), "TypeScript") {
			t.Errorf("%s: got %v", name, err)
		}
	}
	wantOutput(t, ijfw.Request{Language: "TypeScript", Script: "console.log(1 as 1)", Engine: ijfw.EngineAuto}, "1\n")
}

func TestTypeScriptReturnsItsLastExpression(t *testing.T) {
	for _, script := range []string{"const n: number = 2; n * 2", "const n: number = await 2; n * 2; type Last = 1"} {
		req := ts(script)
		req.ReturnValue = true
		if res := run(t, req); string(res.Returned) != "4" {
			t.Errorf("%s: got %q, %s", script, res.Returned, describe(res))
		}
	}
}

func TestTsconfigSettings(t *testing.T) {
	t.Parallel()
	const (
		sloppy    = "console.log((function (this: unknown) { return typeof this })())"
		imports   = "import { unused } from './loud'; console.log('main')"
		fields    = "class A { b?: 1 }; console.log(new A())"
		decorated = "Object.assign(Reflect, { metadata: (key: string, type: any) => () => console.log(key, type.name) })\n" +
			"class A { @(() => {}) b!: Date }"
	)
	for _, c := range []struct{ options, script, want string }{
		{``, sloppy, "object\n"},
		{`"strict": true`, sloppy, "undefined\n"},
		{``, imports, "main\n"},
		{`"verbatimModuleSyntax": true`, imports, "loud\nmain\n"},
		{`"target": "ESNext"`, fields, "A { b: undefined }\n"},
		{`"target": "es5"`, fields, "A {}\n"},
		{`"useDefineForClassFields": false`, fields, "A {}\n"},
		{`"experimentalDecorators": true, "emitDecoratorMetadata": true`, decorated, "design:type Date\n"},
		{`"jsx": "react-jsxdev", "baseUrl": "."`, "\nconsole.log(<a />)", "/project/main.tsx:2\n"},
		{`"jsx": "preserve"`, "const React = { createElement: String }; console.log(<a />)", "a\n"},
	} {
		project := folder(t, "tsconfig.json", `{"compilerOptions": {`+c.options+`}}`, "main.tsx", c.script, "loud.ts", "console.log('loud')",
			"react/jsx-dev-runtime.js", "exports.jsxDEV = (...args) => `${args[4].fileName}:${args[4].lineNumber}`")
		if res := run(t, mainOf(t, project, "main.tsx")); res.Stdout != c.want {
			t.Errorf("%s: want %q, got %s", c.options, c.want, describe(res))
		}
	}
}
