package upstream

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"unicode/utf16"
)

func read(t *testing.T, text string) (map[string]Server, error) {
	name := filepath.Join(t.TempDir(), "servers.json")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadFile(name)
}

func TestAFileIsReadAsClientsSaveIt(t *testing.T) {
	t.Setenv("SHOP", "shop")
	const good = "{\r\n\"mcpServers\": {\"a\": {\"command\": \"${SHOP}-${ABSENT:-server}\", \"timeout\": 5}, \"b\": {\"disabled\": true}}}"
	wide := "\xff\xfe"
	for _, unit := range utf16.Encode([]rune(good)) {
		wide += string([]byte{byte(unit), byte(unit >> 8)})
	}
	for _, text := range []string{good, "\ufeff" + good, wide, strings.Replace(good, "mcpServers", "servers", 1)} {
		if servers, err := read(t, text); err != nil || len(servers) != 1 || servers["a"].Command != "shop-server" {
			t.Errorf("%q gave %+v, %v", text, servers, err)
		}
	}
	for text, want := range map[string]string{
		"{\n// note\n}": "line 2 is not JSON", `{}`: `"mcpServers"`, `{"mcpServers":{"a":{}}}`: `"a" needs either`,
		`{"mcpServers":{"a":{"command":"${ABSENT}"}}}`: "ABSENT, which is not set", `{"mcpServers":{"a":{"url":"ftp://a"}}}`: "not http",
		`{"mcpServers":{"a":{"command":"a","env":{"N":1}}}}`: "wrong type",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
	t.Setenv(nestedVariable, "1")
	if _, err := read(t, good); err == nil {
		t.Error("an upstream may have upstreams of its own")
	}
}

func TestUpstreamSecretsAreConcealed(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request reached another origin") }))
	defer other.Close()
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer in-a-header" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if r.URL.Path == "/away" {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}
	}))
	defer own.Close()
	servers, err := read(t, `{"mcpServers":{"a":{"url":"`+own.URL+`?api_key=in-the-query","headers":{"Authorization":"Bearer in-a-header"},
		"env":{"MY_TOKEN":"with\"a-quote","MODE":"not-secret"},"args":["--password","as-an-argument"]}}}`)
	if err != nil {
		t.Fatal(err)
	}
	s := servers["a"]
	if got := s.conceal(`in-the-query in-a-header with\"a-quote as-an-argument not-secret`); got != strings.Repeat("[secret] ", 4)+"not-secret" {
		t.Errorf("got %s", got)
	}
	client := http.Client{Transport: &s}
	if res, err := client.Get(own.URL); err != nil || res.Body.Close() != nil || res.StatusCode != http.StatusOK {
		t.Errorf("its own origin gave %v, %v", res, err)
	}
	if _, err := client.Get(own.URL + "/away"); err == nil {
		t.Error("a redirect to another origin was followed")
	}
}

func TestASecretIsConcealedInTheJSONThatAServerWrote(t *testing.T) {
	const secret = "abc/def&12345678"
	l := link{Server: Server{secrets: []string{secret}}}
	for _, spelled := range []string{secret, `abc\/def&12345678`, `abc/def\u002612345678`} {
		content := []mcp.Content{&mcp.TextContent{Text: `{"key":"` + spelled + `","other":"kept"}`}}
		for _, structured := range []any{nil, map[string]any{"key": secret, "other": "kept"}} {
			got, err := l.outcome(&mcp.CallToolResult{Content: content, StructuredContent: structured})
			if text := fmt.Sprintf("%s", got); err != nil || strings.Contains(text, "12345678") || !strings.Contains(text, "kept") {
				t.Errorf("%s gave %s, %v", spelled, text, err)
			}
		}
	}
}

func TestAServersOwnErrorKeepsItsText(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "up"}, nil)
	server.AddTool(&mcp.Tool{Name: "get", InputSchema: map[string]any{"type": "object"}}, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return nil, &jsonrpc.Error{Code: -32000, Message: "the quota is used up"}
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer site.Close()
	set := Connect(Config{Servers: map[string]Server{"up": {URL: site.URL}}, Log: t.Logf}, "1", func() {})
	defer set.Close()
	set.Wait(t.Context())
	tools, missing := set.Tools()
	if missing != nil {
		t.Fatal("it did not connect")
	}
	if _, err := tools["up_get"].Call(t.Context(), nil); err == nil || err.Error() != "the quota is used up" {
		t.Errorf("got %v", err)
	}
	_ = site.Listener.Close()
	site.CloseClientConnections()
	if _, err := tools["up_get"].Call(t.Context(), nil); err == nil || !strings.HasPrefix(err.Error(), `the server "up" `) {
		t.Errorf("once it had gone, got %v", err)
	}
}

func TestToolsCanBeAllowedAndDenied(t *testing.T) {
	c := Config{Allow: []string{"git-hub_*", "files_read"}, Deny: []string{"*.delete*"}}
	for name, want := range map[string]bool{"git_hub_search": true, "git_hub_delete_repo": false, "files_read": true, "files_read_all": false} {
		if c.permits(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
	if got := fitted(scriptName("1pass", strings.Repeat("é", 70))); len(got) != maxName || !strings.HasPrefix(got, "mcp_1pass___") {
		t.Errorf("got %s", got)
	}
}
