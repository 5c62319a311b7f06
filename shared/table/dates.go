package table

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"
)

// DateOrder says how to read a date such as 01/02/2024.
type DateOrder string

// The orders of day and month.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

const secondsPerDay = 24 * 60 * 60

// spreadsheetEpoch is day 0 of a spreadsheet's serial dates, in days since 1970.
const spreadsheetEpoch = -25569

// Dates reads the column as days since 1970, with NaN where a cell is no date. Numbers are taken as
// years (at mid-year), as yyyymmdd with any time, or as a spreadsheet's serial dates. It fails on negative ones, and
// with an *AmbiguousError.
func (c *Column) Dates() ([]float64, error) {
	days := make([]float64, c.table.Rows)
	swapped := map[int]float64{}
	var dayFirst, monthFirst bool
	firstDoubt := -1
	for row := range days {
		d, ok := parseDate(c.Text(row))
		if !ok {
			value, _, _, _ := parsePlain(c.Text(row))
			if value < 0 && !IsCustomaryCode(value) {
				return nil, fmt.Errorf("column %q, line %d: the date is a negative number, as when SAS, Stata or R count days "+
					"from 1960 or 1970: export it with a date format", c.Name, c.table.Line(row))
			}
			days[row] = numberAsDate(value)
			continue
		}
		days[row] = d.days
		dayFirst, monthFirst = dayFirst || d.proves == DayFirst, monthFirst || d.proves == MonthFirst
		if d.monthFirstDays != d.days {
			if swapped[row] = d.monthFirstDays; firstDoubt < 0 {
				firstDoubt = row
			}
		}
	}
	if dayFirst == monthFirst && firstDoubt >= 0 {
		if c.table.options.DateOrder == "" {
			return nil, &AmbiguousError{Column: c.Name, Line: c.table.Line(firstDoubt), Date: true}
		}
		monthFirst = c.table.options.DateOrder == MonthFirst
	}
	if monthFirst {
		for row, day := range swapped {
			days[row] = day
		}
	}
	for row, day := range days {
		// Databases and spreadsheets write their day 0, from 1899-12-30 to 1900-01-01, for an empty date.
		if day >= spreadsheetEpoch && day <= spreadsheetEpoch+2 {
			days[row] = math.NaN()
		}
	}
	return days, nil
}

func numberAsDate(value float64) float64 {
	// HL7 writes the time after the date, as hhmm or hhmmss.
	if value >= 1e13 {
		value /= 1e6
	} else if value >= 1e11 {
		value /= 1e4
	}
	whole := int(value)
	switch {
	case value < 1:
	case whole >= 1880 && whole <= 2100:
		return dayNumber(whole, 7, 1)
	case whole < 100_000:
		return float64(whole + spreadsheetEpoch)
	default:
		return dayNumber(whole/10_000, whole/100%100, whole%100)
	}
	return math.NaN()
}

const firstYear, lastYear = 1850, 2250

// monthStarts has the day on which each month begins, since package time is slow for millions of dates.
var monthStarts = sync.OnceValue(func() (days []int32) {
	for month := range 12*(lastYear+1-firstYear) + 1 {
		days = append(days, int32(time.Date(firstYear, time.Month(1+month), 1, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay))
	}
	return days
})

// dayNumber returns NaN for a day that does not exist, or that no patient can have seen.
func dayNumber(year, month, day int) float64 {
	if year < firstYear || year > lastYear || month < 1 || month > 12 {
		return math.NaN()
	}
	starts := monthStarts()[12*(year-firstYear)+month-1:]
	if day < 1 || day > int(starts[1]-starts[0]) {
		return math.NaN()
	}
	return float64(int(starts[0]) + day - 1)
}

// date is a cell read as a date. The two readings differ only where its order is in doubt.
type date struct {
	days, monthFirstDays float64
	proves               DateOrder
}

// IsDate reports whether a cell is a date or a month of a year, with or without a time.
func IsDate(cell string) bool {
	_, ok := parseDate(cell)
	return ok
}

var (
	monthNames = synonyms(`1 jan january, 2 feb february, 3 mar march, 4 apr april, 5 may, 6 jun june, 7 jul july, 8 aug august,
		9 sep sept september, 10 oct october, 11 nov november, 12 dec december`)
	// foreignMonthNames are German, French, Spanish, Italian, Portuguese and Dutch, without accents.
	//nolint:misspell // They are not English.
	foreignMonthNames = synonyms(`1 januar janner janv janvier ene enero gen gennaio janeiro januari,
		2 februar fev fevr fevrier febrero febbraio fevereiro februari, 3 mrz marz mars marzo marco mrt maart,
		4 avr avril abr abril aprile, 5 mai mayo mag maggio maio mei, 6 juni juin junio giu giugno junho,
		7 juli juil juillet julio lug luglio julho, 8 aout ago agosto augustus, 9 septembre septiembre set settembre setembro,
		10 okt oktober octobre octubre ott ottobre out outubro, 11 novembre noviembre novembro,
		12 dez dezember decembre dic diciembre dicembre dezembro`)
	dateFillers = wordSet(`st nd rd th of de mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday`)
)

// dateFields are the numbers in a cell, as written, and its month if that is named.
type dateFields struct {
	numbers [3]string
	count   int
	month   int
	// foreign marks a month such as "set" or "gen", which needs a day and a year to be believed.
	foreign bool
	// clock is the rest of the cell, from its time of day on.
	clock string
}

func (f *dateFields) complete() bool {
	return f.count == 3 || f.count == 2 && f.month > 0
}

func splitDate(cell string) (fields dateFields, ok bool) {
	for start := 0; start < len(cell); {
		end := start + 1
		switch b := cell[start]; {
		case isDigit(b):
			for end < len(cell) && isDigit(cell[end]) {
				end++
			}
			if end < len(cell) && end-start <= 2 &&
				(cell[end] == ':' || (cell[end] == '.' || cell[end] == 'h') && fields.complete() && cell[start-1] == ' ') {
				fields.clock = cell[start:]
				// Java and C put the year last, as in "Sun Mar 10 08:30:00 2024".
				if year := len(cell) - len("2024"); fields.month > 0 && fields.count == 1 && year > end && cell[year-1] == ' ' && twoDigits(cell, year)+twoDigits(cell, year+2) > 0 {
					fields.numbers[1], fields.count, fields.clock = cell[year:], 2, cell[start:year-1]
				}
				return fields, true
			}
			if fields.count == len(fields.numbers) {
				return fields, false
			}
			fields.numbers[fields.count] = cell[start:end]
			fields.count++
		case isLetter(b):
			for end < len(cell) && isLetter(cell[end]) {
				end++
			}
			word := strings.ToLower(cell[start:end])
			if month := cmp.Or(monthNames[word], foreignMonthNames[word]); month != "" && fields.month == 0 {
				fields.foreign = monthNames[word] == ""
				fields.month, _ = strconv.Atoi(month) // The list holds only numbers.
			} else if (word == "am" || word == "pm") && fields.complete() {
				fields.clock = cell[start:]
				return fields, true
			} else if !dateFillers[word] && word != "t" {
				return fields, false
			}
		case b == ':' && fields.count >= 2: // As in SAS's 01JAN2024:10:30:00.
			fields.clock = cell[start:]
			return fields, true
		case strings.IndexByte("-/., ", b) < 0:
			return fields, false
		}
		start = end
	}
	return fields, true
}

// plainDateLetters replaces East Asian and Russian dates' marks, the accents of months and fixed spaces.
var plainDateLetters = strings.NewReplacer("年", "-", "月", "-", "日", "", "년", "-", "월", "-", "일", "", "г.", "",
	"ä", "a", "Ä", "a", "é", "e", "É", "e", "û", "u", "Û", "u", "ç", "c", "Ç", "c",
	"上午", "am ", "下午", "pm ", "午前", "am ", "午後", "pm ", "오전", "am ", "오후", "pm ", "\u00a0", " ", "\u202f", " ")

func withPlainDateLetters(cell string) string {
	if isASCII(cell) {
		return cell
	}
	return plainDateLetters.Replace(cell)
}

func parseDate(cell string) (date, bool) {
	if len(cell) < 6 || len(cell) > 48 {
		return date{}, false
	}
	cell = withPlainDateLetters(cell)
	fields, ok := splitDate(cell)
	if !ok {
		return date{}, false
	}
	a, b, c := fields.numbers[0], fields.numbers[1], fields.numbers[2]
	month := strconv.Itoa(fields.month)
	days := math.NaN()
	switch named := fields.month > 0; {
	case named && fields.count == 2 && len(a) == 4:
		days = dayOf(a, month, b)
	case named && fields.count == 2:
		days = dayOf(b, month, a)
	case named && fields.count == 1 && !fields.foreign:
		days = dayOf(a, month, "15")
	case named:
	case fields.count == 3 && len(a) == 4:
		days = dayOf(a, b, c)
	case fields.count == 3:
		return dayAndMonth(dayOf(c, b, a), dayOf(c, a, b))
	case fields.count == 2 && len(cell) == 7 && len(a) == 4 && (cell[4] == '-' || cell[4] == '/'):
		days = dayOf(a, b, "15")
	case fields.count == 2 && len(cell) <= 7 && len(b) == 4 && strings.Contains(cell, "/"):
		days = dayOf(b, a, "15")
	}
	return date{days: days, monthFirstDays: days}, !math.IsNaN(days)
}

func dayAndMonth(dayFirst, monthFirst float64) (date, bool) {
	switch {
	case math.IsNaN(monthFirst):
		return date{dayFirst, dayFirst, DayFirst}, !math.IsNaN(dayFirst)
	case math.IsNaN(dayFirst):
		return date{monthFirst, monthFirst, MonthFirst}, true
	default:
		return date{days: dayFirst, monthFirstDays: monthFirst}, true
	}
}

// dayOf puts a two-digit year between 1930 and 2029, as spreadsheets do.
func dayOf(year, month, day string) float64 {
	if len(year) != 2 && len(year) != 4 || len(month) > 2 || len(day) > 2 {
		return math.NaN()
	}
	number := func(digits string) int {
		value, _ := strconv.Atoi(digits) // At most four digits.
		return value
	}
	y := number(year)
	if len(year) == 2 {
		y = 1930 + (y+70)%100
	}
	return dayNumber(y, number(month), number(day))
}
