//go:build !linux

package main

import "context"

// untilStdoutCloses returns ctx: here a closed stdout shows at the next write.
func untilStdoutCloses(ctx context.Context) context.Context { return ctx }
