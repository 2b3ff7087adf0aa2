package mcpserver

import "testing"

func TestRunJavaScriptTakesTypeScript(t *testing.T) {
	t.Parallel()
	c := connect(t, Config{})
	contains(t, c.tools()["run_javascript"].Description, "TypeScript")
	equal(t, len(c.tools()), 2)
	equal(t, c.js("", "const n: number = 2; console.log(n)").text, "2")
	c.js("s", "const f = (x: number) => 'call', b = 1")
	equal(t, c.js("s", "console.log(f<b>(2))").Stdout, "false\n")
	equal(t, c.js("s", "console.log(f<b>(2 as number))").Stdout, "call\n")
}
