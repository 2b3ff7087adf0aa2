package stubs

import (
	"strings"
	"testing"

	"github.com/ijfw/ijfw-wasm/engine"
)

var tools = map[string]engine.Tool{
	"search": {
		Description: "Finds \"notes\" */ by text.", Async: true,
		InputSchema: []byte(`{"type":"object","required":["text"],"properties":{"text":{"type":"string","description":"what\nto find"},
			"order":{"enum":["new",null]},"limit":{"type":["integer","null"]}}}`),
		OutputSchema: []byte(`{"type":"array","items":{"$ref":"#/$defs/note"},"$defs":{"note":{"type":"object","required":["id"],
			"properties":{"id":{"type":"integer"},"see-also":{"type":"array","items":{"$ref":"#/$defs/note"}}}}}}`),
	},
	"send": {InputSchema: []byte(`{"properties":{"from":{"type":"string"}},"required":["from"]}`), OutputSchema: []byte(`{"type":"object"}`)},
	"now":  {InputSchema: []byte(`{"type":"object","additionalProperties":false}`), OutputSchema: []byte(`{"type":"number"}`)},
	"any":  {InputSchema: []byte(`true`), OutputSchema: []byte(`{"type":7,"properties":[]}`)},
}

func TestPythonStubs(t *testing.T) {
	const want = `# In the module host. A call that fails raises host.HostError.

def any(*args: Any, **fields: Any) -> dict[str, Any]:
    ...

def now() -> float:
    ...

SearchResult = TypedDict("SearchResult", {"id": int, "see-also": NotRequired[list[Any]]})
async def search(*, text: str, order: Literal["new", None] = ..., limit: int | None = ...) -> list[SearchResult]:
    """Finds \"notes\" */ by text.

    text: what to find
    """

SendInput = TypedDict("SendInput", {"from": str})
def send(value: SendInput) -> dict[str, Any]:
    ...
`
	if got := All(engine.Python, tools); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestTypeScriptDeclarations(t *testing.T) {
	const want = `// A call that fails throws host.HostError.
declare const host: {
  any(...args: unknown[]): Record<string, unknown>;
  now(): number;
  /** Finds "notes" *\/ by text. */
  search(input: { /** what to find */ text: string; order?: "new" | null; limit?: number | null }): Promise<{ id: number; "see-also"?: unknown[] }[]>;
  send(input: { from: string }): Record<string, unknown>;
};
`
	if got := All(engine.JavaScript, tools); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestReferencesDoNotMultiplyAStub(t *testing.T) {
	var defs []string
	for _, name := range "abcdefgh" {
		next := `{"$ref":"#/$defs/` + string(name+1) + `"}`
		defs = append(defs, `"`+string(name)+`":{"anyOf":[`+strings.Repeat(`{"type":"array","items":`+next+`},`, 50)+`{"type":"null"}]}`)
	}
	tool := engine.Tool{InputSchema: []byte(`{"$ref":"#/$defs/a","$defs":{` + strings.Join(defs, ",") + `}}`)}
	if got := One(engine.Python, "f", tool); len(got) > 50_000 || !strings.Contains(got, "def f(") {
		t.Errorf("got %d bytes: %.200s", len(got), got)
	}
}
