package behaviour

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func returning(req ijfw.Request) ijfw.Request {
	req.ReturnValue = true
	return req
}

func TestInputsComeBackAsTheyWent(t *testing.T) {
	const value = `{"big":9007199254740993,"list":[1.5,null,true,"é😀\n"],"nested":{}}`
	both{"data", "data"}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Inputs = map[string]any{"data": json.RawMessage(value), "größe": 1, "_": nil}
		if res := run(t, returning(req)); string(res.Returned) != value {
			t.Errorf("got %s: %s", res.Returned, describe(res))
		}
		if res := run(t, req); res.Returned != nil || !res.OK() {
			t.Errorf("unasked, got %s: %s", res.Returned, describe(res))
		}
		req.Inputs = nil
		wantFailure(t, req, "data")
	})
}

func TestTheLastExpressionIsReturned(t *testing.T) {
	ts := ijfw.Request{Language: ijfw.TypeScript, Script: "const n: number = 2;\n[n] as number[]"}
	for _, c := range []struct {
		req  ijfw.Request
		want string
	}{
		{python("x = 2\nx * 3  # six\n\n"), "6"},
		{python("'text'"), `"text"`},
		{python("from __future__ import annotations\ndef f(a: Unknown): return (a, 1)\nf(0);"), "[0,1]"},
		{python("x = 1"), "null"},
		{python("import sys\nsys.exit(0)\n1"), "null"},
		{js("const x = 2\nx * 3 // six\n"), "6"},
		{js("#!/usr/bin/env node\n'use strict';\n(function () { return this === undefined })();"), "true"},
		{js("const a = 1, b = 2;\n{a, b}"), `{"a":1,"b":2}`},
		{js("import fs from 'fs'\nawait fs.promises.readdir('.')"), "[]"},
		{js("const n = await 1\nreturn {n}"), `{"n":1}`},
		{js("for (const n of [1, 2]) if (n > 1) return n\n0"), "2"},
		{js("try { JSON.parse('{') } catch { 'bad' }"), `"bad"`},
		{js("if (false) 1; else new Date(0)"), `"1970-01-01T00:00:00.000Z"`},
		{js("new Promise((resolve) => setTimeout(resolve, 1, 'late'))"), `"late"`},
		{js("let x = 1"), "null"},
		{js("const a = [7, 8]\n[1]"), "null"},
		{js("const a = 1;\nif (!a)\na"), "null"},
		{js("const a = 1\na // a; 2"), "1"},
		{js("let\na = 1"), "null"},
		{js("const a = await 1;\n({\n  a,\n});\n"), `{"a":1}`},
		{js("console.log('')"), "null"},
		{ts, "[2]"},
	} {
		if res := run(t, returning(c.req)); string(res.Returned) != c.want {
			t.Errorf("%q gave %s, want %s: %s", c.req.Script, res.Returned, c.want, describe(res))
		}
	}
}

func TestAPlainLastLineIsReturnedWithoutTheParser(t *testing.T) {
	plain, nested := run(t, returning(js("const a = 1\na + 1"))), run(t, returning(js("const a = 1\nif (a) a + 1")))
	if string(plain.Returned) != "2" || string(nested.Returned) != "2" || plain.FuelUsed > nested.FuelUsed/10 {
		t.Errorf("got %s for %d fuel, and with the parser %s for %d", plain.Returned, plain.FuelUsed, nested.Returned, nested.FuelUsed)
	}
}

func TestWhatJSONCannotCarryFailsByName(t *testing.T) {
	const deep = "x = []\nfor _ in range(1500): x = [x]\nx"
	for _, c := range []struct {
		req  ijfw.Request
		want string
	}{
		{python("{'a': {1}}"), "set"}, {python("float('nan')"), "nan"}, {python("{1: 2}"), "keys must be str"}, {python("b''"), "bytes"},
		{python("x = []; x.append(x); x"), "Circular"}, {python("'x' * (16 << 20)"), "16 MiB"}, {python(deep), "deep"},
		{js("({a: [new Map]})"), "Map at .a[0]"}, {js("0 / 0"), "NaN"}, {js("() => 1"), "a function"}, {js("'x'.repeat(16 << 20)"), "16 MiB"},
	} {
		res := run(t, returning(c.req))
		if e := res.Exception; res.OK() || res.Returned != nil || e == nil || e.Type != "TypeError" || !strings.Contains(e.Message, c.want) {
			t.Errorf("%q gave %+v: %s", c.req.Script, e, describe(res))
		}
	}
	if res := run(t, returning(js("new Promise(() => {})"))); res.ExitCode != 13 || res.Returned != nil {
		t.Error(describe(res))
	}
	for want, inputs := range map[string]map[string]any{
		"cannot be a variable: name": {"a-b": 1}, "gives that name a meaning": {"class": 1}, "NaN": {"x": math.NaN()},
		"not valid UTF-8": {"x": "\xff"}, "16 MiB": {"x": strings.Repeat("x", 16<<20)},
	} {
		req := js("1")
		req.Inputs = inputs
		if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDecodeChecksTheValue(t *testing.T) {
	type total struct{ Sum int }
	if got, err := ijfw.Decode[total](run(t, returning(python("{'sum': 3}")))); got.Sum != 3 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	for want, req := range map[string]ijfw.Request{
		"ZeroDivisionError": returning(python("1 / 0")), `"Sum" must be`: returning(python("{'Sum': 'x'}")),
		"the value must be": returning(python("pass")), "set ReturnValue": python("1"), "exit code 2": returning(python("exit(2)")),
	} {
		if _, err := ijfw.Decode[total](run(t, req)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", req.Script, err, want)
		}
	}
}

func TestAnUncaughtErrorIsDescribed(t *testing.T) {
	for _, c := range []struct {
		req                  ijfw.Request
		kind, message, place string
	}{
		{python("def f():\n    raise ValueError('bad é')\nf()"), "ValueError", "bad é", "line 2, in f"},
		{python("import json\njson.loads('')"), "json.decoder.JSONDecodeError", "Expecting value: line 1 column 1 (char 0)", "line 2"},
		{python("\ndef"), "SyntaxError", "invalid syntax (<string>, line 2)", "line 2"},
		{js("class Bad extends Error {}\nthrow new Bad('no')"), "Bad", "no", "[eval]:2"},
		{js("setTimeout(() => null.x)"), "TypeError", "Cannot read properties of null (reading 'x')", "[eval]:1"},
		{js("await Promise.reject(new RangeError('far'))"), "RangeError", "far", ":1:"},
		{js("throw 'text'"), "string", "text", "text"},
		{js("const a = 1;\nnull.x"), "TypeError", "Cannot read properties of null (reading 'x')", "[eval]:2\nnull.x\n"},
	} {
		for _, req := range []ijfw.Request{c.req, returning(c.req)} {
			res := run(t, req)
			if e := res.Exception; e == nil || e.Type != c.kind || e.Message != c.message || !strings.Contains(e.Traceback, c.place) || e.Traceback != res.Stderr {
				t.Errorf("%q gave %+v: %s", req.Script, e, describe(res))
			}
		}
	}
	for _, req := range []ijfw.Request{python("exit('no')"), js("process.exit(1)"), js("process.on('uncaughtException', () => {}); throw 1")} {
		if res := run(t, req); res.Exception != nil {
			t.Errorf("%q gave %+v", req.Script, res.Exception)
		}
	}
	if e := run(t, python("raise ValueError('x' * 10**6)")).Exception; len(e.Message) > 65<<10 || len(e.Traceback) > 65<<10 {
		t.Errorf("the message has %d bytes", len(e.Message))
	}
}

var givenFiles = fstest.MapFS{"in/a.txt": {Data: []byte("one")}, "same.bin": {Data: []byte{0, 255}}, "edited": {Data: []byte("old")}}

func TestFilesGoInAndWhatChangedComesOut(t *testing.T) {
	both{
		"import os\nos.makedirs('out/__pycache__')\nopen('out/__pycache__/a.pyc', 'w').close()\nopen('edited', 'w').write('new')\n" +
			"open('out/b', 'wb').write(open('in/a.txt', 'rb').read() + open('same.bin', 'rb').read())\nexit(3)",
		"const fs = require('fs'); fs.mkdirSync('out'); fs.writeFileSync('edited', 'new');" +
			"fs.writeFileSync('out/b', Buffer.concat([fs.readFileSync('in/a.txt'), fs.readFileSync('same.bin')])); process.exit(3)",
	}.withFiles(t, func(t *testing.T, req ijfw.Request) {
		req.Files, req.ReturnFiles = givenFiles, true
		text, err := json.Marshal(run(t, req))
		if want := `"files":{"edited":"new","out/b":{"base64":"b25lAP8="}}`; err != nil || !strings.Contains(string(text), want) {
			t.Errorf("got %s, %v", text, err)
		}
	})
}

func TestFilesHaveCaps(t *testing.T) {
	req := js("fs.writeFileSync('small', 'x'); fs.writeFileSync('large', ''); fs.truncateSync('large', 65 << 20)")
	req.ReturnFiles = true
	if res := run(t, req); len(res.Files) != 1 || len(res.Warnings) != 1 || !strings.Contains(res.Warnings[0], `"large" is not in the result`) {
		t.Errorf("got %d files: %s", len(res.Files), describe(res))
	}
	for want, files := range map[string]fstest.MapFS{
		"":                   {"a": {Data: make([]byte, 600)}, "b": {Data: make([]byte, 400)}},
		"the disk limit":     {"a": {Data: make([]byte, 600)}, "b": {Data: make([]byte, 401)}},
		"not a regular file": {"a": {Data: []byte("/etc/passwd"), Mode: fs.ModeSymlink}},
		"16 folders deep":    {strings.Repeat("d/", 17) + "a": {}},
	} {
		req = js("1")
		req.Files, req.Policy.Disk = files, 1000
		if _, err := runner.Run(t.Context(), req); (err == nil) != (want == "") || err != nil && (!errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOtherEnginesRefuseDataByName(t *testing.T) {
	needOtherEngines(t)
	for want, req := range map[string]ijfw.Request{
		"Request.Inputs":      {Engine: ijfw.EngineNative, Inputs: map[string]any{"a": 1}},
		"Request.ReturnValue": {Engine: ijfw.EngineGoja, ReturnValue: true},
		"Request.Files":       {Engine: ijfw.EngineGoja, Files: givenFiles},
	} {
		req.Language, req.Script = ijfw.JavaScript, "1"
		if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrUnsupported) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestASessionsCallsTakeAndGiveData(t *testing.T) {
	eachLanguage(t, func(t *testing.T, language ijfw.Language) {
		s, err := runner.Open(t.Context(), ijfw.SessionConfig{Language: language, Policy: policy.Policy{Disk: policy.MiB}})
		must(t, err)
		defer s.Close()
		do := func(script both, call ijfw.Call) ijfw.CallResult {
			t.Helper()
			call.Script = script.in(language)
			res, err := s.Run(t.Context(), call)
			must(t, err)
			return res
		}
		write := func(name string) both {
			return both{"with open('" + name + "', 'w') as f: f.write(str(n))", "fs.writeFileSync('" + name + "', `${n}`)"}
		}
		if res := do(both{"open('edited').read()", "fs.readFileSync('edited', 'utf8')"}, ijfw.Call{Data: &ijfw.CallData{Files: givenFiles}}); res.Value != "'old'" {
			t.Error(describe(res.Result))
		}
		do(write("unasked"), ijfw.Call{Data: &ijfw.CallData{Inputs: map[string]any{"n": 1}}})
		for _, n := range []int{2, 3} { // the same size, at once
			res := do(write("edited"), ijfw.Call{Data: &ijfw.CallData{Inputs: map[string]any{"n": n}, ReturnFiles: true}})
			if names := slices.Collect(maps.Keys(res.Files)); len(names) != 1 || int(res.Files["edited"][0]-'0') != n {
				t.Errorf("got %q", res.Files)
			}
		}
		large := fstest.MapFS{"large": {Data: make([]byte, 600<<10)}}
		for range 2 { // which replaces the file, and so fits
			if res := do(same("[n]"), ijfw.Call{Data: &ijfw.CallData{ReturnValue: true, ReturnFiles: true, Files: large}}); string(res.Returned) != "[3]" || len(res.Files) != 0 {
				t.Errorf("got %s and %d files: %s", res.Returned, len(res.Files), describe(res.Result))
			}
		}
		if _, err := s.Run(t.Context(), ijfw.Call{Script: "1", Data: &ijfw.CallData{Files: fstest.MapFS{"more": large["large"]}}}); !errors.Is(err, ijfw.ErrBadRequest) {
			t.Errorf("beyond the disk limit: %v", err)
		}
		if res := do(same("missing"), ijfw.Call{}); res.Exception == nil || !strings.Contains(res.Exception.Message, "missing") {
			t.Errorf("got %+v", res.Exception)
		}
		if res := do(same("n"), ijfw.Call{}); res.Exception != nil || res.Returned != nil || res.Value != "3" {
			t.Errorf("got %+v", res)
		}
	})
}

func TestTheFramesOfARecursionAreFormattedOnce(t *testing.T) {
	res := run(t, python("def f(): return f() + 1\nf()"))
	const perFrame = 6000 // formatting one takes three times as much
	if e := res.Exception; e == nil || e.Traceback != res.Stderr || !strings.Contains(res.Stderr, "[Previous line repeated") || res.FuelUsed > 1000*perFrame {
		t.Errorf("%d fuel: %s", res.FuelUsed, describe(res))
	}
}
