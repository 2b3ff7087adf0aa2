// Package jsdate reads dates as V8's Date.parse does: ISO 8601, or else a loose
// mix of numbers, month names and zones.
package jsdate

import "time"

// Date is what a clock shows, and where.
type Date struct {
	// Clock is in milliseconds since 1970, as if the clock showed UTC.
	Clock int64
	// Local is true if the text names no zone. Otherwise Offset is the zone's,
	// in minutes east of UTC.
	Local  bool
	Offset int64
}

// Parse reports false if the text is no date. It takes time in proportion to the text.
func Parse(text []byte) (Date, bool) {
	p := parser{scanner: scanner{rest: text}}
	p.take()
	if p.readISODate() {
		if p.next.kind == end {
			p.zone = zone{named: true}
			return p.result(true)
		}
		if p.skipWord("t") {
			if !p.readISOTime() {
				return Date{}, false
			}
			return p.result(true)
		}
	}
	p.seenNumber = len(p.date) > 0
	for p.next.kind != end {
		if !p.readLoose(p.take()) {
			return Date{}, false
		}
	}
	return p.result(false)
}

type zone struct {
	named, wantsMinutes  bool
	sign, hours, minutes int
}

type parser struct {
	scanner
	date, time []int
	month      int    // if given by name
	half       string // "am", "pm" or empty
	zone       zone
	seenNumber bool
}

// field takes a number of two digits within the bounds.
func (p *parser) field(into *[]int, low, high int) bool {
	if p.next.digits != 2 || p.next.value < low || p.next.value > high {
		return false
	}
	*into = append(*into, p.take().value)
	return true
}

// readISODate keeps the fields that it has read when it fails.
func (p *parser) readISODate() bool {
	switch sign := p.next.sign(); {
	case sign != 0:
		p.take()
		if p.next.digits != 6 {
			return false
		}
		year := p.take().value
		if sign < 0 && year == 0 {
			return false
		}
		p.date = append(p.date, sign*year)
	case p.next.digits == 4:
		p.date = append(p.date, p.take().value)
	default:
		return false
	}
	return !p.skip('-') || p.field(&p.date, 1, 12) && (!p.skip('-') || p.field(&p.date, 1, 31))
}

func (p *parser) readISOTime() bool {
	if !p.field(&p.time, 0, 24) || !p.skip(':') || !p.field(&p.time, 0, 59) {
		return false
	}
	if p.skip(':') && (!p.field(&p.time, 0, 59) || p.skip('.') && !p.readFraction()) {
		return false
	}
	if p.skipWord("z") {
		p.zone = zone{named: true}
	} else if sign := p.next.sign(); sign != 0 {
		p.take()
		var offset []int
		if p.next.digits == 4 {
			both := p.take().value
			offset = []int{both / 100, both % 100}
		} else if !p.field(&offset, 0, 23) || !p.skip(':') || !p.field(&offset, 0, 59) {
			return false
		}
		if offset[0] > 23 || offset[1] > 59 {
			return false
		}
		p.zone = zone{named: true, sign: sign, hours: offset[0], minutes: offset[1]}
	}
	return p.next.kind == end
}

func (p *parser) readFraction() bool {
	if p.next.kind != number {
		return false
	}
	p.endTime(p.take().thousandths)
	return true
}

func (p *parser) endTime(last int) {
	p.time = append(p.time, last)
	for len(p.time) < 4 {
		p.time = append(p.time, 0)
	}
}

func isDay(n int) bool { return n >= 1 && n <= 31 }

func (p *parser) calendarDay(iso bool) (year, month, day int) {
	n := [3]int{1, 1, 1}
	copy(n[:], p.date)
	switch {
	case iso:
		return n[0], n[1], n[2]
	case p.month != 0 && isDay(n[0]):
		year, month, day = n[1], p.month, n[0]
	case p.month != 0:
		year, month, day = n[0], p.month, n[1]
	case isDay(n[0]):
		year, month, day = n[2], n[0], n[1]
	default:
		year, month, day = n[0], n[1], n[2]
	}
	if year >= 0 && year < 50 {
		year += 2000
	} else if year >= 50 && year < 100 {
		year += 1900
	}
	return year, month, day
}

func (p *parser) result(iso bool) (Date, bool) {
	const maxYear = 1_000_000
	var t [4]int
	copy(t[:], p.time)
	if p.half != "" {
		if t[0] > 12 {
			return Date{}, false
		}
		t[0] %= 12
		if p.half == "pm" {
			t[0] += 12
		}
	}
	year, month, day := p.calendarDay(iso)
	validDay := len(p.date) > 0 && year <= maxYear && month >= 1 && month <= 12 && isDay(day)
	validTime := t[0] < 24 && t[1] < 60 && t[2] < 60 && t[3] < 1000 || t == [4]int{24}
	if !validDay || !validTime {
		return Date{}, false
	}
	return Date{
		Clock:  time.Date(year, time.Month(month), day, t[0], t[1], t[2], t[3]*1e6, time.UTC).UnixMilli(),
		Local:  !p.zone.named,
		Offset: int64(p.zone.sign * (p.zone.hours*60 + p.zone.minutes)),
	}, true
}
