package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lbc/shared/bulk"
)

const (
	// headerSearchRows bounds the title rows above a header.
	headerSearchRows = 50
	// maxNameBytes leaves room for REDCap's label exports, whose headers are whole questions.
	maxNameBytes = 4 << 10
)

var errNoRows = errors.New("the file has no rows of data: it needs a header row with at least one row below it")

func nameTooLong(line int) error {
	return fmt.Errorf("line %d has a column name longer than the limit of %d KiB: shorten it", line, maxNameBytes>>10)
}

// table finds the header and the rows of data, and leaves out what stands around them.
func (g *grid) table(options Options) (*Table, error) {
	t := &Table{Sheets: g.sheets, Sheet: g.sheet, Notices: g.notices, separator: g.separator, options: options, storesNumbers: g.variables != nil}
	if g.catalog != nil {
		return nil, errors.New("the file is a SAS catalog of value labels: give it as the dictionary of its .sas7bdat")
	}
	if len(g.lines) == 0 {
		return nil, errNoRows
	}
	names, units, rows, err := g.split(t)
	if err != nil {
		return nil, err
	}
	if rows, err = g.applyHiding(t, rows); err != nil {
		return nil, err
	}
	g.noteGaps(t, rows)
	if t.Rows, t.lines = len(rows), g.lines[rows[0]:rows[len(rows)-1]+1]; len(t.lines) > len(rows) {
		t.lines = make([]int32, len(rows))
		for i, row := range rows {
			t.lines[i] = g.lines[row]
		}
	}
	for i, name := range names {
		column := &Column{Name: strings.Join(strings.Fields(name), " "), table: t, cells: g.columns[i].keep(rows)}
		if column.Unnamed = name == "" || strings.HasPrefix(name, "Unnamed: "); column.Unnamed && column.cells.blank() {
			continue
		}
		if name == "" {
			column.Name = "column " + strconv.Itoa(len(t.Columns)+1)
		}
		column.Hidden, column.nominal = g.hidesColumn(i), g.nominal[i]
		if i < len(g.variables) {
			column.entry = options.Dictionary.entryFor(g.variables[i])
		}
		if units != nil {
			column.Unit = units[i]
		}
		t.Columns = append(t.Columns, column)
	}
	if len(t.Columns) == 0 {
		return nil, errNoRows
	}
	return t, nil
}

// split returns the columns' names, their units if a row gives them, and the rows of data.
func (g *grid) split(t *Table) (names, units []string, rows []int, err error) {
	if g.names != nil {
		return g.names, nil, sequence(0, len(g.lines)), nil
	}
	header := g.findHeader()
	names, rows = g.row(header), sequence(header+1, len(g.lines))
	if header > 0 {
		t.notify("Skipped %s above the header, which is on line %d.", counted(header, "row"), g.lines[header])
	}
	if units = g.unitsRow(header + 1); units != nil {
		t.notify("Line %d was read as a row of units.", g.lines[header+1])
		rows = rows[1:]
	} else if g.isLabelsRow(header + 1) {
		t.notify("Skipped line %d, which is a second row of column names or a rule.", g.lines[header+1])
		rows = rows[1:]
	}
	before := len(rows)
	if rows = withoutRare(rows, func(row int) bool { return g.sameRows(row, header) }); len(rows) < before {
		t.notify("Skipped %s that only repeat the header.", counted(before-len(rows), "row"))
	}
	if footer := g.findFooter(rows); footer < len(rows) {
		t.notify("Skipped the totals or notes below the data, from line %d.", g.lines[rows[footer]])
		rows = rows[:footer]
	}
	before = len(rows)
	if rows = withoutRare(rows, g.summaryTest(rows)); len(rows) < before {
		t.notify("Skipped %s of totals or other statistics.", counted(before-len(rows), "row"))
	}
	switch {
	case len(rows) == 0:
		return nil, nil, nil, errNoRows
	case slices.ContainsFunc(names, func(name string) bool { return len(name) > maxNameBytes }):
		return nil, nil, nil, nameTooLong(int(g.lines[header]))
	case g.headerIsData(names, rows):
		return nil, nil, nil, fmt.Errorf("line %d looks like data, not column names: add a header row above it", g.lines[header])
	}
	if g.widths != nil {
		names, err = g.checkWidths(names, header, rows)
	}
	return names, units, rows, err
}

// withoutRare is slices.DeleteFunc for a test that seldom holds, which all cores try first.
func withoutRare(rows []int, unwanted func(row int) bool) []int {
	if bulk.Count(len(rows), func(from, to int) int { return slices.IndexFunc(rows[from:to], unwanted) + 1 }) == 0 {
		return rows
	}
	return slices.DeleteFunc(rows, unwanted)
}

func sequence(from, to int) []int {
	numbers := bulk.Make[int](to - from)
	for i := range numbers {
		numbers[i] = from + i
	}
	return numbers
}

// findHeader passes over titles, export details and group names, which fill fewer cells.
func (g *grid) findHeader() int {
	filled := make([]int, min(len(g.lines), headerSearchRows))
	for row := range filled {
		for _, cell := range g.row(row) {
			if cell != "" {
				filled[row]++
			}
		}
	}
	fullest := slices.Max(filled)
	header := slices.IndexFunc(filled, func(count int) bool { return 2*count > fullest })
	// A sparse first row is still the header if no later row could be one.
	if header > 0 && (filled[header-1] > 1 || g.columns[0].at(header-1) == "") && !g.couldBeHeader(header) && g.couldBeHeader(header-1) {
		return header - 1
	}
	for row := header + 1; row < len(filled)-1 && filled[row-1] < fullest; row++ {
		onlyCornerEmpty := filled[header] == fullest-1 && g.columns[0].at(header) == "" && g.columns[0].at(row) != ""
		if filled[row] > filled[header] && !onlyCornerEmpty && g.couldBeHeader(row) {
			header = row
		}
	}
	return header
}

// couldBeHeader reports a row of words that do not come again in the rows just below.
func (g *grid) couldBeHeader(row int) bool {
	for i, cell := range g.row(row) {
		if isValue(cell) {
			return false
		}
		for below := row + 1; cell != "" && below < min(len(g.lines), row+headerSearchRows); below++ {
			if g.columns[i].at(below) == cell {
				return false
			}
		}
	}
	return true
}

func isValue(cell string) bool {
	_, isNumber := parseNumber(cell)
	return isNumber || IsDate(cell)
}

// headerIsData guards against a file with no header, whose first patient would become column names.
// Numbered columns, such as years or 0, 1, 2, are a header.
func (g *grid) headerIsData(names []string, rows []int) bool {
	values, numbered, previous := 0, true, 0
	for i, name := range names {
		if !isValue(name) {
			if !isMissingNumber(name) && isValue(g.columns[i].at(rows[0])) {
				return false
			}
			continue
		}
		number, err := strconv.Atoi(name)
		numbered = numbered && err == nil && (values == 0 || number == previous+1)
		values, previous = values+1, number
	}
	return values == 1 || values > 1 && !numbered
}

// unitsRow returns the units in a row that holds only units and dashes, or nil.
func (g *grid) unitsRow(row int) []string {
	if row+1 >= len(g.lines) {
		return nil
	}
	units := g.row(row)
	for i, cell := range units {
		units[i] = strings.Trim(cell, "()[]-–— ")
		if units[i] != "" && (!isUnit(units[i]) || g.columns[i].at(row+1) != "" && !isValue(g.columns[i].at(row+1))) {
			return nil
		}
	}
	return units
}

// isLabelsRow reports a rule of dashes, or a row with a different text above each of several
// columns of numbers, as survey tools and databases write below the header.
func (g *grid) isLabelsRow(row int) bool {
	if row+1 >= len(g.lines) {
		return false
	}
	cells := g.row(row)
	if joined := strings.Join(cells, ""); strings.Contains(joined, "---") && strings.Trim(joined, "-+: ") == "" {
		return true
	}
	var labels []string
	for i, cell := range cells {
		if isValue(g.columns[i].at(row + 1)) {
			if isMissingNumber(cell) || isUndetected(cell) || slices.Contains(labels, cell) {
				return false
			}
			labels = append(labels, cell)
		}
	}
	return len(labels) >= 3 && g.couldBeHeader(row)
}

func (g *grid) sameRows(a, b int) bool {
	for i := range g.columns {
		if g.columns[i].at(a) != g.columns[i].at(b) {
			return false
		}
	}
	return true
}

// noteGaps tells of skipped rows among the patients, after which a row's number is not its place.
func (g *grid) noteGaps(t *Table, rows []int) {
	first, last := rows[0], rows[len(rows)-1]
	t.Gaps = t.Gaps || last-first >= len(rows)
	// An empty row straight below the header may be a patient too.
	if at := slices.IndexFunc(g.gaps, func(row int) bool { return row >= first && row <= last }); at >= 0 {
		t.Gaps = true
		t.notify("Skipped empty rows among the data, first above line %d. Match results to patients by ID or by line, not by position.",
			g.lines[g.gaps[at]])
	}
}

// checkWidths refuses a row that was cut short, or whose cells have slipped past the header.
func (g *grid) checkWidths(names []string, header int, rows []int) ([]string, error) {
	width := int(g.widths[header])
	// R writes row numbers with no header cell for them.
	if len(names) == width+1 && g.columns[0].at(rows[0]) == "1" && len(rows) > 1 && g.columns[0].at(rows[1]) == "2" &&
		!slices.ContainsFunc(rows, func(row int) bool { return int(g.widths[row]) != width+1 }) && g.columns[width].at(rows[0]) != "" {
		return slices.Insert(names[:width], 0, ""), nil
	}
	named := min(width, len(names))
	for named > 0 && names[named-1] == "" {
		named--
	}
	for _, row := range rows {
		cells := int(g.widths[row])
		if cells < named && !g.padShortRows {
			return nil, fmt.Errorf("line %d has %s, but the header has %d: complete or delete that line; the file may have been cut short",
				g.lines[row], counted(cells, "cell"), named)
		}
		for i := width; i < min(cells, len(g.columns)); i++ {
			if g.columns[i].at(row) != "" {
				return nil, fmt.Errorf("line %d has %d cells, but the header has %d: put quotes around any cell that holds %q, or name every column",
					g.lines[row], cells, width, g.separator)
			}
		}
	}
	return names, nil
}
