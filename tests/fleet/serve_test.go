//go:build unix

package fleet

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	shopToken = "the-token-of-the-shop-0123456789"
	bankToken = "the-token-of-the-bank-0123456789"
	traceID   = "0af7651916cd43dd8448eb211c80319c"
)

// bearer sends a token, within one trace.
type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	r.Header.Set("Traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
	return http.DefaultTransport.RoundTrip(r)
}

// call returns the status and the body. Without a body it is a GET.
func (b bearer) call(t *testing.T, url, body string) string {
	t.Helper()
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := b.RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return fmt.Sprint(response.StatusCode, " ", string(text))
}

func TestServeIsAGatewayWithoutState(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	tenants := save(t, t.TempDir(), "tenants.json", fmt.Sprintf(
		`{"version": 1, "tenants": [{"name": "shop", "token": %q, "policy": {"timeoutMs": 77000}}, {"name": "bank", "token": %q}]}`, shopToken, bankToken))
	serve := func() (*process, string) {
		p := start(t, s.command("serve", "--listen", "127.0.0.1:0", "--tenants", tenants, "--lang", "python", "--nats", s.url, "--nats-silence", "3m", "--nats-wait", "3m"))
		if !p.says("listening on") {
			t.Fatal("serve does not start")
		}
		return p, regexp.MustCompile(`listening on (\S+)`).FindStringSubmatch(p.log.String())[1]
	}
	expect := func(got, want string) {
		t.Helper()
		if !strings.Contains(got, want) {
			t.Fatalf("no %s in %s", want, got)
		}
	}
	shop, bank := bearer(shopToken), bearer(bankToken)
	gateway, url := serve()
	expect(shop.call(t, url+"/readyz", ""), "503 ")
	audit := filepath.Join(t.TempDir(), "audit")
	worker := s.worker("--audit", audit)
	if !eventually(func() bool { return strings.HasPrefix(shop.call(t, url+"/readyz", ""), "200 ") }) {
		t.Fatal("not ready with a worker")
	}

	const next = `{` + count + `, "session": "a"}`
	expect(shop.call(t, url+"/v1/run", next), `"value":"1"`)
	gateway.stop(syscall.SIGKILL)
	_, url = serve()
	expect(shop.call(t, url+"/v1/run", next), `"value":"2"`)
	expect(bank.call(t, url+"/v1/run", next), `"value":"1"`)
	expect(bank.call(t, url+"/v1/run", `{"script": "print(1)", "stream": true, "timeoutMs": 78000}`), `"event":"stdout"`)
	expect(shop.call(t, url+"/v1/run", `{"script": "print(1)", "timeoutMs": 78000}`), "400 ")

	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: shop}}, nil)
	must(t, err)
	defer client.Close()
	tools, err := client.ListTools(t.Context(), nil)
	must(t, err)
	expect(fmt.Sprint(tools.Tools[0].InputSchema), "77000")
	reply, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "run_python", Arguments: map[string]any{
		"code": `print(6 * 7); open("a.svg", "w").write("<svg/>")`, "session": "m",
	}})
	must(t, err)
	if expect(reply.Content[0].(*mcp.TextContent).Text, "42"); len(reply.Content) != 2 {
		t.Errorf("the reply has %d parts, and not its text and an image", len(reply.Content))
	}

	worker.stop(syscall.SIGTERM)
	lines, err := os.ReadFile(audit)
	must(t, err)
	expect(string(lines), `"tenant":"bank"`)
	expect(string(lines), traceID)
}
