package report

import (
	"fmt"
	"strconv"
)

func title(language string) string {
	if language == python {
		return "Python"
	}
	return "JavaScript"
}

func heading(measure string) string {
	switch measure {
	case First:
		return "First run ever"
	case Start:
		return "Command-line start"
	case Warm:
		return "Warm library run"
	case Throughput:
		return "Runs a second"
	case Memory:
		return "Private memory of a live instance"
	case Kernels:
		return "Kernels, less start-up"
	case Tasks:
		return "Tasks, less start-up"
	case Tools:
		return "Real tools with their imports, less start-up"
	case Pandas:
		return "Scripts that use pandas, with their imports"
	case Operations:
		return "Common operations of numpy and pandas"
	case Untrained:
		return "Operations that the translator was not trained on"
	}
	return "Script, with start-up"
}

// digits gives at least three significant digits, without an exponent.
func digits(value float64) string {
	decimals := 0
	for scaled := value; scaled < 99.95 && decimals < 6; scaled *= 10 {
		decimals++
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func times(ratio float64) string { return digits(ratio) + "×" }

func change(ratio float64) string { return fmt.Sprintf("%+.1f%%", (ratio-1)*100) }

func quantity(value float64, unit string) string {
	switch {
	case unit == Bytes && value < 1<<20:
		return digits(value/(1<<10)) + " KiB"
	case unit == Bytes:
		return digits(value/(1<<20)) + " MiB"
	case unit == Rate:
		return digits(value) + "/s"
	case value < 1e-3:
		return digits(value*1e6) + " µs"
	case value < 1:
		return digits(value*1e3) + " ms"
	}
	return digits(value) + " s"
}

// shown is the median, or why there is none.
func (s *Series) shown() string {
	switch {
	case s.Failure != "":
		return "FAILED"
	case s.Unsupported != "":
		return "unsupported"
	case len(s.Samples) == 0:
		return "-"
	}
	return quantity(s.Median, s.Unit)
}

func (s *Series) spread() string {
	if len(s.Samples) < 2 {
		return ""
	}
	return fmt.Sprintf("±%.0f%%", s.Spread*100)
}
