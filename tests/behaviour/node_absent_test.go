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

Every builtin loads, and every name can be imported. Using one listed here throws an error that names it,
with the code ` + "`ERR_SANDBOX_UNSUPPORTED`" + `. Globals that packages test for (` + "`WebAssembly`, `FormData`" + ` and those
of message channels) are undefined instead.
`

func TestNodeAbsentList(t *testing.T) {
	var absent map[string][]string
	must(t, json.Unmarshal([]byte(output(t, js(`console.log(JSON.stringify(process[Symbol.for('ijfw.absent')]))`))), &absent))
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

func TestNodeAbsentNamesThrow(t *testing.T) {
	wantOutput(t, js(`
		import { spawn } from 'node:child_process';
		import { builtinModules } from 'node:module';
		import { MIMEType, inspect } from 'node:util';
		import { isMainThread } from 'node:worker_threads';
		import http from 'node:http';
		import v8 from 'node:v8';
		for (const name of builtinModules) inspect(await import(name));
		class Agent extends http.Agent {}
		for (const use of [() => spawn('ls'), () => new Agent(), () => http.globalAgent.sockets, () => v8.serialize(1), () => new MIMEType('a/b'), () => fetch('x')]) {
			try { await use() } catch (error) { console.log(error.code, error.message.split(' ')[0]) }
		}
		console.log(typeof WebAssembly, isMainThread, http.STATUS_CODES[404]);
	`), `ERR_SANDBOX_UNSUPPORTED child_process.spawn
ERR_SANDBOX_UNSUPPORTED http.Agent
ERR_SANDBOX_UNSUPPORTED http.globalAgent.sockets
ERR_SANDBOX_UNSUPPORTED v8.serialize
ERR_SANDBOX_UNSUPPORTED util.MIMEType
ERR_SANDBOX_UNSUPPORTED fetch
undefined true Not Found
`)
}
