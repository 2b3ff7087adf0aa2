package main

import "testing"

// FuzzUnits checks that no text becomes a zero, which would mean the default, or wraps around.
func FuzzUnits(f *testing.F) {
	for _, text := range []string{"64MiB", "1.5 g", "0x1p62", "8388608T", "1e999", "NaN", "inf", "-1", "500ms", "2562047h", "9223372036854", "65535d", "1_0"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for name, parse := range map[string]func(string) (int64, error){"size": parseSize, "timeout": parseTimeout, "fuel": parseFuel} {
			if value, err := parse(text); err == nil && value <= 0 {
				t.Errorf("the %s %q is %d", name, text, value)
			}
		}
		if age, _ := parseAge(text); age < 0 || parseMilliseconds(text) < 0 {
			t.Errorf("%q is a negative time", text)
		}
	})
}
