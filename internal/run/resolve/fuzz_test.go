package resolve

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine"
	"github.com/ijfw/ijfw-wasm/policy"
)

// isRefusal reports whether there is an error, which must then have a code.
func isRefusal(t *testing.T, err error) bool {
	t.Helper()
	if coded := (*engine.Error)(nil); err != nil && !errors.As(err, &coded) {
		t.Errorf("an error without a code: %v", err)
	}
	return err != nil
}

func FuzzSource(f *testing.F) {
	for _, script := range []string{
		"print(1)", "\ufeff# coding: latin-1\nx", "\xff\xfea\x00", "\xfe\xff\xd8\x00", "a\x00b\x00",
		"\xff\xfe\x00\x00a\x00\x00\x00", "\x00\x00\xfe\xff\x00", "\x7fELF\x00\x01\xff", "\ufeff",
	} {
		f.Add(script, "py")
		f.Add(script, "NODE")
	}
	f.Fuzz(func(t *testing.T, script, language string) {
		lang, err := Language(language, "")
		if isRefusal(t, err) {
			return
		}
		if _, err = Script(script, "", []string{language}); isRefusal(t, err) {
			return
		}
		source, err := Source(script, "", lang)
		if isRefusal(t, err) {
			return
		}
		plain := wideEncoding(script) == nil && !strings.HasPrefix(script, byteOrderMark)
		if len(source) == 0 || len(source) > 3*len(script)+8 || plain && !bytes.Equal(source, []byte(script)) {
			t.Errorf("%q became %q", script, source)
		}
	})
}

// FuzzPolicy checks that whatever is accepted has finite limits and keeps its hide pattern.
func FuzzPolicy(f *testing.F) {
	f.Add(int64(0), int64(0), "*.pem", "KEY", "value", "")
	f.Add(int64(-1), int64(1), "/project/a/[b", "A=B", "\x00", "project")
	f.Add(int64(1<<63-1), int64(1<<63-1), "!a\n../b\\", "HOME", "", "scratch")
	project := f.TempDir()
	host := Host{MaxTimeout: time.Minute, MaxOutput: policy.MiB}
	f.Fuzz(func(t *testing.T, timeout, size int64, hide, name, value, cwd string) {
		r, err := host.Policy(policy.Policy{
			ProjectRoot: project, Timeout: time.Duration(timeout), Memory: size, Disk: size, MaxOutput: size,
			Hide: []string{hide}, Env: map[string]string{name: value}, Cwd: policy.Cwd(cwd),
		})
		if isRefusal(t, err) {
			return
		}
		p := r.Policy
		lost := slices.ContainsFunc(strings.Split(hide, "\n"), func(line string) bool { return !slices.Contains(p.Hide, line) })
		if min(int64(p.Timeout), p.Memory, p.Disk, p.MaxOutput) <= 0 || p.Timeout > host.MaxTimeout || p.MaxOutput > host.MaxOutput || lost {
			t.Errorf("accepted %+v", p)
		}
		for name, value := range p.Env {
			if name == "" || strings.Contains(name, "=") || hasNUL(name+value) {
				t.Errorf("accepted the variable %q=%q", name, value)
			}
		}
	})
}
