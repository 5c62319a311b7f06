package table

import (
	"fmt"
	"regexp"
	"slices"
)

var namedSheet = regexp.MustCompile(`(?i)^(.+\.(?:xls[xm]?|ods))#(.+)$`)

// CutSheet parts a joined table's name, such as book.xlsx#labs, into its file and any sheet.
func CutSheet(name string) (file, sheet string) {
	if parts := namedSheet.FindStringSubmatch(name); parts != nil {
		return parts[1], parts[2]
	}
	return name, ""
}

// ReadJoined reads a table for a Plan. Its name is for messages, and may choose a sheet. The kinds of its
// columns come from a sample, since most of its cells will never be used.
func ReadJoined(name string, data []byte, options Options) (*Table, error) {
	_, options.Sheet = CutSheet(name)
	source, err := readGrid(data, options)
	var t *Table
	if err == nil {
		source.fillIfEmpty()
		t, err = source.describedTable(options)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	const sampleRows = 2000
	rows := make([]int32, min(t.Rows, sampleRows))
	for i := range rows {
		rows[i] = int32(scatter(i, t.Rows))
	}
	sample := &Table{Rows: len(rows), lines: make([]int32, len(rows)), separator: t.separator, options: options}
	for _, c := range t.Columns {
		copied := c.picked(rows)
		copied.table, sample.Columns = sample, append(sample.Columns, copied)
	}
	sample.typeColumns()
	for i, c := range t.Columns {
		c.Kind = sample.Columns[i].Kind
	}
	t.name, t.decimal, t.pointInDoubt = name, sample.decimal, sample.pointInDoubt
	t.Notices = slices.DeleteFunc(t.Notices, func(notice string) bool { return notice == describesNone })
	if i := slices.Index(t.Notices, otherSheets(t.Sheet, t.Sheets)); i >= 0 {
		t.Notices[i] = fmt.Sprintf("Read the sheet %q of %q: %s.", t.Sheet, t.Sheets, sheetAdvice(name))
	}
	return t, nil
}

func sheetAdvice(name string) string {
	file, _ := CutSheet(name)
	return fmt.Sprintf("to join another sheet, save it as a file of its own, or give --join %s#SHEET", file)
}

// fillIfEmpty gives a bare header one row that is nobody's. The export of a patient who takes no drugs is like that.
func (g *grid) fillIfEmpty() {
	if len(g.lines) == 1 && g.names == nil && len(g.columns) > 1 {
		g.names, g.lines = g.row(0), nil
	}
	if len(g.lines) == 0 && g.names != nil {
		g.columns, g.lines = nil, []int32{1}
		g.padColumns()
	}
}

// isEmpty reports a table that fillIfEmpty filled.
func (t *Table) isEmpty() bool {
	return !slices.ContainsFunc(t.Columns, func(c *Column) bool { return !c.cells.blank() })
}
