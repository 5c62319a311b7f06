package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A browser gives a module no zones, and nor does Windows.

	"lbc/shared/bulk"
)

// LoadZone returns a time zone of the IANA database, or nil for no name.
func LoadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	switch {
	case name == "":
		return nil, nil
	case err != nil || zone == time.Local:
		return nil, fmt.Errorf("unknown time zone %q: name one such as Europe/London, America/New_York or UTC", name)
	}
	return zone, nil
}

// times returns the index times and each result's time, in seconds that can be compared. A row counts from
// the latest of its deciding dates. The zone is that of times which name none.
func times(index *Column, t *Table, when []*Column, oneResult bool, zone string) (indexes, all []float64, err error) {
	when, standIns := t.deciding(index, when, oneResult)
	columns := slices.Concat([]*Column{index}, when, standIns)
	read, err := readMoments(columns)
	if err != nil {
		return nil, nil, err
	}
	if len(standIns) > 0 && !slices.ContainsFunc(read[1].seconds, math.IsNaN) {
		read = read[:1+len(when)]
	}
	if clocks := index.table.clockOf(index); clocks != nil && !read[0].timed {
		read[0].addClocks(clocks)
	}
	for i, results := range read[1:] {
		for row, lastDay := range results.lastDays {
			results.seconds[row] = lastDay
		}
		if clocks := t.clockOf(columns[1+i]); clocks != nil && !results.timed {
			results.addClocks(clocks)
		}
		if read[0].timed {
			results.endUntimedDays()
		}
	}
	if err := onOneClock(columns, read, zone); err != nil {
		return nil, nil, err
	}
	// Local midnights that were written in UTC show only now.
	for i := 1; zone != "" && read[0].timed && i < len(read); i++ {
		read[i].endUntimedDays()
	}
	all = read[1].seconds
	for i, other := range read[2:] {
		for row, at := range other.seconds {
			if math.IsNaN(all[row]) || 1+i < len(when) && at > all[row] {
				all[row] = at
			}
		}
	}
	if !slices.ContainsFunc(all, func(at float64) bool { return !math.IsNaN(at) }) {
		return nil, nil, fmt.Errorf("column %q has no date that can be read: export times like 2024-03-10 15:30", when[0].Name)
	}
	return read[0].seconds, all, nil
}

// countsDays reports numbers, such as days in a study, that are too small to be dates like 20240131.
func (c *Column) countsDays() bool {
	return c.mostly(func(cell string) bool {
		value, _, _, ok := parsePlain(cell)
		return ok && value < 1e7
	})
}

const serialOf1980 = 29221

// countsFromStart reports numbers that are not even a spreadsheet's serial dates.
func (c *Column) countsFromStart() bool {
	return c.countsDays() && (cmp.Or(c.timeUnit(), secondsPerDay) != secondsPerDay ||
		!c.mostly(func(cell string) bool { value, _, _, _ := parsePlain(cell); return value >= serialOf1980 }))
}

var timeUnits = synonyms("60 min mins minute minutes, 3600 h hr hrs hour hours, 86400 d day days, 604800 week weeks")

// timeUnit returns the seconds in what a header says that its numbers count, or 0.
func (c *Column) timeUnit() float64 {
	for _, word := range Words(c.Name) {
		if seconds, err := strconv.ParseFloat(timeUnits[word], 64); err == nil {
			return seconds
		}
	}
	if c.isOffset() {
		return 60
	}
	return 0
}

// isOffset reports eICU's minutes since admission, but not the offset of an ECG's wave.
func (c *Column) isOffset() bool {
	return strings.HasSuffix(c.key, "offset") && len(c.key) > len("qrsoffset")
}

// readMoments reads all the columns as counts of time, or else all as dates. A count whose header names no unit
// has that of the others, or is of days.
func readMoments(columns []*Column) (read []*moments, err error) {
	read = make([]*moments, len(columns))
	var unit float64
	for _, c := range columns {
		unit = cmp.Or(unit, c.timeUnit())
	}
	dated := slices.IndexFunc(columns, func(c *Column) bool { return !c.countsDays() })
	// Ages in days can be as large as serial dates, but then the other column's are not small.
	if dated < 0 && cmp.Or(unit, secondsPerDay) == secondsPerDay && slices.ContainsFunc(columns, func(c *Column) bool {
		return c.mostly(func(cell string) bool { value, _, _, _ := parsePlain(cell); return value < serialOf1980/2 })
	}) {
		dated = slices.IndexFunc(columns, func(c *Column) bool { return !c.countsFromStart() })
	}
	for i := 0; i < len(columns) && err == nil; i++ {
		switch c := columns[i]; {
		// One number serves all tables and all sites, whatever each of them counts.
		case dated < 0 && c.key == "" && c.Name != "0" && c.timeUnit() == 0 && cmp.Or(unit, secondsPerDay) != secondsPerDay:
			err = fmt.Errorf("its times do not count days, so the index time %s needs a unit, as in 1440min, 24h or 1d", c.Name)
		case dated < 0:
			read[i], err = c.countedMoments(cmp.Or(c.timeUnit(), unit, secondsPerDay))
		case c.countsFromStart():
			err = fmt.Errorf("of the times %q and %q, one counts days or hours and the other has dates: export both as dates", c.Name, columns[dated].Name)
		default:
			read[i], err = c.moments()
		}
	}
	return read, err
}

func (c *Column) countedMoments(unit float64) (*moments, error) {
	numbers, err := c.Numbers()
	if err != nil {
		return nil, err
	}
	m := &moments{seconds: make([]float64, len(numbers.Values)), timed: unit < secondsPerDay, exact: unit < secondsPerDay}
	for row, count := range numbers.Values {
		m.seconds[row], m.timed = count*unit, m.timed || count > math.Floor(count)
	}
	return m, nil
}

// endUntimedDays moves each result with no time of day to the end of its day, which it may be from. Most
// formats can only write that as midnight, so midnight is believed only where noon is about as common.
func (m *moments) endUntimedDays() {
	if m.exact {
		return
	}
	excess := bulk.Count(len(m.seconds), func(from, to int) (excess int) {
		for _, at := range m.seconds[from:to] {
			if isMidnight(at) {
				excess++
			} else if isMidnight(at + secondsPerDay/2) {
				excess -= 2
			}
		}
		return excess
	})
	for row := 0; (m.bare || excess > 0) && row < len(m.seconds); row++ {
		if isMidnight(m.seconds[row]) {
			m.seconds[row] += secondsPerDay - 1
		}
	}
}

func isMidnight(seconds float64) bool {
	return int64(seconds)%secondsPerDay == 0 && !math.IsNaN(seconds)
}

// onOneClock puts times into UTC if all name their zone, and otherwise into the local time of the others.
func onOneClock(columns []*Column, read []*moments, zoneName string) error {
	zone, err := LoadZone(zoneName)
	if err != nil {
		return err
	}
	var zoned []int
	local, inUTC := -1, false
	for i, m := range read {
		// A date is the same day in whatever zone a program has written it.
		if m.zones == nil || !m.timed {
			local = i
			continue
		}
		zoned = append(zoned, i)
		for row, own := range m.zones {
			if inUTC = inUTC || own.named && own.minutesAhead == 0; !own.named && !math.IsNaN(m.seconds[row]) {
				local = i
			}
		}
	}
	switch {
	case local < 0:
		zone = time.UTC
	// One offset beside local times is taken to be their own. But programs turn any zone into UTC.
	case zone == nil && (inUTC || len(zoned) > 1):
		return &UndecidedError{Question: AskZone, Problem: fmt.Sprintf("times in %q have a time zone and times in %q have none, "+
			"so results from after the prediction could pass for earlier ones", columns[zoned[0]].Name, columns[local].Name)}
	}
	for i := 0; zone != nil && i < len(zoned); i++ {
		read[zoned[i]].moveTo(zone)
	}
	return nil
}

// moveTo sets the seconds to what a clock in the zone showed.
func (m *moments) moveTo(zone *time.Location) {
	// A zone's rules are slow to look up, and change on a quarter of an hour.
	const quarter = 15 * 60
	ahead := map[int64]int{}
	for row, own := range m.zones {
		if m.seconds[row] -= 60 * float64(own.minutesAhead); !own.named || zone == time.UTC || math.IsNaN(m.seconds[row]) {
			continue
		}
		start := int64(math.Floor(m.seconds[row]/quarter)) * quarter
		seconds, known := ahead[start]
		if !known {
			_, seconds = time.Unix(start, 0).In(zone).Zone()
			ahead[start] = seconds
		}
		m.seconds[row] += float64(seconds)
	}
}
