package service

import (
	"fmt"
	"strconv"
	"time"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/tz"
)

// zoneLookupFuel is the price of one tz.at.
const zoneLookupFuel = 500

func init() { register(map[string]handler{"tz.at": {2, zoneAt}}) }

// zoneAt answers "OFFSET ISDST ABBREVIATION" for a zone and a Unix time.
func zoneAt(s *Session, args [][]byte) ([]byte, error) {
	s.Charge(zoneLookupFuel)
	zone, err := tz.Load(line(args[0]))
	if err != nil {
		return nil, err
	}
	seconds, err := strconv.ParseInt(line(args[1]), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("tz.at needs whole seconds, not %.64q", args[1])
	}
	moment := time.Unix(seconds, 0).In(zone)
	abbreviation, offset := moment.Zone()
	isDST := 0
	if moment.IsDST() {
		isDST = 1
	}
	return fmt.Appendf(nil, "%d %d %s", offset, isDST, abbreviation), nil
}
