package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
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
	// A whole serial number is how a spreadsheet writes midnight.
	case fraction > 0, value >= serialOf1980 && value < 100_000:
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
