package tz_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/tz"
)

func TestLoad(t *testing.T) {
	for name, want := range map[string]string{
		"":                               "UTC+0000 UTC+0000",
		"Europe/Paris":                   "CET+0100 CEST+0200",
		":US/Pacific":                    "PST-0800 PDT-0700",
		"/usr/share/zoneinfo/Asia/Tokyo": "JST+0900 JST+0900",
		"CET-1CEST,M3.5.0,M10.5.0/3":     "CET+0100 CEST+0200",
		"AEST-10AEDT,M10.1.0,M4.1.0/3":   "AEDT+1100 AEST+1000",
		"<+0530>-5:30":                   "+0530+0530 +0530+0530",
		"UTC+3":                          "UTC-0300 UTC-0300",
	} {
		zone, err := tz.Load(name)
		if err != nil {
			t.Error(err)
			continue
		}
		in := func(month time.Month) string { return time.Date(2050, month, 1, 0, 0, 0, 0, zone).Format("MST-0700") }
		if got := in(time.January) + " " + in(time.July); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
}

func TestLoadRefusesWhatIsNoZone(t *testing.T) {
	for _, name := range []string{
		"Mars/Olympus", "europe/paris", "Europe", "Local", "zone.tab", "Etc/GMT+99", "../UTC",
		"/usr/share/zoneinfo/", "CET-1CEST,M13", strings.Repeat("A", 200) + "1",
	} {
		if zone, err := tz.Load(name); err == nil {
			t.Errorf("%q gave %v", name, zone)
		}
	}
}
