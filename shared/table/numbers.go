package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Decimal names a decimal mark.
type Decimal string

// The decimal marks.
const (
	DecimalPoint Decimal = "point"
	DecimalComma Decimal = "comma"
)

// Numbers is a column read as numbers.
type Numbers struct {
	// Values has one number per row, and NaN where the cell is missing or unreadable.
	Values []float64
	// Censored is nil, or has -1 for a row written like "<0.1" and +1 for one like ">1000".
	// Values then holds the limit. For a word such as "undetectable" that is the column's lowest number.
	Censored []int8
	// Unit is the unit that the cells carry, if any.
	Unit string
	// Unreadable lists the rows whose text is neither a number nor a way to say missing.
	Unreadable []int

	inclusive []int
}

// Inclusive reports a censored row whose value may be the limit itself, as with ">=60" or "90+".
func (n *Numbers) Inclusive(row int) bool {
	_, found := slices.BinarySearch(n.inclusive, row)
	return found
}

// numberScan is Numbers with the evidence gathered on the way.
type numberScan struct {
	Numbers
	// points and commas count the cells that prove each decimal mark.
	points, commas int
	worded         int
	// The rows written with a percent sign, like 31:51, and like 1:02:03.
	percents, shortClocks, longClocks []int32
	exact, openEnded                  int
	flagged, litres                   int
	// undetected lists the rows that say so in words.
	undetected []int32
	// The rows spelled like 1.234 and like 1,234, until the column is settled.
	doubtfulPoints, doubtfulCommas []int32
	// otherUnitRow is the first row with a second unit, or -1.
	otherUnitRow int
	otherUnit    string
}

// Numbers reads the column as numbers, whatever its Kind. Words, even "no", are never read as 0.
// It fails on mixed units, and with an *AmbiguousError.
func (c *Column) Numbers() (*Numbers, error) {
	if c.fault != nil {
		return nil, c.fault
	}
	scan := c.scanNumbers()
	if scan.otherUnitRow >= 0 {
		return nil, fmt.Errorf("column %q mixes the units %s and %s, from line %d, so it cannot be used until it is converted to one",
			c.Name, scan.Unit, scan.otherUnit, c.table.Line(scan.otherUnitRow))
	}
	if err := c.settle(&scan.doubtfulCommas, ',', DecimalComma); err != nil {
		return nil, err
	}
	if err := c.settle(&scan.doubtfulPoints, '.', DecimalPoint); err != nil {
		return nil, err
	}
	scan.scaleFractions()
	scan.scaleClocks()
	scan.placeUndetected()
	return &scan.Numbers, nil
}

func (s *numberScan) placeUndetected() {
	if len(s.undetected) == 0 {
		return
	}
	lowest := math.Inf(1)
	for _, value := range s.Values {
		if value >= 0 {
			lowest = min(lowest, value)
		}
	}
	if math.IsInf(lowest, 1) {
		lowest = 0
	}
	for _, row := range s.undetected {
		s.Values[row] = lowest
	}
}

func (s *numberScan) censor(row int, side int8) {
	if s.Censored == nil {
		s.Censored = make([]int8, len(s.Values))
	}
	s.Censored[row] = side
}

// settle decides whether mark, in the given rows, is the decimal mark or groups thousands.
func (c *Column) settle(rows *[]int32, mark byte, asDecimal Decimal) error {
	if len(*rows) == 0 {
		return nil
	}
	var decimal Decimal
	switch scan := c.scan; {
	// One 27.5 does not make decimals of hundreds like 3.019.
	case scan.points > 0 && scan.commas == 0 && (mark == ',' || !outweighs(len(*rows)/2, scan.points)):
		decimal = DecimalPoint
	// In a workbook or JSON, 1.234 may be a true number among cells that were typed as text.
	case scan.commas > 0 && scan.points == 0 && (mark == ',' && !outweighs(len(*rows)/2, scan.commas) || mark == '.' && c.table.separator != 0):
		decimal = DecimalComma
	case c.entry != nil && c.entry.decimal != "":
		decimal = c.entry.decimal
	// The user's mark may be meant for a CSV that is joined to this file.
	case mark == '.' && c.table.storesNumbers:
		decimal = DecimalPoint
	case c.table.options.Decimal != "":
		decimal = c.table.options.Decimal
	case mark == '.' && scan.commas == 0 && !c.table.pointInDoubt:
		decimal = DecimalPoint
	case mark == ',' && scan.points == 0 && c.table.decimal == DecimalComma:
		decimal = DecimalComma
	default:
		return &AmbiguousError{Column: c.Name, Line: c.table.Line(int((*rows)[0])), mark: mark}
	}
	if decimal != asDecimal {
		for _, row := range *rows {
			c.scan.Values[row] = math.Round(1000 * c.scan.Values[row])
		}
	}
	*rows = nil
	return nil
}

func (c *Column) scanNumbers() *numberScan {
	if c.scan != nil {
		return c.scan
	}
	scan := &numberScan{Numbers: Numbers{Values: make([]float64, c.table.Rows)}, otherUnitRow: -1}
	hasMissingCodes := c.entry != nil && c.entry.codes.hasMissing()
	// What is missing, or a plain number in no doubt, is only tallied: by its decimal mark, if any.
	const missing = '-'
	var tallies ['.' + 1]int
	known := newRecent[float64](&c.cells, 8192)
	for row := 0; row < len(scan.Values); row = known.recall(scan.Values, tallies[:], row+1) {
		cell := c.Text(row)
		value, decimal, doubtful, ok := parsePlain(cell)
		switch {
		case hasMissingCodes && c.entry.meansMissing(cell), !ok && isMissingNumber(cell):
			value, decimal, doubtful, ok = math.NaN(), missing, 0, true
		case !ok:
			value, decimal, doubtful = scan.readDecorated(row, cell)
		case doubtful != 0:
			scan.exact++
		case len(cell) >= len(".89999998") && decimal != 0:
			value = withoutNoise(value, cell, decimal)
		}
		switch scan.Values[row] = value; {
		case ok && doubtful == 0:
			tallies[decimal]++
			known.remember(row, value, int32(decimal))
		case decimal == '.':
			scan.points++
		case decimal == ',':
			scan.commas++
		case doubtful == '.':
			scan.doubtfulPoints = append(scan.doubtfulPoints, int32(row))
		case doubtful == ',':
			scan.doubtfulCommas = append(scan.doubtfulCommas, int32(row))
		}
	}
	scan.exact += tallies[0] + tallies['.'] + tallies[',']
	scan.points, scan.commas = scan.points+tallies['.'], scan.commas+tallies[',']
	// Among mostly bare numbers, an L says low.
	if scan.Unit == "L" && (2*scan.litres < scan.exact || scan.flagged > 0) {
		scan.Unit = ""
	}
	c.scan = scan
	return scan
}

// readDecorated reads a cell that is more than digits, and records what else it says.
func (s *numberScan) readDecorated(row int, cell string) (value float64, decimal, doubtful byte) {
	n, ok := parseNumber(cell)
	if !ok {
		if n, ok = parseWorded(cell); ok {
			s.worded++
		}
	}
	if !ok {
		if isUndetected(cell) {
			s.undetected = append(s.undetected, int32(row))
			s.censor(row, -1)
		} else {
			s.Unreadable = append(s.Unreadable, row)
		}
		return math.NaN(), 0, 0
	}
	if n.censored == 0 {
		s.exact++
	} else {
		s.censor(row, n.censored)
	}
	if n.inclusive {
		s.inclusive = append(s.inclusive, row)
	}
	switch {
	case n.unit == "%":
		s.percents = append(s.percents, int32(row))
	case n.clockParts == 2:
		s.shortClocks = append(s.shortClocks, int32(row))
	case n.clockParts == 3:
		s.longClocks = append(s.longClocks, int32(row))
	}
	if n.flagged {
		s.flagged++
	}
	if n.unit == "L" {
		s.litres++
	}
	if n.openEnded {
		s.openEnded++
	}
	if s.Unit == "" {
		s.Unit = strings.Clone(n.unit)
	} else if n.unit != "" && n.unit != s.Unit && s.otherUnitRow < 0 && UnitKey(n.unit) != UnitKey(s.Unit) {
		s.otherUnitRow, s.otherUnit = row, n.unit
	}
	return n.value, n.decimal, n.doubtful
}
