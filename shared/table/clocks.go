package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// writtenZone is what a cell says of its zone.
type writtenZone struct {
	named        bool
	minutesAhead int16
}

// clockIn returns what follows a cell's date. It spells out the time in HL7's 202401310830 or a spreadsheet's 45322.354.
func clockIn(cell string) string {
	value, _, _, isNumber := parsePlain(cell)
	switch fraction := value - math.Floor(value); {
	case !isNumber:
		fields, _ := splitDate(cell)
		return fields.clock
	case value >= 1e11:
		if digits := strconv.FormatFloat(math.Floor(value), 'f', 0, 64) + "00"; len(digits) <= len("2006010215040500") {
			return digits[8:10] + ":" + digits[10:12] + ":" + digits[12:14]
		}
		return ""
	case fraction > 0:
		return NumberFormat{clock: true}.showMoment(fraction, false)
	default:
		return ""
	}
}

var (
	writtenClock = regexp.MustCompile(`(?i)^[\sT,:-]*(?:([ap])m\s*)?(\d\d?)[:.h](\d\d)(?:[:.](\d\d))?(?:[.,:]\d+)?\s*(?:([ap])(?:\.? ?m)?\b\.?)?` +
		`\s*((?:utc|gmt)?[+-]\d\d?:?(?:\d\d)?|z|utc|gmt)?\s*(.*)$`)
	// afterClock is what may follow a time without changing it: a local zone's name, or a word for hours.
	afterClock = regexp.MustCompile(`^([A-Z]{2,4}T|[(\[].*|(?i:h|hrs?|uhr)\.?)?$`)
	onlyClock  = regexp.MustCompile(`(?i)^(\pL+ ?)?\d\d?[:h]\d\d(:\d\d(\.\d+)?)?[\pL\pZ.]*([+-][\d:]+)?$`)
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

// plainClock returns the seconds in what usually follows a date, and is negative for any other text.
func plainClock(text string) int {
	switch {
	case text == "":
		return 0
	case len(text) < len(" 15:04") || text[3] != ':' || isDigit(text[0]):
		return -1
	case len(text) == len(" 15:04"):
		return 3600*twoDigits(text, 1) + 60*twoDigits(text, 4)
	case len(text) == len(" 15:04:05") && text[6] == ':':
		return 3600*twoDigits(text, 1) + 60*twoDigits(text, 4) + twoDigits(text, 7)
	default:
		return -1
	}
}

// cutPlainZone splits what programs write after a date, such as "T15:04:05.000Z", into the time to the
// second and any zone. Other text stays whole.
func cutPlainZone(text string) (clock, zone string) {
	const size = len(" 15:04:05")
	if len(text) <= size || text[size-len(":05")] != ':' {
		return text, ""
	}
	if zone = text[size:]; zone[0] == '.' {
		zone = strings.TrimLeft(zone[1:], "0123456789")
	}
	if zone == "" || zone == "Z" || zone == " UTC" ||
		len(zone) == len("+01:00") && (zone[0] == '+' || zone[0] == '-') && zone[3] == ':' && twoDigits(zone, 1)+twoDigits(zone, 4) >= 0 {
		return text[:size], zone
	}
	return text, ""
}

// readZone reads a name of UTC, or a sign with hours and perhaps minutes, or both.
func readZone(zone string) writtenZone {
	sign, digits, value := strings.IndexAny(zone, "+-"), 0, int16(0)
	for _, b := range []byte(zone) {
		if isDigit(b) {
			digits, value = digits+1, 10*value+int16(b-'0')
		}
	}
	minutes := 60 * value
	if digits > 2 {
		minutes = value/100*60 + value%100
	}
	if sign >= 0 && zone[sign] == '-' {
		minutes = -minutes
	}
	return writtenZone{true, minutes}
}

func (m *moments) allZones() []writtenZone {
	if m.zones == nil {
		m.zones = make([]writtenZone, len(m.seconds))
	}
	return m.zones
}

// addClock adds the time of day that a text is, and reports whether it is one.
func (m *moments) addClock(row int, text string) bool {
	if seconds := plainClock(text); seconds >= 0 && text != "" {
		m.seconds[row], m.timed = m.seconds[row]+float64(seconds), m.timed || seconds > 0
		return true
	}
	number := func(digits string) int {
		value, _ := strconv.Atoi(digits) // It is digits, or empty.
		return value
	}
	// A word that is not understood could mean the afternoon.
	parts := writtenClock.FindStringSubmatch(text)
	if parts == nil || number(parts[2]) <= 12 && parts[1]+parts[5] == "" && !afterClock.MatchString(parts[7]) {
		m.bare = m.bare || !math.IsNaN(m.seconds[row])
		return false
	}
	hour := number(parts[2])
	if half := strings.ToLower(parts[1] + parts[5]); half != "" {
		hour = hour%12 + 12*strings.Count(half[:1], "p")
	}
	seconds := 3600*hour + 60*number(parts[3]) + number(parts[4])
	m.seconds[row], m.timed = m.seconds[row]+float64(seconds), m.timed || seconds > 0
	if zone := parts[6]; zone != "" {
		m.allZones()[row] = readZone(zone)
	}
	return true
}
