package main

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const timeoutVariable = "IJFW_COMPUTE_TIMEOUT_MS"

// The errors of these parsers continue a sentence that names the flag and value.

// parseTimeout returns nanoseconds.
func parseTimeout(text string) (int64, error) {
	const fix = "give a time such as 500ms, 10s or 2m"
	timeout, err := time.ParseDuration(text)
	number, numberErr := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && timeout > 0:
		return int64(timeout), nil
	case err == nil, numberErr == nil && number <= 0:
		return 0, errors.New("is not positive: " + fix)
	case numberErr == nil:
		return 0, errors.New("has no unit: " + fix)
	}
	return 0, errors.New("is not a time, or is too long: " + fix)
}

// parseMilliseconds returns 0 for text that is not a positive number.
func parseMilliseconds(text string) time.Duration {
	ms, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(ms) || math.IsInf(ms, 0) || ms < 1 {
		return 0
	}
	return time.Duration(min(ms, float64(math.MaxInt64/time.Millisecond))) * time.Millisecond
}

func parseFuel(text string) (int64, error) {
	const fix = "give a whole number such as 100000000, or leave it out for no limit"
	fuel, err := strconv.ParseInt(text, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, errors.New("is not a whole number: " + fix)
	case fuel <= 0:
		return 0, errors.New("is not positive: " + fix)
	case err != nil:
		return 0, errors.New("is too large: " + fix)
	}
	return fuel, nil
}

// parseSize reads bytes, or a number with a unit. Every unit is a power of 1024.
func parseSize(text string) (int64, error) {
	const fix = "give a size such as 64MiB or 2GiB"
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	unit, known := sizeUnit(strings.ToUpper(text[len(digits):]))
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	bytes := number * unit
	switch {
	case errors.Is(err, strconv.ErrSyntax), math.IsNaN(number):
		return 0, errors.New("is not a size: " + fix)
	case !known:
		return 0, errors.New("has an unknown unit: " + fix)
	case bytes < 1:
		return 0, errors.New("is not positive: " + fix)
	case bytes >= math.MaxInt64:
		return 0, errors.New("is too large: " + fix)
	}
	return int64(bytes), nil
}

var sizePrefixes = []string{"K", "M", "G", "T"}

func sizeUnit(name string) (bytes float64, known bool) {
	bytes = 1
	for _, prefix := range sizePrefixes {
		bytes *= 1024
		if name == prefix || name == prefix+"B" || name == prefix+"IB" {
			return bytes, true
		}
	}
	return 1, name == "" || name == "B"
}

// parseAge is like [time.ParseDuration], and also takes whole days.
func parseAge(text string) (time.Duration, error) {
	age, err := time.ParseDuration(text)
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		age = time.Duration(days) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, errors.New("is not an age: give one such as 30d or 12h, or 0 for every log")
	}
	return age, nil
}
