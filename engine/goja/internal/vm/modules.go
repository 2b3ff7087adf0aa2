package vm

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/ijfw/ijfw-wasm/assets"
	"github.com/ijfw/ijfw-wasm/guest"
)

// builtins are the globals that the layer gets as parameters, saved before the
// script starts. Much of it loads later, when the script may have a class Set of its own.
const builtins = "Array,ArrayBuffer,BigInt,Boolean,Date,Error,EvalError,JSON,Map,Math,Number,Object,Promise,Proxy," +
	"RangeError,ReferenceError,Reflect,RegExp,Set,String,Symbol,TypeError,Uint8Array,WeakMap,WeakSet"

// inspectFile is the one file that comes from the assets.
const inspectFile = "node-inspect.js"

// programs holds the layer's compiled files by name. They are immutable, so runs
// in one process can share them.
var programs sync.Map

// modules loads the layer's CommonJS files into one runtime.
type modules struct {
	rt       *goja.Runtime
	host     *goja.Object
	builtins []goja.Value
	loaded   map[string]*goja.Object
}

func newModules(rt *goja.Runtime, host *goja.Object) *modules {
	m := &modules{rt: rt, host: host, loaded: map[string]*goja.Object{}}
	for name := range strings.SplitSeq(builtins, ",") {
		m.builtins = append(m.builtins, rt.Get(name))
	}
	return m
}

func (m *modules) boot() (*goja.Object, error) {
	exports, err := m.load("goja/boot.js")
	if err != nil {
		return nil, err
	}
	return exports.ToObject(m.rt), nil
}

func (m *modules) require(id, parent string) (goja.Value, error) {
	switch id {
	case "ijfw:goja":
		return m.host, nil
	case "ijfw:native":
		return m.load("goja/native.js")
	case "ijfw:inspect-bindings":
		return m.load("goja/inspect-bindings.js")
	case "ijfw:inspect":
		return m.load(inspectFile)
	}
	return m.load(path.Join(path.Dir(parent), id) + ".js")
}

func (m *modules) load(name string) (goja.Value, error) {
	if module, ok := m.loaded[name]; ok {
		return module.Get("exports"), nil
	}
	code, err := compileModule(name)
	if err != nil {
		return nil, err
	}
	function, err := m.rt.RunProgram(code)
	if err != nil {
		return nil, err
	}
	exports := m.rt.NewObject()
	module := object(m.rt, map[string]any{"exports": exports})
	require := m.rt.ToValue(func(call goja.FunctionCall) goja.Value {
		exports, err := m.require(call.Argument(0).String(), name)
		if err != nil {
			panic(err) // how a Go function throws
		}
		return exports
	})
	body, _ := goja.AssertFunction(function)
	if _, err := body(exports, append([]goja.Value{module, exports, require}, m.builtins...)...); err != nil {
		return nil, err
	}
	m.loaded[name] = module
	return module.Get("exports"), nil
}

func compileModule(name string) (*goja.Program, error) {
	if code, ok := programs.Load(name); ok {
		return code.(*goja.Program), nil
	}
	tree := guest.Goja()
	if name == inspectFile {
		tree = assets.NodePackages()
	}
	source, err := fs.ReadFile(tree, name)
	if err != nil {
		return nil, err
	}
	parsed, err := parse("ijfw:"+name, "(function (module, exports, require, "+builtins+") {"+string(source)+"\n})")
	if err != nil {
		return nil, err
	}
	code, err := goja.CompileAST(parsed, false)
	if err == nil {
		programs.Store(name, code)
	}
	return code, err
}
