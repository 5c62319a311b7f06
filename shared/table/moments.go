package table

import (
	"fmt"
	"math"
	"slices"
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
	// exact marks a count of hours or minutes, in which midnight does not stand for a whole day.
	exact bool
	// lastDays has the last day of each cell that is only a month or a year, whose seconds are at its first.
	lastDays map[int]float64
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
	slices.Sort(others)
	var days []float64
	unread := 0
	for _, row := range others {
		clock := withPlainDateLetters(c.Text(row))
		if !math.IsNaN(m.seconds[row]) {
			clock = clock[len(time.DateOnly):]
		} else {
			if days == nil {
				var err error
				if days, err = c.Dates(); err != nil {
					return nil, err
				}
			}
			m.seconds[row] = days[row] * secondsPerDay
			m.notePeriod(row, clock)
			clock = clockIn(clock)
		}
		if !m.addClock(row, clock) && clock != "" && !math.IsNaN(m.seconds[row]) {
			if unread++; unread > len(m.seconds)/10 {
				return nil, fmt.Errorf("column %q, line %d: the time of day cannot be read: export times like 2024-03-10 15:30", c.Name, c.table.Line(row))
			}
		}
	}
	return m, nil
}

// notePeriod finds a cell that has no day, such as CDISC's 2024-03.
func (m *moments) notePeriod(row int, cell string) {
	if len(cell) > len("September 2024") || math.IsNaN(m.seconds[row]) {
		return
	}
	year, month, _ := time.Unix(int64(m.seconds[row]), 0).UTC().Date()
	months := 1
	if strings.TrimSuffix(cell, ".0") == strconv.Itoa(year) {
		month, months = time.January, 12
	} else if fields, _ := splitDate(cell); fields.complete() || !IsDate(cell) {
		return
	}
	if m.lastDays == nil {
		m.lastDays = map[int]float64{}
	}
	start := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	m.seconds[row], m.lastDays[row] = float64(start.Unix()), float64(start.AddDate(0, months, -1).Unix())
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
