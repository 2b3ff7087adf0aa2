package main

import (
	"strings"
	"testing"
	"time"
)

func TestLimitParsers(t *testing.T) {
	for name, c := range map[string]struct {
		parse func(string) (int64, error)
		good  map[string]int64
		bad   map[string]string
	}{
		"size": {
			parseSize,
			map[string]int64{"100": 100, "7b": 7, "2K": 2048, "2kb": 2048, "2KiB": 2048, "64 MiB": 64 << 20, "1.5G": 3 << 29, "1tb": 1 << 40},
			map[string]string{
				"": "not a size", "lots": "not a size", "NaN": "not a size", "0": "not positive", "-1M": "not positive",
				"0.1": "not positive", "5Mi": "unknown unit", "9999999999T": "too large", "1e999": "too large",
			},
		},
		"timeout": {
			parseTimeout,
			map[string]int64{"500ms": 5e8, "1m30s": 9e10},
			map[string]string{"": "not a time", "5": "no unit", "0": "not positive", "-1s": "not positive", "9999999h": "too long"},
		},
		"fuel": {
			parseFuel,
			map[string]int64{"1": 1, "010": 10},
			map[string]string{"": "whole", "1.5": "whole", "0": "not positive", "-1": "not positive", "99999999999999999999": "too large"},
		},
	} {
		for text, want := range c.good {
			if got, err := c.parse(text); got != want || err != nil {
				t.Errorf("%s %q = %d, %v; want %d", name, text, got, err, want)
			}
		}
		for text, want := range c.bad {
			if got, err := c.parse(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s %q = %d, %v; want %q", name, text, got, err, want)
			}
		}
	}
}

func TestParseMilliseconds(t *testing.T) {
	for text, want := range map[string]time.Duration{"1500": 1500 * time.Millisecond, "0": 0, "-5": 0, "5s": 0, "NaN": 0, "Inf": 0} {
		if got := parseMilliseconds(text); got != want {
			t.Errorf("%q = %v, want %v", text, got, want)
		}
	}
	if got := parseMilliseconds("99999999999999999999999"); got < time.Hour {
		t.Errorf("a huge value overflowed to %v", got)
	}
}
