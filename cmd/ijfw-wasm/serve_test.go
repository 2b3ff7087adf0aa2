package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// startServe returns once the server listens, with what it has said until then.
func startServe(t *testing.T, dir string, env []string, args ...string) (cmd *exec.Cmd, url, said string) {
	cmd = mcpTestCommand(t, "ijfw-wasm", append([]string{"serve", "--listen", "127.0.0.1:0", "--lang", "js"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, env...)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(stderr); lines.Scan(); said += lines.Text() + "\n" {
		if _, url, found := strings.Cut(lines.Text(), "listening on "); found {
			return cmd, url, said
		}
	}
	t.Fatal(said)
	return nil, "", ""
}

func postScript(t *testing.T, client *http.Client, url, token, body string) *http.Response {
	r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/v1/run", strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	res, err := client.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestServeMakesATokenAndDrains(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("needs SIGTERM")
	}
	dir := t.TempDir()
	cmd, url, said := startServe(t, dir, nil, "--audit", "audit.log", "--timeout", "2m", "--drain", "2m")
	_, token, _ := strings.Cut(said, "the token is ")
	token, _, _ = strings.Cut(token, "\n")
	res := postScript(t, http.DefaultClient, url, token,
		`{"stream": true, "script": "console.log(1); const poll = setInterval(() => require('fs').existsSync('/project/go') && clearInterval(poll), 10)"}`)
	defer res.Body.Close()
	_ = cmd.Process.Signal(syscall.SIGTERM)
	for status := 0; status != http.StatusServiceUnavailable; {
		refused := postScript(t, http.DefaultClient, url, token, `{}`)
		status, _ = refused.StatusCode, refused.Body.Close()
	}
	_ = os.WriteFile(filepath.Join(dir, "go"), nil, 0o600)
	answer, _ := io.ReadAll(res.Body)
	err := cmd.Wait()
	audit, _ := os.ReadFile(filepath.Join(dir, "audit.log"))
	if err != nil || !strings.Contains(string(answer), `"exitCode":0`) || !strings.Contains(string(audit), `"msg":"run"`) || strings.Contains(string(audit), token) {
		t.Errorf("error %v\nanswer %s\naudit %s", err, answer, audit)
	}
}

func TestServeKeepsItsSecretsFromScripts(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate, and a client that trusts it
	defer lender.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	dir := t.TempDir()
	for name, text := range map[string][]byte{
		"cert.pem":     pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"key.pem":      pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"tenants.json": []byte(`{"version": 1, "tenants": [{"name": "ann", "tokenEnv": "IJFW_ANN"}]}`),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, url, _ := startServe(t, dir, []string{"IJFW_ANN=hunter2", "IJFW_TOKEN=hunter3", "IJFW_PLAIN=shown"},
		"--tenants", "tenants.json", "--tls-cert", "cert.pem", "--tls-key", "key.pem", "--audit", "audit.log")
	res := postScript(t, lender.Client(), url, "hunter2", `{"script": "console.log(require('fs').readdirSync('/project'), process.env)"}`)
	defer res.Body.Close()
	text, _ := io.ReadAll(res.Body)
	if answer := string(text); !strings.HasPrefix(url, "https://") || !strings.Contains(answer, "[ 'cert.pem' ]") || !strings.Contains(answer, "shown") || strings.Contains(answer, "hunter") {
		t.Error(url, answer)
	}
}
