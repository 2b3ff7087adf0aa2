package behaviour

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ijfw "github.com/ijfw/ijfw-wasm"
)

type functions = map[string]ijfw.Function

type query struct {
	Text  string `json:"text"`
	Limit int    `json:"limit"`
}

func constant(value any, err error) ijfw.Function {
	return func(context.Context, []json.RawMessage) (any, error) { return value, err }
}

type panickyValue struct{}

func (panickyValue) MarshalJSON() ([]byte, error) { panic("while encoding") }
func (panickyValue) Error() string                { panic("while wording") }

var tools = functions{
	"echo": func(_ context.Context, args []json.RawMessage) (any, error) { return args[0], nil },
	"show": func(_ context.Context, args []json.RawMessage) (any, error) { return fmt.Sprintf("%s", args), nil },
	"search": ijfw.Func(func(_ context.Context, q query) ([]string, error) {
		return strings.Fields(q.Text)[:q.Limit], nil
	}),
}

func with(f functions, req ijfw.Request) ijfw.Request {
	req.Functions = f
	return req
}

// attempts is a script that prints the value of each expression, or its exception.
func attempts(req ijfw.Request, expressions ...string) ijfw.Request {
	list, _ := json.Marshal(expressions)
	if req.Language == ijfw.Python {
		req.Script = fmt.Sprintf("import host\n%s\nfor e in %s:\n try: print(eval(e))\n except Exception as x: print(f'{type(x).__name__}: {x}')", req.Script, list)
	} else {
		req.Script += fmt.Sprintf("\nfor (const e of %s) try { console.log(eval(e)) } catch (x) { console.log(String(x)) }", list)
	}
	return req
}

// wantAttempts takes pairs of an expression and the line that it must print.
func wantAttempts(t *testing.T, req ijfw.Request, pairs ...string) {
	t.Helper()
	var expressions []string
	for i := 0; i < len(pairs); i += 2 {
		expressions = append(expressions, pairs[i])
	}
	lines := strings.Split(output(t, attempts(req, expressions...)), "\n")
	for i, expression := range expressions {
		if want := pairs[2*i+1]; i >= len(lines) || lines[i] != want {
			t.Errorf("%s gave %q, want %q", expression, lines[min(i, len(lines)-1)], want)
		}
	}
}

var eitherLanguage = both{"pass", ";"}

func TestFunctionsFromPython(t *testing.T) {
	const refused = "TypeError: host.echo: cannot send this as JSON: "
	wantAttempts(t, with(tools, python("from host import search, HostError\nloop = []; loop.append(loop)")),
		`search(text="a b c", limit=2)`, `['a', 'b']`,
		`host.show(1, "é\n", (True, None), a={"b": 1.5})`, `[1 "é\n" [true,null] {"a":{"b":1.5}}]`,
		`host.show()`, `[]`,
		`host.echo([10**30, -2**63, 1.0, -0.0, 1e300, "\0😀"])`, `[1000000000000000000000000000000, -9223372036854775808, 1.0, -0.0, 1e+300, '\x00😀']`,
		`dir(host)`, `['echo', 'search', 'show']`,
		`hasattr(host, "echo"), hasattr(host, "other"), issubclass(HostError, RuntimeError)`, `(True, False, True)`,
		`host.serch()`, `AttributeError: there is no host function 'serch'; there are: echo, search, show`,
		`exec("from host import serch")`, `ImportError: there is no host function 'serch'; there are: echo, search, show`,
		`search(txt="a")`, `HostError: host.search: "txt" is not a field; the fields are text, limit`,
		`search("a", limit=1)`, `HostError: host.search: takes one argument, an object {text, limit}, but got 2`,
		`host.echo(float("nan"))`, refused+`Out of range float values are not JSON compliant: nan`,
		`host.echo({1})`, refused+`Object of type set is not JSON serializable`,
		`host.echo(b"")`, refused+`Object of type bytes is not JSON serializable`,
		`host.echo([{"a": {1: 2}}])`, refused+`keys must be str, not int: 1`,
		`host.echo(loop)`, refused+`Circular reference detected`,
		`host.echo(chr(0xd800))`, refused+`'utf-8' codec can't encode character '\ud800' in position 1: surrogates not allowed`,
	)
}

func TestFunctionsFromJavaScript(t *testing.T) {
	const refused = "TypeError: host.echo: cannot send this as JSON: "
	wantAttempts(t, with(tools, js("const { search } = host; const loop = []; loop.push(loop); const twice = {}")),
		`search({ text: "a b c", limit: 2, other: undefined })`, `[ 'a', 'b' ]`,
		`host.show(1, "é\n", [true, null], new Date(0), [twice, twice], undefined)`, `[1 "é\n" [true,null] "1970-01-01T00:00:00.000Z" [{},{}]]`,
		`host.echo([2n ** 64n, -(2n ** 53n), 2 ** 53 - 1])`, `[ 18446744073709551616n, -9007199254740992n, 9007199254740991 ]`,
		`host.echo([1e20, -0, 1n])`, `[ 100000000000000000000, -0, 1 ]`,
		`host.echo(['" 12345678901234567890', 0.12345678901234568, 2n ** 60n])`, `[ '" 12345678901234567890', 0.12345678901234568, 1152921504606846976n ]`,
		`host.echo("\0😀") === "\0😀"`, `true`,
		`require("util").inspect(host, { breakLength: Infinity })`, `{ echo: [Function: echo], search: [Function: search], show: [Function: show] }`,
		`["echo" in host, "other" in host, JSON.stringify(host), String(host)]`, `[ true, false, '{}', '[object Object]' ]`,
		`host.serch()`, `TypeError: there is no host function 'serch'; there are: echo, search, show`,
		`search({ limit: "2" })`, `HostError: host.search: "limit" must be an integer of 64 bits, not a string`,
		`host.echo({ a: [0, NaN] })`, refused+`NaN at .a[1]`,
		`host.echo([undefined])`, refused+`undefined at [0]`,
		`host.echo(new Set([1]))`, refused+`an instance of Set`,
		`host.echo(Promise.resolve())`, refused+`an instance of Promise`,
		`host.echo(Buffer.alloc(1))`, refused+`a Buffer`,
		`host.echo({ f() {} })`, refused+`a function at .f`,
		`host.echo(new Date(NaN))`, refused+`an invalid Date`,
		`host.echo(loop)`, refused+`a circular reference at [0]`,
		`host.echo("\ud800")`, refused+`a string with a lone surrogate`,
	)
	wantOutput(t, with(tools, js("console.log(await host.echo(7), await host === host)")), "7 true\n")
}

func TestFunctionFailuresAreExceptions(t *testing.T) {
	failing := functions{
		"fine":     constant("\ufffd", nil),
		"fail":     constant(1, errors.New("no such \xff row")),
		"explode":  func(context.Context, []json.RawMessage) (any, error) { panic("boom") },
		"leave":    func(context.Context, []json.RawMessage) (any, error) { runtime.Goexit(); return nil, nil },
		"encoding": constant(panickyValue{}, nil),
		"wording":  constant(nil, panickyValue{}),
		"nan":      constant(math.NaN(), nil),
		"binary":   constant([]string{"\xff"}, nil),
	}
	eitherLanguage.each(t, func(t *testing.T, req ijfw.Request) {
		wantAttempts(t, with(failing, req),
			`host.fail()`, "HostError: host.fail: no such \ufffd row",
			`host.explode()`, `HostError: host.explode: panic: boom`,
			`host.leave()`, `HostError: host.leave: ended its goroutine without returning`,
			`host.encoding()`, `HostError: host.encoding: panic: while encoding`,
			`host.wording()`, `HostError: host.wording: panic: while wording`,
			`host.nan()`, `HostError: host.nan: the result cannot be sent as JSON: unsupported value: NaN`,
			`host.binary()`, `HostError: host.binary: the result cannot be sent as JSON: a string is not valid UTF-8; bytes belong in a []byte`,
			`host.fine()`, "\ufffd",
		)
	})
	both{
		"import host\ntry: host.fail()\nexcept host.HostError as e: print(e.function)\nhost.explode()",
		"try { host.fail() } catch (e) { if (e instanceof host.HostError) console.log(e.function) }\nhost.explode()",
	}.each(t, func(t *testing.T, req ijfw.Request) {
		res := wantFailure(t, with(failing, req), "HostError: host.explode: panic: boom")
		if res.Stdout != "fail\n" || fmt.Sprint(res.Warnings) != "[the host function explode: panic: boom]" || strings.Contains(res.Stderr, "/lib/ijfw") {
			t.Error(describe(res))
		}
	})
}

func TestFunctionLimits(t *testing.T) {
	eitherLanguage.each(t, func(t *testing.T, req ijfw.Request) {
		var calls atomic.Int32
		req.Functions = functions{"pad": ijfw.Func(func(_ context.Context, s string) (string, error) {
			calls.Add(1)
			return s + "!", nil
		})}
		req.Policy.MaxHostCalls, req.Policy.MaxHostPayload = 3, 6
		wantAttempts(t, req,
			`host.pad("abc")`, `abc!`,
			`host.pad("abcd")`, `HostError: host.pad: the result is 7 bytes of JSON, and the limit is 6`,
			`host.pad("abcde")`, `HostError: host.pad: the arguments are 7 bytes of JSON, and the limit is 6`,
			`host.pad("")`, `!`,
			`host.pad("")`, `HostError: host.pad: the limit of 3 calls to host functions is used up`,
		)
		if calls.Load() != 3 {
			t.Errorf("the function ran %d times, want 3", calls.Load())
		}
	})
	wantAttempts(t, with(tools, python("")),
		`len(host.show(*[0] * 255))`, `511`,
		`host.show(*[0] * 256)`, `HostError: host.show: a host function takes at most 255 arguments`,
		`host.echo("x" * 2**22)`, `HostError: host.echo: the arguments are 4194306 bytes of JSON, and the limit is 4194304`,
	)
}

func TestFunctionsCostFuel(t *testing.T) {
	both{"import host; host.get()", "host.get()"}.each(t, func(t *testing.T, req ijfw.Request) {
		req.Functions = functions{"get": constant(strings.Repeat("x", 4_000_000), nil)}
		req.Policy.Fuel = 900_000
		wantStop(t, run(t, req), ijfw.ReasonFuel, "")
		req.Functions = functions{"get": constant("x", nil)}
		wantOutput(t, req, "")
	})
}

func TestFunctionsGetTheRunsContext(t *testing.T) {
	type key struct{}
	both{"import host; host.keep()", "host.keep()"}.each(t, func(t *testing.T, req ijfw.Request) {
		var kept context.Context
		req.Functions = functions{"keep": func(ctx context.Context, _ []json.RawMessage) (any, error) {
			kept = ctx
			return nil, ctx.Err()
		}}
		req.Policy.Timeout = time.Minute
		res, err := runner.Run(context.WithValue(t.Context(), key{}, "tenant"), req)
		if must(t, err); !res.OK() {
			t.Fatal(describe(res))
		}
		deadline, _ := kept.Deadline()
		if left := time.Until(deadline); kept.Value(key{}) != "tenant" || left < 0 || left > time.Minute || kept.Err() == nil {
			t.Errorf("the context has the value %v, %v left and the error %v", kept.Value(key{}), left, kept.Err())
		}
		if kind := fmt.Sprintf("%T", kept); !strings.HasPrefix(kind, "*context.") {
			t.Errorf("the context is a %s", kind)
		}
	})
}

func TestAStopDoesNotWaitForAFunction(t *testing.T) {
	both{
		"import host\nprint('before')\ntry: host.hang('mine')\nfinally: print('after')",
		"console.log('before'); try { host.hang('mine') } finally { console.log('after') }",
	}.each(t, func(t *testing.T, req ijfw.Request) {
		ctx, cancel := context.WithCancel(t.Context())
		release, late := make(chan struct{}), make(chan string)
		req.Functions = functions{"hang": func(_ context.Context, args []json.RawMessage) (any, error) {
			cancel()
			<-release
			late <- string(args[0])
			return "too late", nil
		}}
		res, err := runner.Run(ctx, req)
		must(t, err)
		wantStop(t, res, ijfw.ReasonCanceled, "before\n")

		// The next run has the same instance, whose memory the function must not be looking at.
		req.Functions = functions{"hang": constant(nil, nil)}
		req.Script = strings.Replace(req.Script, "mine", "next", 1)
		wantOutput(t, req, "before\nafter\n")
		close(release)
		if got := <-late; got != `"mine"` {
			t.Errorf("after the run, the argument is %q", got)
		}

		req.Functions = functions{"hang": func(context.Context, []json.RawMessage) (any, error) { <-t.Context().Done(); return nil, nil }}
		req.Policy.Timeout = 200 * time.Millisecond
		if res := run(t, req); res.Reason != ijfw.ReasonTimeout || strings.Contains(res.Stdout, "after") {
			t.Error(describe(res))
		}
	})
}

func TestTheNameHostIsTheScriptsOwn(t *testing.T) {
	for _, registered := range []functions{tools, nil} {
		for _, script := range []string{
			"const host = 1; console.log(host)", "let host = 1; console.log(host)", "host = 1; console.log(host)",
			"var host; console.log(host ?? 1)", "function host() { return 1 } console.log(host())",
			"import 'fs'; const host = 1; console.log(host)", "require('vm').runInThisContext('const host = 1; console.log(host)')",
		} {
			wantOutput(t, with(registered, js(script)), "1\n")
		}
		wantOutput(t, with(registered, python("host = 1; print(host)")), "1\n")
		req := with(registered, python("import host; print(host.OWN)"))
		req.Policy.ProjectRoot = folder(t, "host.py", "OWN = 1", "main.py", "")
		req.FileName = filepath.Join(req.Policy.ProjectRoot, "main.py")
		wantOutput(t, req, "1\n")
	}
	wantOutput(t, js("console.log(typeof host, 'host' in globalThis)"), "undefined false\n")
	wantFailure(t, python("import host"), "ModuleNotFoundError: No module named 'host'")

	// A folder of that name is no package, and a module that is not beside the script comes after the library.
	req := with(tools, python("import host; print(host.echo(1))"))
	req.Policy.ProjectRoot = folder(t, "tools/host/notes.txt", "", "tools/main.py", "", "host.py", "OWN = 1")
	req.FileName = filepath.Join(req.Policy.ProjectRoot, "tools", "main.py")
	wantOutput(t, req, "1\n")
}

func TestFunctionNamesAreChecked(t *testing.T) {
	for _, name := range []string{"", "1a", "_a", "a-b", "a.b", "é", "a\x00", "import", "None", "then", "HostError", strings.Repeat("a", 65)} {
		_, err := runner.Run(t.Context(), with(functions{name: constant(1, nil)}, js("1")))
		if !errors.Is(err, ijfw.ErrBadRequest) || !strings.Contains(err.Error(), fmt.Sprintf("%q", name)) {
			t.Errorf("%q: %v", name, err)
		}
	}
	if _, err := runner.Run(t.Context(), with(functions{"f": nil}, js("1"))); !errors.Is(err, ijfw.ErrBadRequest) {
		t.Errorf("a nil function: %v", err)
	}
	for _, name := range []string{"a", "get_Row2", "delete", "fill", "name", "href", strings.Repeat("a", 64)} {
		both{"import host; print(host." + name + "())", "console.log(host." + name + "())"}.each(t, func(t *testing.T, req ijfw.Request) {
			wantOutput(t, with(functions{name: constant(1, nil)}, req), "1\n")
		})
	}
}

func TestOnlyWasmOffersFunctions(t *testing.T) {
	req := with(tools, js("console.log(host.echo(1))"))
	for _, req.Engine = range []ijfw.Engine{ijfw.EngineNative, ijfw.EngineGoja, ijfw.EngineAuto} {
		req.Policy.AllowNet = req.Engine == ijfw.EngineAuto
		if _, err := runner.Run(t.Context(), req); !errors.Is(err, ijfw.ErrUnsupported) || !strings.Contains(err.Error(), "host functions") {
			t.Errorf("%s: %v", req.Engine, err)
		}
	}
	for script, warnings := range map[string]int{"import host": 0, "import host, subprocess": 1} {
		req = with(tools, python(script+"; print(host.echo(1))"))
		req.Engine = ijfw.EngineAuto
		if res := run(t, req); res.Stdout != "1\n" || res.Engine != ijfw.EngineWasm || len(res.Warnings) != warnings {
			t.Errorf("%s ran on %s: %s", script, res.Engine, describe(res))
		}
	}
}

func TestFunctionsInASession(t *testing.T) {
	type key struct{}
	both{"import host; who = host.who", "globalThis.who = host.who"}.each(t, func(t *testing.T, req ijfw.Request) {
		cfg := ijfw.SessionConfig{Language: req.Language, Functions: functions{
			"who":  func(ctx context.Context, _ []json.RawMessage) (any, error) { return ctx.Value(key{}), ctx.Err() },
			"wait": func(ctx context.Context, _ []json.RawMessage) (any, error) { <-ctx.Done(); return nil, ctx.Err() },
		}}
		cfg.Policy.MaxHostCalls = 2
		s, err := runner.Open(context.WithValue(t.Context(), key{}, 0), cfg)
		must(t, err)
		defer s.Close()
		calls := 0
		call := func(script string, timeout time.Duration) ijfw.CallResult {
			calls++
			res, err := s.Run(context.WithValue(t.Context(), key{}, calls), ijfw.Call{Script: script, Timeout: timeout})
			must(t, err)
			return res
		}
		show := map[ijfw.Language]string{ijfw.Python: "print", ijfw.JavaScript: "console.log"}[req.Language]
		call(req.Script, 0)
		if res := call(show+"(who(), who()); who()", 0); res.Stdout != "2 2\n" || !strings.Contains(res.Stderr, "limit of 2 calls") {
			t.Error(describe(res.Result))
		}
		if res := call("host.wait()", 50*time.Millisecond); res.Reason != ijfw.ReasonTimeout || !res.RolledBack {
			t.Error(describe(res.Result))
		}
		if res := call(show+"(who(), host.who())", 0); res.Stdout != "4 4\n" {
			t.Error(describe(res.Result))
		}
	})
}
