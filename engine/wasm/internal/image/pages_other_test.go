//go:build !linux

package image

func withoutScan(p *pageMap) *pageMap { return p }
