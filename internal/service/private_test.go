package service

import (
	"context"
	"slices"
	"testing"

	"github.com/ijfw/ijfw-wasm/internal/wire"
)

// closings notes the sessions that it is asked to close.
type closings struct{ names []wire.Name }

func (c *closings) Do(ctx context.Context, job *Job) (Outcome, error) {
	c.names = append(c.names, job.CloseSession)
	return Outcome{}, ctx.Err()
}

func TestAPrivateSessionWhoseClosingFailedEndsWithItsClient(t *testing.T) {
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	p, atEnd := NewPrivate(), &closings{}
	for name, ctx := range map[wire.Name]context.Context{"closed": t.Context(), "left": gone} {
		_, _ = p.On(&closings{}).Do(t.Context(), &Job{Request: wire.Request{Session: name}})
		_, _ = p.On(&closings{}).Do(ctx, &Job{Request: wire.Request{CloseSession: name}})
	}
	if p.Close(atEnd, nil); !slices.Equal(atEnd.names, []wire.Name{"left"}) {
		t.Error("it closed", atEnd.names)
	}
}
