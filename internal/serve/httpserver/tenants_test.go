package httpserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/internal/service"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestTenantsHaveTheirOwnCeilings(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"ann", "bob"} {
		must(t, os.Mkdir(filepath.Join(root, name), 0o700))
		must(t, os.WriteFile(filepath.Join(root, name, "whose"), []byte(name), 0o600))
	}
	field := func(name string) string { return fmt.Sprintf(`"projectRoot": %q`, filepath.Join(root, name)) }
	s := start(t, func(c *settings) { c.base.Policy.ProjectRoot = root }, tenants(
		&service.Tenant{Name: "ann", MaxRuns: 1, Policy: json.RawMessage(`{"timeoutMs": 20000, ` + field("ann") + `}`)},
		&service.Tenant{Name: "bob", MaxRuns: 1, Policy: json.RawMessage(`{` + field("bob") + `}`)}))
	const read = `"script": "console.log(require('fs').readFileSync('/project/whose', 'utf8'))"`
	s.want(s.run("ann-key", `{`+read+`}`), 200, `"stdout":"ann\n"`)
	s.want(s.run("bob-key", `{"timeoutMs": 25000, `+read+`}`), 200, `"stdout":"bob\n"`)
	s.want(s.run("ann-key", `{"timeoutMs": 25000, `+read+`}`), 400, "timeoutMs")
	s.want(s.run("ann-key", `{`+field("bob")+`, `+read+`}`), 400, "projectRoot")
	s.want(s.run("operator", `{`+read+`}`), 401, "only reads the metrics")
	s.want(s.rpc("ann-key", "", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`), 200, "default of 20000")

	local, err := service.New(s.runner, service.Config{})
	must(t, err)
	if _, err := local.For(&service.Tenant{Name: "eve", Policy: json.RawMessage(`{"overlay": true}`)}); err == nil || !strings.Contains(err.Error(), `"eve": overlay`) {
		t.Error("a tenant has more than the flags grant:", err)
	}
}

func TestTenantsKnowNothingOfEachOthersSessions(t *testing.T) {
	s := start(t, tenants(&service.Tenant{Name: "ann", MaxRuns: 1, MaxSessions: 2}, &service.Tenant{Name: "bob", MaxRuns: 1, MaxSessions: 1}))
	fork := `{"session": "copy", "forkFrom": "plans", "script": "x"}`
	before := s.run("bob-key", fork)
	s.want(s.run("ann-key", `{"session": "plans", "script": "x = 5"}`), 200)
	if after := s.run("bob-key", fork); after.status != 400 || after.text != before.text {
		t.Errorf("before ann's session: %s\nafter: %s", before, after)
	}
	s.want(s.ask("bob-key", "DELETE", "/v1/sessions/plans", ""), 200)
	s.want(s.run("bob-key", `{"session": "plans", "script": "typeof x"}`), 200, "undefined")
	s.want(s.run("bob-key", `{"session": "second", "script": "1"}`), 429, "COMPUTE_TOO_MANY_SESSIONS")
	s.want(s.run("ann-key", fork), 200, `"value":"5"`)

	// A model cannot close a session, so its own make room, and no other does.
	s.want(s.rpc("bob-key", "", toolCall("1", "first")), 200, "COMPUTE_TOO_MANY_SESSIONS")
	s.want(s.ask("bob-key", "DELETE", "/v1/sessions/plans", ""), 200)
	s.want(s.rpc("bob-key", "", toolCall("1", "first")), 200, `"ok":true`)
	s.want(s.rpc("bob-key", "", toolCall("1", "second")), 200, `"ok":true`, "to make room")
	s.want(s.run("ann-key", `{"session": "plans", "script": "x"}`), 200, `"value":"5"`)

	own, all := s.ask("bob-key", "GET", "/metrics", ""), s.ask("operator", "GET", "/metrics", "")
	s.want(own, 200, `tenant="bob"`)
	if s.want(all, 200, `tenant="ann"`, `tenant="bob"`, "go_goroutines"); strings.Contains(own.text, `"ann"`) || strings.Contains(all.text, "plans") {
		t.Errorf("bob sees\n%s", own)
	}
}

func TestATenantCannotLogInAnothersFolder(t *testing.T) {
	t.Setenv("IJFW_COMPUTE_LOG_ROOT", t.TempDir())
	s := start(t, func(c *settings) { c.options = []ijfw.Option{ijfw.WithLog()} }, tenants(&service.Tenant{Name: "ann", MaxRuns: 1}))
	for fields, want := range map[string]string{``: "ann", `"sessionId": "bob",`: "ann_bob-", `"sessionId": "bob", "session": "s",`: "ann_bob-"} {
		var answer struct{ LogPath string }
		must(t, json.Unmarshal([]byte(s.run("ann-key", `{`+fields+`"script": "1"}`).text), &answer))
		if folder := filepath.Base(filepath.Dir(filepath.Dir(answer.LogPath))); !strings.HasPrefix(folder, want) {
			t.Errorf("%s: the log is %q", fields, answer.LogPath)
		}
	}
}

func TestAFloodKeepsOnlyItsOwnTenantWaiting(t *testing.T) {
	s := start(t, func(c *settings) { c.memory, c.MaxQueue, c.Drain = 256*policy.MiB, 4, 1 }, tenants(
		&service.Tenant{Name: "ann", MaxRuns: 2, MemoryBytes: 64 * policy.MiB}, &service.Tenant{Name: "bob", MaxRuns: 1}))
	const large = `{"script": "new Uint8Array(100e6).fill(1)"}`
	s.want(s.run("ann-key", large), 200, `"reason":"memory"`)
	s.awaitMetric("operator", `ijfw_connections{tenant="ann"} 0`)
	for range 6 {
		s.later("ann-key", `{"script": "setInterval(() => {}, 1000)"}`)
	}
	s.awaitMetric("operator", `ijfw_runs_active{tenant="ann"} 6`)
	s.want(s.run("ann-key", `{"script": "1"}`), 429)
	s.want(s.run("bob-key", large), 200, `"exitCode":0`)
	s.want(s.ask("operator", "GET", "/metrics", ""), 200, `ijfw_runs_active{tenant="ann"} 6`)
}

func TestAuditAndTraces(t *testing.T) {
	var spans lockedBuffer
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&spans, r.Body) }))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
	s := start(t, tenants(&service.Tenant{Name: "ann", MaxRuns: 1, Policy: json.RawMessage(`{"env": {"KEY": "hunter2"}, "allowHosts": ["a.example"]}`)}),
		func(c *settings) { c.base.Policy.AllowHosts = []string{"a.example", "b.example"} })
	const trace = "0af7651916cd43dd8448eb211c80319c"
	s.want(s.ask("ann-key", "POST", "/v1/run", `{"session": "hunter2", "script": "console.log(process.env.KEY)"}`, "Traceparent", "00-"+trace+"-b7ad6b7169203331-01"), 200, "hunter2")
	s.want(s.run("ann-key", `{"script": "1", "allowHosts": ["hunter2.example"]}`), 400)
	s.stop()
	must(t, s.served())

	audit := s.audit.text.String()
	lines := strings.Split(strings.TrimSpace(audit), "\n")
	if len(lines) != 2 {
		t.Fatal(audit)
	}
	s.want(reply{text: lines[0]}, 0, `"msg":"run","tenant":"ann","scriptSha256":"`, `"grants":{"allowHosts":["a.example"]}`, `"reason":"exited"`, `"fuelUsed":`, trace)
	s.want(reply{text: lines[1]}, 0, `"msg":"refused"`, `"scriptSha256":"6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b"`, "COMPUTE_BAD_REQUEST")
	spans.Lock()
	defer spans.Unlock()
	s.want(reply{text: strings.ToLower(spans.text.String())}, 0, "ijfw.run", trace, "ijfw.fuel", "compute_bad_request")
	if all := audit + spans.text.String(); strings.Contains(all, "hunter2") || strings.Contains(all, "ann-key") {
		t.Error("a secret is in", all)
	}
}

func readTenants(t *testing.T, text string) ([]Caller, error) {
	path := filepath.Join(t.TempDir(), "tenants.json")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return ReadTenants(path)
}

func TestReadingTenants(t *testing.T) {
	const good = "{\"version\": 1, \"tenants\": [\r\n{\"name\": \"ann\", \"token\": \"a\", \"maxRuns\": 3, \"policy\": {\"fuel\": 5}},\r\n{\"name\": \"bob\", \"tokenEnv\": \"BOB\"}]}\r\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(good)
	for _, text := range []string{good, "\ufeff" + good, wide} {
		t.Setenv("BOB", "b\n")
		if got, err := readTenants(t, text); err != nil || len(got) != 2 || got[0].Tenant.MaxRuns != 3 || got[1].Token != "b" || got[1].Tenant.Name != "bob" || os.Getenv("BOB") != "" {
			t.Error(got, err)
		}
	}
	list := func(items string) string { return `{"tenants": [` + items + `]}` }
	for text, want := range map[string]string{
		"":                                     "must list from 1",
		`{"version": 2, "new": 1}`:             "version 2",
		good + "{}":                            "more text",
		"{\n// a comment\n}":                   "line 2",
		list(`{"name": "a b", "token": "a"}`):  "not a tenant's name",
		list(`{"name": "a"}`):                  "either token or tokenEnv",
		list(`{"name": "a", "tokenEnv": "X"}`): `"a" is empty`,
		list(`{"name": "a", "token": "é"}`):    "ASCII",
		list(`{"name": "a", "token": "a", "runs": 1}`):                   `unknown field "runs"`,
		list(`{"name": "a", "token": "a", "maxRuns": -1}`):               "negative",
		list(`{"name": "a", "token": "a", "policy": {"timeout": 1}}`):    `unknown field "timeout"`,
		list(`{"name": "a", "token": "a", "policy": {"script": "1"}}`):   "belongs to one request",
		list(`{"name": "a", "token": "a"}, {"name": "a", "token": "b"}`): `two tenants are named "a"`,
		list(`{"name": "a", "token": "a"}, {"name": "b", "token": "a"}`): "the same token",
	} {
		if _, err := readTenants(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}

func TestSharesAddUp(t *testing.T) {
	for _, c := range []struct {
		total Total
		want  string
	}{
		{Total{Count: 16}, "16 6 5 5"}, {Total{Count: 8}, "14 6 4 4"}, {Total{Count: 8, Fixed: true}, "8 6 1 1"},
		{Total{Flag: "--jobs", Count: 7, Fixed: true}, "the tenants need a maxRuns of 8 together, and --jobs is 7: raise that, or leave it out"},
	} {
		callers := []Caller{{Tenant: &service.Tenant{MaxRuns: 6}}, {Tenant: &service.Tenant{}}, {Tenant: &service.Tenant{}}}
		runs, _, err := Share(callers, c.total, Total{Count: 16})
		got := fmt.Sprint(runs, callers[0].MaxRuns, callers[1].MaxRuns, callers[2].MaxRuns)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%+v: %s", c.total, got)
		}
	}
}
