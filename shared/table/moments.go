package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"lbc/shared/bulk"
)

// moments is a column read as times.
type moments struct {
	// seconds count from 1970, as the clock on the wall showed them, and are NaN where a cell has no date.
	seconds []float64
	// zones is nil if no cell names one.
	zones []writtenZone
	// timed says that any cell has a time of day, and bare that any is a date alone.
	timed, bare bool
}

// writtenZone is what a cell says of its zone.
type writtenZone struct {
	named        bool
	minutesAhead int16
}

// moments reads dates with their times. It fails as Dates does.
func (c *Column) moments() (*moments, error) {
	m := &moments{seconds: bulk.Make[float64](c.table.Rows)}
	var guard sync.Mutex
	var others []int
	zones := sync.OnceValue(m.allZones)
	bulk.Spans(len(m.seconds), func(from, to int) {
		var timed, bare bool
		var own []int
		for row := from; row < to; row++ {
			cell := c.Text(row)
			m.seconds[row] = isoDay(cell) * secondsPerDay
			written, zone := cutPlainZone(cell[min(len(cell), len(time.DateOnly)):])
			if clock := plainClock(written); clock >= 0 && !math.IsNaN(m.seconds[row]) {
				if m.seconds[row], timed, bare = m.seconds[row]+float64(clock), timed || clock > 0, bare || written == ""; zone != "" {
					zones()[row] = readZone(zone)
				}
			} else if cell != "" {
				own = append(own, row)
			}
		}
		guard.Lock()
		defer guard.Unlock()
		m.timed, m.bare, others = m.timed || timed, m.bare || bare, append(others, own...)
	})
	var days []float64
	for _, row := range others {
		if !math.IsNaN(m.seconds[row]) {
			m.addClock(row, c.Text(row)[len(time.DateOnly):])
			continue
		}
		if days == nil {
			var err error
			if days, err = c.Dates(); err != nil {
				return nil, err
			}
		}
		m.seconds[row] = days[row] * secondsPerDay
		m.addClock(row, clockOfNumber(c.Text(row)))
	}
	return m, nil
}

func twoDigits(text string, at int) int {
	if at < 0 || at+2 > len(text) || !isDigit(text[at]) || !isDigit(text[at+1]) {
		return -1 << 20
	}
	return 10*int(text[at]-'0') + int(text[at+1]-'0')
}

// isoDay reads the spelling that millions of results have, and gives NaN for any other.
func isoDay(cell string) float64 {
	if len(cell) < 10 || cell[4] != '-' || cell[7] != '-' || len(cell) > 10 && isDigit(cell[10]) {
		return math.NaN()
	}
	if day := dayNumber(100*twoDigits(cell, 0)+twoDigits(cell, 2), twoDigits(cell, 5), twoDigits(cell, 8)); day > spreadsheetEpoch+2 {
		return day
	}
	return math.NaN()
}

// clockOfNumber spells out the time in HL7's 202401310830 or a spreadsheet's 45322.354, and returns
// any other cell as it is.
func clockOfNumber(cell string) string {
	value, _, _, isNumber := parsePlain(cell)
	switch fraction := value - math.Floor(value); {
	case !isNumber:
		return cell
	case value >= 1e11:
		return cell[8:10] + ":" + cell[10:12] + ":" + cell[12:]
	case fraction > 0:
		return NumberFormat{clock: true}.showMoment(fraction, false)
	default:
		return ""
	}
}

var (
	writtenClock = regexp.MustCompile(`(?i)(?:^|[\sT]|\d{4}:|[a-z]\d\d:)(\d\d?):(\d\d)(?::(\d\d))?(?:[.,]\d+)?\s*(?:([ap])\.?m\.?)?\s*((?:utc|gmt)?[+-]\d\d?:?(?:\d\d)?|z|utc|gmt)?`)
	onlyClock    = regexp.MustCompile(`(?i)^\d\d?:\d\d(:\d\d)?( ?[ap]m)?$`)
)

// plainClock returns the seconds in what usually follows a date, and is negative for any other text.
func plainClock(text string) int {
	switch {
	case text == "":
		return 0
	case len(text) < len(" 15:04") || text[3] != ':' || isDigit(text[0]):
		return -1
	case len(text) == len(" 15:04"):
		return 3600*twoDigits(text, 1) + 60*twoDigits(text, 4)
	case len(text) == len(" 15:04:05"):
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

// addClock adds the time of day in a text, if it has one.
func (m *moments) addClock(row int, text string) {
	if seconds := plainClock(text); seconds >= 0 && text != "" {
		m.seconds[row], m.timed = m.seconds[row]+float64(seconds), m.timed || seconds > 0
		return
	}
	parts := writtenClock.FindStringSubmatch(text)
	if parts == nil {
		m.bare = m.bare || !math.IsNaN(m.seconds[row])
		return
	}
	number := func(digits string) int {
		value, _ := strconv.Atoi(digits) // It is digits, or empty.
		return value
	}
	hour := number(parts[1])
	if half := strings.ToLower(parts[4]); half != "" {
		hour = hour%12 + 12*strings.Count(half, "p")
	}
	seconds := 3600*hour + 60*number(parts[2]) + number(parts[3])
	m.seconds[row], m.timed = m.seconds[row]+float64(seconds), m.timed || seconds > 0
	if zone := parts[5]; zone != "" {
		m.allZones()[row] = readZone(zone)
	}
}
