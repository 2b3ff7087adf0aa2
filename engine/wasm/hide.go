package wasm

import "github.com/ijfw/ijfw-wasm/internal/hide"

// Hide is a policy's hide patterns as this engine reads them, for callers that
// must carry them over to a smaller project.
type Hide = hide.Patterns

// ParseHide compiles patterns in gitignore syntax.
func ParseHide(patterns []string) (Hide, error) { return hide.Parse(patterns) }
