package behaviour

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

var updateAbsent = flag.Bool("update", false, "rewrite docs/reference/node-absent.md")

const absentIntroduction = `# What Node 20 has and the wasm engine lacks

<!-- Written by: go test ./tests/behaviour -run TestNodeAbsentList -update -->

Every builtin loads, every name can be imported and read, and every class can be extended. Calling one listed here throws an error
that names it, with the code ` + "`ERR_SANDBOX_UNSUPPORTED`" + `. Globals that packages test for, such as ` + "`WebAssembly`" + `, are undefined instead.
[Compatibility](compatibility.md#javascript) lists the methods and options that are refused in the same way.
`

func TestNodeAbsentList(t *testing.T) {
	var absent map[string][]string
	must(t, json.Unmarshal([]byte(output(t, js(`
		for (const name of [...require('module').builtinModules, 'node:sea', 'node:test', 'node:test/reporters']) require(name);
		console.log(JSON.stringify(process[Symbol.for('ijfw.absent')]))`))), &absent))
	quoted := func(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }
	var whole []string
	var rows strings.Builder
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		if slices.Contains(absent[name], "*") {
			whole = append(whole, name)
		} else {
			fmt.Fprintf(&rows, "| `%s` | %s |\n", name, quoted(absent[name]))
		}
	}
	want := fmt.Sprintf("%s\nWhole modules: %s.\n\n| Module | Absent |\n|---|---|\n%s", absentIntroduction, quoted(whole), &rows)
	const file = "../../docs/reference/node-absent.md"
	if *updateAbsent {
		must(t, os.WriteFile(file, []byte(want), 0o644))
	}
	if strings.ReplaceAll(read(t, file), "\r\n", "\n") != want {
		t.Error("docs/reference/node-absent.md is out of date: run this test with -update")
	}
}

// TestNodeNamesCanAllBeRead does to each name that Node has what a package may do as it loads.
func TestNodeNamesCanAllBeRead(t *testing.T) {
	wantOutput(t, inNodeProject("../../guest/js/lib/absent", "", `
		const { globals, modules } = require('./node20');
		let count = 0;
		for (const [id, listing] of [['', globals], ...Object.entries(modules)]) {
			const owner = id ? require(id) : globalThis;
			for (const kind of ['functions', 'objects', 'values']) {
				for (const name of listing[kind]?.split(' ') ?? []) {
					if (!id && process[Symbol.for('ijfw.absent')].globalThis.includes(name) || name === 'mainModule') continue;
					count++;
					try {
						const value = owner[name];
						const found = typeof value === 'function' ? 'functions' : Object(value) === value ? 'objects' : 'values';
						if (found !== kind || value === undefined) throw new Error('it is among the ' + found);
						if (kind === 'objects') ({ ...value, probe: value.probe });
						if (kind === 'functions' && /^[A-Z]/.test(name)) (class extends value {});
					} catch (error) {
						console.log(id, name, error.message);
					}
				}
			}
		}
		console.log(count > 1000);
	`), "true\n")
}

func TestNodeAbsentNamesThrow(t *testing.T) {
	wantOutput(t, js(`
		import { spawn } from 'node:child_process';
		import { createHook } from 'node:async_hooks';
		import { builtinModules } from 'node:module';
		import { inspect } from 'node:util';
		import { Worker, isMainThread } from 'node:worker_threads';
		import dgram from 'node:dgram';
		import dns from 'node:dns';
		import http from 'node:http';
		import net from 'node:net';
		import v8 from 'node:v8';
		for (const name of builtinModules) inspect(await import(name));
		class Pool extends Worker {}
		for (const use of [() => spawn('ls'), () => new Pool(), () => http.createServer().listen(0), () => new net.Socket().connect(1), () => dns.promises.lookup('a.invalid'),
			() => dgram.createSocket('udp4').bind(), () => v8.writeHeapSnapshot(), () => createHook({}).enable(), () => fetch('x')]) {
			try { await use() } catch (error) { console.log(error.code, error.message.split(' ')[0]) }
		}
		console.log(typeof WebAssembly, isMainThread, http.STATUS_CODES[404]);
	`), `ERR_SANDBOX_UNSUPPORTED child_process.spawn
ERR_SANDBOX_UNSUPPORTED worker_threads.Worker
ERR_SANDBOX_UNSUPPORTED http.Server.listen
ERR_SANDBOX_UNSUPPORTED net.Socket.connect
ERR_SANDBOX_UNSUPPORTED dns/promises.lookup
ERR_SANDBOX_UNSUPPORTED dgram.Socket.bind
ERR_SANDBOX_UNSUPPORTED v8.writeHeapSnapshot
ERR_SANDBOX_UNSUPPORTED async_hooks.AsyncHook.enable
ERR_SANDBOX_UNSUPPORTED fetch
undefined true Not Found
`)
}
