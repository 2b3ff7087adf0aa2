package behaviour

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	ijfw "github.com/ijfw/ijfw-wasm"
	"github.com/ijfw/ijfw-wasm/policy"
)

func TestAnObserverSeesEveryRunAndNoSecret(t *testing.T) {
	type key struct{}
	var records []ijfw.Record
	var audit strings.Builder
	r := openRunner(t, ijfw.WithObserver(func(ctx context.Context, record ijfw.Record) {
		records = append(records, record)
		slog.New(slog.NewJSONHandler(&audit, nil)).Info("run", "caller", ctx.Value(key{}), "run", record)
	}))
	ctx := context.WithValue(t.Context(), key{}, "ann")
	const script = "console.log(process.env.KEY, 'in the script')"
	p := policy.Policy{
		Env: map[string]string{"KEY": "hunter2"}, AllowHosts: []string{"api.example.com"},
		HostHeaders: []policy.HostHeader{{Host: "api.example.com", Name: "Authorization", Value: "hunter2"}},
	}
	tools := map[string]ijfw.Function{"now": ijfw.Func(func(context.Context, int) (int, error) { return 0, nil })}
	res, err := r.Run(ctx, ijfw.Request{Language: "javascript", Script: script, Policy: p, Functions: tools})
	if err != nil || res.Stdout != "hunter2 in the script\n" {
		t.Fatal(err, describe(res))
	}
	_, refusal := r.Run(ctx, ijfw.Request{Language: "hunter2", Script: script})
	s, err := r.Open(ctx, ijfw.SessionConfig{Language: ijfw.JavaScript})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if _, err := s.Run(ctx, ijfw.Call{Script: "process.exit(3)"}); err != nil || len(records) != 3 {
		t.Fatal(err, records)
	}

	ran, refused, call := records[0], records[1], records[2]
	if ran.ScriptSHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(script))) || ran.Language != ijfw.JavaScript || ran.Policy.Timeout != policy.DefaultTimeout ||
		!slices.Equal(ran.Tools, []string{"now"}) || ran.InSession || ran.Result.Stdout != res.Stdout || ran.Ended.Before(ran.Began) {
		t.Errorf("the run: %#v", ran)
	}
	if !errors.Is(refused.Err, ijfw.ErrBadLanguage) || !errors.Is(refusal, refused.Err) || !call.InSession || call.Result.ExitCode != 3 {
		t.Errorf("the refusal: %#v\nthe call: %#v", refused, call)
	}
	for _, want := range []string{`"caller":"ann"`, ran.ScriptSHA256, `"grants":{"allowHosts":["api.example.com"],"tools":["now"]}`, `"reason":"exited"`,
		fmt.Sprintf(`"fuelUsed":%d`, res.FuelUsed), `"code":"COMPUTE_BAD_LANGUAGE"`} {
		if !strings.Contains(audit.String(), want) {
			t.Errorf("no %s in\n%s", want, &audit)
		}
	}
	if strings.Contains(audit.String(), "hunter2") || strings.Contains(audit.String(), "in the script") {
		t.Errorf("a secret is in\n%s", &audit)
	}
}
