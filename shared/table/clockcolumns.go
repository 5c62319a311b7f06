package table

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	onlyClock = regexp.MustCompile(`(?i)^(\pL+ ?)?\d\d?[:h]\d\d(:\d\d(\.\d+)?)?[\pL\pZ.]*([+-][\d:]+)?$`)
	// dayZero is the date that programs give to a time which has none.
	dayZero = regexp.MustCompile(`^(?:1899-12-3[01]|1900-01-01|1970-01-01|0 days)[ T]([\d:.]+)Z?$`)
	// clockNumber is 830, 0830 or 8.30, with seconds or without.
	clockNumber = regexp.MustCompile(`^([01]?\d|2[0-4])(\.?[0-5]\d){1,2}(\.0)?$`)

	clockKeys = regexp.MustCompile(`time|tm$|zeit|heure|hora|tijd`)
	// eventFillers are what a header says besides the event that it dates.
	eventFillers  = regexp.MustCompile(`date(of)?|time(of)?|datum|(uhr)?zeit|heure|fecha|hora|tijd|(dt|tm)$`)
	durationWords = wordSet("turnaround tat duration elapsed wait waiting stay los age")
)

func withoutDayZero(cell string) string {
	if len(cell) > len(time.DateOnly) {
		return dayZero.ReplaceAllString(cell, "$1")
	}
	return cell
}

func (c *Column) holdsClocks() bool {
	return c.mostly(func(cell string) bool { return onlyClock.MatchString(withoutDayZero(cell)) })
}

// holdsClockNumbers wants nearly every number to be a time, as many durations are by chance.
func (c *Column) holdsClockNumbers() bool {
	return c.mostly(isShareOfDay) || c.mostly(clockNumber.MatchString) &&
		c.sampled(func(cell string) bool { return len(clockDigits(cell)) < len("830") || clockNumber.MatchString(cell) }) > 0.9
}

// isShareOfDay reports a spreadsheet's time that has lost its format.
func isShareOfDay(cell string) bool {
	value, _, _, ok := parsePlain(cell)
	return ok && value > 0 && value < 1
}

func clockDigits(cell string) string {
	return strings.ReplaceAll(strings.TrimSuffix(cell, ".0"), ".", "")
}

// event is what admit_date and admit_time have in common.
func (c *Column) event() string {
	return eventFillers.ReplaceAllString(c.key, "")
}

// clockOf returns the column with the time of day of a column of dates, or nil.
func (t *Table) clockOf(date *Column) *Column {
	clocks := t.where(func(c *Column) bool {
		return c.key != date.key && clockKeys.MatchString(c.key) && !c.hasWord(durationWords) &&
			(c.event() == date.event() || t.mayShareEvent(date, c)) && (c.holdsClocks() || c.holdsClockNumbers())
	})
	if own := slices.IndexFunc(clocks, func(c *Column) bool { return c.event() == date.event() }); own >= 0 {
		return clocks[own]
	}
	return first(clocks)
}

// mayShareEvent reports a time with no date of its own, whose header begins as the date's does. Where either
// names no event, the time must be a result's, and the date the last before it or the only one.
func (t *Table) mayShareEvent(date, clock *Column) bool {
	at := slices.Index(t.Columns, clock)
	isDate := func(c *Column) bool { return c != clock && (c.Kind == Date || c.key == date.key) }
	dates, before := t.where(isDate), slices.DeleteFunc(slices.Clone(t.Columns[:at]), func(c *Column) bool { return !isDate(c) })
	own, event := clock.event(), date.event()
	switch shared := min(len(own), len(event), len("adm")); {
	case slices.ContainsFunc(dates, func(c *Column) bool { return c.event() == own }):
		return false
	case shared > 0:
		return own[:shared] == event[:shared] && clock.headerKind() == date.headerKind()
	default:
		return (own == "" || clock.headerKind() > unknownDate) && (len(dates) == 1 || len(before) > 0 && before[len(before)-1].key == date.key)
	}
}

// addClocks gives dates their times of day. Any zone that came with a date alone says nothing of those.
func (m *moments) addClocks(clocks *Column) {
	m.bare, m.zones = false, nil
	shares, numbers, digits := clocks.mostly(isShareOfDay), !clocks.holdsClocks(), len("1504")
	if clocks.mostly(func(cell string) bool { return len(clockDigits(cell)) > digits }) {
		digits = len("150405")
	}
	for row := range m.seconds {
		text := withPlainDateLetters(withoutDayZero(clocks.Text(row)))
		if shares {
			text = clockIn(text)
		} else if numbers && text != "" {
			text = clockDigits(text)
			if text = strings.Repeat("0", max(0, digits-len(text))) + text; len(text) == digits && clockNumber.MatchString(text) {
				text = " " + text[:2] + ":" + text[2:4] + ":" + (text + "00")[4:6]
			}
		}
		m.addClock(row, text)
	}
}
