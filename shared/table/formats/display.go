package formats

import (
	"fmt"
	"math"
	"slices"
	"time"

	"lbc/shared/table/internal/converted"
)

// display adds a stored number to a text as its format means it, and adds nothing for NaN.
type display func(text []byte, value float64) []byte

func (show display) text(value float64) string {
	return string(show(nil, value))
}

func plainNumber(text []byte, value float64) []byte {
	return converted.AppendNumber(text, value, 64)
}

func singleNumber(text []byte, value float64) []byte {
	return converted.AppendNumber(text, value, 32)
}

// zeroPadded shows an ID as its format does.
func zeroPadded(width int) display {
	const zeros = "00000000000000000000000000000000"
	return func(text []byte, value float64) []byte {
		start := len(text)
		if text = plainNumber(text, value); value < 0 || value != math.Trunc(value) {
			return text
		}
		return slices.Insert(text, start, []byte(zeros[:max(0, min(width, len(zeros))-(len(text)-start))])...)
	}
}

const secondsPerDay = 24 * 60 * 60

// epoch is a program's day 0, in seconds since 1970.
type epoch int64

const epoch1960 epoch = -3653 * secondsPerDay

// day, date and moment write days or seconds since the epoch. A number that is no date stays a number.
func (e epoch) day(text []byte, days float64) []byte { return e.date(text, days*secondsPerDay) }

func (e epoch) date(text []byte, seconds float64) []byte {
	return e.write(text, seconds, time.DateOnly)
}

func (e epoch) moment(text []byte, seconds float64) []byte {
	return e.write(text, math.Round(1000*seconds)/1000, time.DateTime)
}

func (e epoch) write(text []byte, seconds float64, layout string) []byte {
	const year0, year10000 = -62167219200, 253402300800
	unix := float64(e) + math.Floor(seconds)
	if !(unix >= year0 && unix < year10000) {
		return plainNumber(text, seconds)
	}
	// Package time writes this layout several times faster than any other.
	start := len(text)
	text = time.Unix(int64(unix), 0).UTC().AppendFormat(text, time.RFC3339)
	text[start+len(time.DateOnly)] = ' '
	return text[:start+len(layout)]
}

// clock writes seconds as a duration or a time of day.
func clock(text []byte, seconds float64) []byte {
	if !(math.Abs(seconds) < 1e12) {
		return plainNumber(text, seconds)
	}
	if seconds < 0 {
		text = append(text, '-')
	}
	whole := int64(math.Round(math.Abs(seconds)))
	return fmt.Appendf(text, "%02d:%02d:%02d", whole/3600, whole/60%60, whole%60)
}
