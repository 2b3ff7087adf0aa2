package wasi

import (
	crypto "crypto/rand"
	"math/rand/v2"
	"slices"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"
)

func randomGet(s *System, c call) Errno {
	out, ok := c.buffer(0)
	if !ok {
		return vfs.EFAULT
	}
	for p := range slices.Chunk(out, chunk) {
		s.chargeBytes(len(p))
		s.fillRandom(p)
	}
	return vfs.OK
}

// fillRandom draws on one of two sources, neither of which can fail.
func (s *System) fillRandom(p []byte) {
	if !s.cfg.Deterministic {
		_, _ = crypto.Read(p)
		return
	}
	if s.seeded == nil {
		s.seeded = rand.NewChaCha8([32]byte{})
	}
	_, _ = s.seeded.Read(p)
}
