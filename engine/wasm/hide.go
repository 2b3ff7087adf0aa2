package wasm

import "github.com/ijfw/ijfw-wasm/engine/wasm/internal/vfs"

// Hide is a policy's hide patterns as this engine reads them, for callers that
// must carry them over to a smaller project.
type Hide = vfs.Hide

// ParseHide compiles patterns in gitignore syntax.
func ParseHide(patterns []string) (Hide, error) { return vfs.ParseHide(patterns) }
