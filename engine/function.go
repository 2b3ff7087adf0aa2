package engine

import (
	"context"
	"encoding/json"
)

// Function is a Go function that a script can call; see ijfw.Function.
type Function func(ctx context.Context, args []json.RawMessage) (any, error)
