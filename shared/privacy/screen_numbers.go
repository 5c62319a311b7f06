package privacy

import (
	"math"
	"slices"
	"strings"

	"lbc/shared/table"
)

func (c screenedColumn) byNumbers() Verdict {
	numbers := c.numbers()
	if numbers == nil {
		return Verdict{}
	}
	// Stray text among numbers counts as missing and so never leaves, but much of it is a warning.
	hits := 0
	for _, row := range numbers.Unreadable[:min(len(numbers.Unreadable), sampleRows)] {
		if kind := identifierIn(c.Text(row)); kind != "" {
			if hits++; hits >= max(2, min(c.rows, sampleRows)/20) {
				return cellsLookLike(kind)
			}
		}
	}
	if c.coding() != Uncoded && c.header.has(thingWords) {
		return Verdict{}
	}
	if verdict := c.byDigits(); verdict.LeftOut() {
		return verdict
	}
	switch values := numbers.Values; {
	case c.holdsCoordinates():
		return cellsLookLike(Addresses)
	case !c.isMeasure() && c.holdsSerialTimes():
		return cellsLookLike(Dates)
	case c.isMeasure() || slices.ContainsFunc(values, func(value float64) bool { return value != math.Trunc(value) && !math.IsNaN(value) }):
		return Verdict{}
	case c.ascends() && (c.rows >= fewestRows || c.rows >= 5 && values[0] <= 1 && values[c.rows-1]-values[0] == float64(c.rows-1)):
		return rowNumbers
	case neverCollide(values), keepsSex(values, c.sexes):
		return hiddenKey
	default:
		return Verdict{}
	}
}

// A spreadsheet counts days from 1900. These are the years 1982 and 2036.
const firstSerialVisit, lastSerialDate = 30_000, 50_000

// holdsSerialTimes reports a spreadsheet's dates, whose fractions are the time of day.
func (c screenedColumn) holdsSerialTimes() bool {
	sizes := c.sortedSizes()
	return len(slices.Compact(slices.Clone(sizes))) >= fewestRows && sizes[0] > firstSerialVisit && sizes[len(sizes)-1] < lastSerialDate &&
		slices.ContainsFunc(sizes, func(size float64) bool { return size != math.Trunc(size) })
}

// isMeasure reports a column whose name or unit says that it holds a quantity.
func (c screenedColumn) isMeasure() bool {
	return c.Unit != "" || c.header.has(measureWords) || c.header.isAge()
}

// spreadsLikeMeasurements reports many different numbers that thin out on both sides of one hump,
// as they are or as logarithms. Codes are handed out evenly, or in separate series.
func (c screenedColumn) spreadsLikeMeasurements() bool {
	const fewestValues = 50
	sizes := slices.Compact(c.sortedSizes())
	// Birth dates as serial numbers have one hump too.
	if len(sizes) < fewestValues || 2*len(sizes) < len(c.sample()) || sizes[len(sizes)-1] < lastSerialDate {
		return false
	}
	return slices.ContainsFunc([]func(float64) float64{math.Abs, math.Log1p}, func(scale func(float64) float64) bool {
		width := func(from, to float64) float64 { return scale(rankedAt(sizes, to)) - scale(rankedAt(sizes, from)) }
		// Each tail is 0.46 of the middle half in an even spread, and 1.02 in a normal one.
		middle, lower, upper := width(0.25, 0.75), width(0.02, 0.25), width(0.75, 0.98)
		return min(lower, upper) > 0.65*middle && max(lower, upper) < 2*middle && rankedAt(sizes, 0.75) > 1.05*rankedAt(sizes, 0.25)
	})
}

// byDigits finds codes stored as numbers. Unlike measurements they have one length, leading zeros or
// very many digits, and are not rounded.
func (c screenedColumn) byDigits() Verdict {
	const shortestCode, millions, longCode = 5, 7, 9
	cells := c.sample()
	var codes, long, padded, dates, rounded int
	widths, shortest := map[int]bool{}, math.MaxInt
	for _, cell := range cells {
		digits := strings.TrimSuffix(strings.TrimPrefix(cell, "+"), ".0")
		if strings.Count(digits, ".")+strings.Count(digits, " ") > 1 { // As in 192.168.100.200.
			digits = strings.ReplaceAll(strings.ReplaceAll(digits, ".", ""), " ", "")
		}
		if len(digits) < shortestCode || countDigits(digits) < len(digits) {
			continue
		}
		codes++
		widths[len(digits)], shortest = true, min(shortest, len(digits))
		switch {
		case digits[0] == '0':
			padded++
		case len(digits) == 8 && table.IsDate(digits[:4]+"-"+digits[4:6]+"-"+digits[6:]):
			dates++
		case strings.HasSuffix(digits, "00"):
			rounded++
		case len(digits) >= longCode:
			long++
		}
	}
	switch all := codes == len(cells) && codes > 0; {
	case all && dates == codes:
		return cellsLookLike(Dates)
	case codes == 0, 2*rounded > codes,
		padded == 0 && (long < codes-rounded || len(widths) > 1) && (c.isMeasure() || c.spreadsLikeMeasurements()):
		return Verdict{}
	case all && len(widths) == 1 && widths[shortestCode] && (codes >= fewestRows || padded > 0):
		return Verdict{Finding: DirectIdentifier, Reason: "its cells all have five digits, like ZIP codes, record numbers or a spreadsheet's dates"}
	case all && codes >= fewestRows && (len(widths) == 1 || shortest >= millions), all && codes >= 5 && len(widths) == 1 && shortest >= millions:
		return hiddenKey
	case 20*(long+padded) > len(cells):
		return cellsLookLike(RecordNumbers)
	default:
		return Verdict{}
	}
}

// ascends reports whole numbers that rise from each row to the next.
func (c screenedColumn) ascends() bool {
	numbers := c.numbers()
	if numbers == nil {
		return false
	}
	previous := -1.0
	for _, value := range numbers.Values {
		if value != math.Trunc(value) || value <= previous {
			return false
		}
		previous = value
	}
	return true
}

// neverCollide reports whole numbers that all differ, though they lie so close that measurements
// would often coincide.
func neverCollide(values []float64) bool {
	const enough, leastExpectedTies = 20_000, 10
	seen := map[float64]bool{}
	low, high := math.Inf(1), math.Inf(-1)
	for _, value := range values[:min(len(values), enough)] {
		if seen[value] {
			return false
		}
		if !math.IsNaN(value) {
			seen[value], low, high = true, min(low, value), max(high, value)
		}
	}
	count := float64(len(seen))
	return count >= fewestRows && count*count/2/(high-low) >= leastExpectedTies
}

// holdsCoordinates reports degrees of latitude or longitude. Unless the header hints at them, they
// must be finer than instruments measure, and lie within a region.
func (c screenedColumn) holdsCoordinates() bool {
	const mostDegrees, regionDegrees = 180, 0.6
	sizes := c.sortedSizes()
	if len(sizes) == 0 || sizes[len(sizes)/2] > mostDegrees || c.isMeasure() {
		return false
	}
	finerThan := func(places int) bool {
		fine := 0
		for _, size := range slices.Compact(slices.Clone(sizes)) {
			if scaled := size * math.Pow10(places); math.Abs(scaled-math.Round(scaled)) > 1e-4 {
				fine++
			}
		}
		return 2*fine > len(sizes)
	}
	middle := rankedAt(sizes, 0.75) - rankedAt(sizes, 0.25)
	if c.header.has(coordinateWords) {
		return finerThan(3) && middle < 10*regionDegrees
	}
	return len(sizes) >= fewestRows && sizes[0] >= 10 && middle < regionDegrees && finerThan(3)
}

// mixedSexes returns a sex column's codes, unless nearly all rows have one sex.
func mixedSexes(column *table.Column) []int32 {
	sexes := column.Categories()
	if len(sexes.Counts) < 2 || 5*slices.Max(sexes.Counts) > 4*sum(sexes.Counts) {
		return nil
	}
	return sexes.Codes
}

// keepsSex reports many numbers that each come back, always with the same sex. A measurement does
// not do that, and a patient's key does.
func keepsSex(values []float64, sexes []int32) bool {
	sexOf := map[float64]int32{}
	repeats := 0
	for row, sex := range sexes {
		if sex == table.Missing || math.IsNaN(values[row]) {
			continue
		}
		if earlier, seen := sexOf[values[row]]; !seen {
			sexOf[values[row]] = sex
		} else if repeats++; earlier != sex {
			return false
		}
	}
	return len(sexOf) >= fewestRows && repeats >= max(2*fewestRows, len(sexOf))
}
