package table

import (
	"fmt"
	"math"
	"slices"

	"lbc/shared/bulk"
)

// Kind is what a column's cells look like. Any column can still be read as any kind.
type Kind string

// The kinds of column.
const (
	Empty    Kind = "empty"
	Number   Kind = "number"
	Category Kind = "category"
	Date     Kind = "date"
)

// Column is one column of a table. Its readings are cached, so it is not safe for concurrent use,
// and callers must not change what they get.
type Column struct {
	// Name is the header. A repeated header gets a number, as in "weight (2)".
	Name string
	// Description is the dictionary's wording, or else the header in plain words without its unit.
	Description string
	// Unit comes from the cells, or else the dictionary or the header.
	Unit string
	Kind Kind
	// Role and Cuts come from the dictionary, or from REDCap's conventions.
	Role Role
	Cuts []float64
	// Opaque marks a description, such as "v12", that tells a language model nothing.
	Opaque bool
	// Unnamed marks a column that had no header.
	Unnamed bool
	// Hidden marks a column that its sheet hides.
	Hidden bool
	// Spent says why Shape has no more use for a column, and has told the user so.
	Spent string
	// Condition marks a group of diagnoses, which is there whether or not anybody has it.
	Condition bool
	// Grouped marks a column of codes from which conditions were made.
	Grouped bool
	// Item is set where the name was a cell of a long table. It is ItemTest, or the kind of a list, such as "drug".
	Item string
	// Question is set on a checkbox. It is all the boxes of its question as one column, which is not
	// among the table's, and whose cells list the ticked choices. Models of format 1 use that one.
	Question *Column
	// MultiValued marks such a question.
	MultiValued bool
	// Coded marks a column whose values the dictionary lists.
	Coded bool

	table *Table
	key   string
	cells cells
	// field is the dictionary's entry, and entry is that with what else is known of the column.
	field, entry *entry
	box          *checkbox
	// isStatus marks the column that says how far a REDCap form was filled in.
	isStatus bool
	// origin ranks the columns that want one name. It is empty for the main table's.
	origin string
	// pickedAt gives the time of a row's result, or NaN without one, until a test's tables are all joined.
	pickedAt func(row int) float64
	// fault is why a joined column cannot be read as numbers.
	fault      error
	labels     *codeList
	scan       *numberScan
	spelled    *spellings
	categories *Categories
	// nominal is a data frame's word that numbers are only names.
	nominal bool
}

// Text returns a cell as the file has it, without padding.
func (c *Column) Text(row int) string {
	return c.cells.at(row)
}

// Place says where a row's cell was written, for a message.
func (c *Column) Place(row int) string {
	if c.table.name == "" || c.table.name == widenedName {
		return fmt.Sprint("line ", c.table.Line(row))
	}
	return fmt.Sprintf("line %d of %s", c.table.Line(row), c.table.name)
}

// has reports a cell with just this text.
func (c *Column) has(cell string) bool {
	if c.cells.contains(cell) {
		for row := range c.table.Rows {
			if c.Text(row) == cell {
				return true
			}
		}
	}
	return false
}

// AmbiguousError says that nothing in a column settles how its numbers or dates are written.
// Options.Decimal or Options.DateOrder settles it.
type AmbiguousError struct {
	Column string
	Line   int
	Date   bool

	mark byte
}

func (e *AmbiguousError) Error() string {
	if e.Date {
		return fmt.Sprintf("column %q, line %d: a date written like 01/02/2024 can be 1 February or January 2: "+
			"set the date order to %q or %q, or write dates like 2024-02-01", e.Column, e.Line, DayFirst, MonthFirst)
	}
	return fmt.Sprintf("column %q, line %d: a number written like 1%c234 can be 1234 or the decimal 1.234: "+
		"set the decimal mark to %q or %q", e.Column, e.Line, e.mark, DecimalPoint, DecimalComma)
}

// fewValues is the most distinct numbers that a column with words in it can have and be a category.
const fewValues = 10

func (t *Table) typeColumns() {
	var points, commas int
	setKinds(t.Columns, t.Rows)
	for _, c := range t.Columns {
		if c.Kind == Number {
			points, commas = points+c.scan.points, commas+c.scan.commas
		}
	}
	switch {
	case t.separator == 0:
	case outweighs(points, max(commas, t.Rows/(strayShare*strayShare))):
		t.decimal = DecimalPoint
	case outweighs(commas, max(points, t.Rows/(strayShare*strayShare))):
		t.decimal = DecimalComma
	}
	// A workbook's true numbers have points, so only a majority of commas says that all were typed as text.
	t.pointInDoubt = t.decimal != DecimalPoint && (t.separator == ';' || commas > 0 && t.separator != 0 || commas > points)
}

func setKinds(columns []*Column, rows int) {
	bulk.Each(len(columns), len(columns)*rows, func(i int) {
		c := columns[i]
		if c.Kind = c.findKind(); c.Kind == Number && c.scan.Unit != "" {
			c.Unit = c.scan.Unit
		}
	})
}

// strayShare is how many times rarer than another a spelling is if it is a slip of the hand.
const strayShare = 10

func outweighs(cells, others int) bool {
	return cells > strayShare*others
}

func (c *Column) findKind() Kind {
	// A sample spares text columns the cost of being parsed as numbers.
	const sampleSize = 500
	var filled, numbers, ranges, dates, labelled int
	for row := 0; row < c.table.Rows && filled < sampleSize; row++ {
		for _, cell := range [2]string{c.Text(row), c.Text(scatter(row, c.table.Rows))} {
			if isMissingNumber(cell) || isUndetected(cell) || c.entry.meansMissing(cell) {
				continue
			}
			filled++
			if c.Label(cell) != cell {
				labelled++
			} else if _, ok := parseNumber(cell); ok {
				numbers++
			} else if IsDate(cell) {
				dates++
			} else if n, ok := parseWorded(cell); ok && n.isRange && n.unit == "" {
				ranges++
			} else if ok {
				numbers++
			}
		}
	}
	switch {
	case filled == 0 && len(c.Categories().Values) == 0:
		return Empty
	case c.MultiValued || c.nominal || 2*labelled > filled:
		return Category
	case 2*dates > filled:
		return Date
	// Ranges alone are bands or codes.
	case 2*(numbers+min(ranges, 3*numbers)) > filled && !c.scanNumbers().looksLikeGrades():
		return Number
	default:
		return Category
	}
}

// scatter maps the first rows to rows all over the table, since files are often sorted.
func scatter(row, rows int) int {
	const prime = 2654435761
	return int(uint64(row) * prime % uint64(rows))
}

// looksLikeGrades reports a few numbers among words, such as 0, 1, 2 and "3+", or bands such as
// "<50" and ">=50". Reading them as numbers would lose a level.
func (s *numberScan) looksLikeGrades() bool {
	if len(s.Unreadable)+len(s.undetected)+s.openEnded+s.worded+s.flagged == 0 && s.otherUnitRow < 0 && s.exact > 0 {
		return false
	}
	var distinct []float64
	filled := 0
	for _, value := range s.Values {
		if math.IsNaN(value) {
			continue
		}
		if filled++; !slices.Contains(distinct, value) {
			if distinct = append(distinct, value); len(distinct) > fewValues {
				return false
			}
		}
	}
	// In a small table, numbers that never repeat are measurements however few they are.
	return s.exact < 3 || filled > len(distinct) || s.otherUnitRow >= 0
}

func counted(count int, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}
