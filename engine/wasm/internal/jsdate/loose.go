package jsdate

import "slices"

var (
	months    = []string{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"}
	hoursWest = map[string]int{
		"ut": 0, "utc": 0, "z": 0, "gmt": 0, "edt": 4, "est": 5, "cdt": 5, "cst": 6, "mdt": 6, "mst": 7, "pdt": 7, "pst": 8,
	}
)

// readLoose reads a token of a date that is not ISO 8601, and reports whether it may stand there.
func (p *parser) readLoose(t token) bool {
	atUTC := p.zone.named && !p.zone.wantsMinutes && p.zone.hours == 0 && p.zone.minutes == 0
	switch {
	case t.kind == number:
		return p.readNumber(t.value)
	case t.kind == word:
		return p.readWord(t.start)
	case t.sign() != 0 && (atUTC || len(p.time) > 0):
		return p.readOffset(t.sign())
	default:
		return !p.seenNumber || t.sign() == 0 && t.symbol != ')'
	}
}

func (p *parser) timeExpects(n int) bool {
	return (len(p.time) == 1 || len(p.time) == 2) && n < 60 || len(p.time) == 3 && n < 1000
}

func (p *parser) readNumber(n int) bool {
	p.seenNumber = true
	switch {
	case p.skip(':'):
		p.time = append(p.time, n)
		if p.skip(':') {
			p.time = append(p.time, 0)
			return len(p.time) == 2
		}
		p.skip('.')
		return len(p.time) <= 4
	case p.skip('.') && p.timeExpects(n):
		p.time = append(p.time, n)
		return p.readFraction()
	case p.zone.wantsMinutes && n < 60:
		p.zone.minutes, p.zone.wantsMinutes = n, false
		return true
	case p.timeExpects(n):
		p.endTime(n)
		return p.next.kind == end || p.next.kind == space || p.next.start == "z" || p.next.sign() != 0
	default:
		p.date = append(p.date, n)
		p.skip('-')
		return len(p.date) <= 3
	}
}

func (p *parser) readWord(start string) bool {
	month := slices.Index(months, start[:min(len(start), 3)]) + 1
	hours, isZone := hoursWest[start]
	switch {
	case (start == "am" || start == "pm") && len(p.time) > 0:
		p.half = start
	case month > 0:
		p.month = month
		p.skip('-')
	case isZone && p.seenNumber:
		p.zone = zone{named: true, sign: -1, hours: hours}
	default:
		// Other words, such as the day of the week, may only come first.
		return !p.seenNumber && p.next.kind != number
	}
	return true
}

func (p *parser) readOffset(sign int) bool {
	var n token
	if p.next.kind == number {
		n = p.take()
	}
	p.seenNumber = true
	p.zone = zone{named: true, sign: sign, hours: n.value, wantsMinutes: p.next.symbol == ':'}
	if !p.zone.wantsMinutes && n.digits > 2 {
		p.zone.hours, p.zone.minutes = n.value/100, n.value%100
	}
	return p.zone.wantsMinutes || n.digits >= 1 && n.digits <= 4
}
