package service

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/jsdate"
	"github.com/ijfw/ijfw-wasm/engine/wasm/internal/locale"
)

const (
	// A sort key, a date or a list of breaks is made in one step, so its text must be short enough for a stop to land.
	maxCollatedSize  = 256 << 10
	maxDateSize      = 64 << 10
	maxSegmentedSize = 96 << 10
	maxLocaleName    = 64

	localeCallCost    = 100
	collatedByteCost  = 10
	segmentedByteCost = 10
)

func init() {
	register(map[string]handler{
		"intl.breaks": {2, findBreaks},
		"intl.data":   {1, localeData},
		"intl.date":   {1, parseDate},
		"intl.key":    {4, sortKey},
	})
}

func localeName(arg []byte) string { return string(arg[:min(len(arg), maxLocaleName)]) }

func localeData(s *Session, args [][]byte) ([]byte, error) {
	data, err := locale.Data(localeName(args[0]))
	s.Charge(localeCallCost + int64(len(data)))
	return data, err
}

// parseDate replies with milliseconds since 1970, after "L" if they are local time, or with "NaN".
func parseDate(s *Session, args [][]byte) ([]byte, error) {
	if len(args[0]) > maxDateSize {
		return []byte("NaN"), nil
	}
	s.Charge(localeCallCost + int64(len(args[0])))
	date, ok := jsdate.Parse(args[0])
	switch {
	case !ok:
		return []byte("NaN"), nil
	case date.Local:
		return strconv.AppendInt([]byte("L"), date.Clock, 10), nil
	default:
		return strconv.AppendInt(nil, date.Clock-date.Offset*60_000, 10), nil
	}
}

// findBreaks replies with the end of each segment as a u32, in UTF-16 units.
func findBreaks(s *Session, args [][]byte) ([]byte, error) {
	if len(args[1]) > maxSegmentedSize {
		return nil, fmt.Errorf("cannot segment %d bytes at once: the limit is %d", len(args[1]), maxSegmentedSize)
	}
	s.Charge(localeCallCost + segmentedByteCost*int64(len(args[1])))
	ends, err := locale.Breaks(localeName(args[0]), args[1])
	if err != nil {
		return nil, err
	}
	return binary.Append(nil, binary.LittleEndian, ends)
}

func sortKey(s *Session, args [][]byte) ([]byte, error) {
	text := args[3]
	if len(text) > maxCollatedSize {
		return nil, fmt.Errorf("cannot collate a string of %d bytes: the limit is %d; compare a slice of it", len(text), maxCollatedSize)
	}
	s.Charge(localeCallCost + collatedByteCost*int64(len(text)))
	flags := localeName(args[2])
	order := locale.Order{
		Rules:             localeName(args[0]),
		Sensitivity:       localeName(args[1]),
		UpperFirst:        strings.Contains(flags, "u"),
		Numeric:           strings.Contains(flags, "n"),
		IgnorePunctuation: strings.Contains(flags, "p"),
	}
	return order.Key(text)
}
