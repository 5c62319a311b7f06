package table

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/xml"

	"lbc/shared/table/internal/converted"
)

const maxSharedStrings = 1 << 25

func (b *workbook) readStrings(part string) error {
	walker, err := b.walk(part)
	if err != nil {
		return err
	}
	for token, name := walker.next(); token != xml.ErrorToken; token, name = walker.next() {
		if token == xml.EndTagToken && string(name) == "si" {
			if b.strings = append(b.strings, walker.takeText()); len(b.strings) > maxSharedStrings {
				return ErrTooManyCells
			}
			if 16*len(b.strings) > b.room {
				return converted.ErrNoRoom
			}
		}
	}
	if !walker.Ended() {
		return errDamagedWorkbook
	}
	return nil
}

// sheetCell is what a cell's tag says about its text.
type sheetCell struct {
	column, style int
	kind          []byte
	formula       bool
}

// MaxSheetRows is Excel's own limit.
const MaxSheetRows = 1 << 20

// ErrTooManyRows refuses a sheet past that limit.
var ErrTooManyRows = fmt.Errorf("it has more than %d rows, which is past Excel's own limit: export the table as CSV", MaxSheetRows)

// sheetReader gathers a sheet's rows from its tags.
type sheetReader struct {
	*grid
	book   *workbook
	walker *xmlWalker
	row    []string
	// line is the row being read, and rows counts those before it.
	line, lastLine, rows int
	cell                 sheetCell
	merges               []converted.Merge
	// hidden is said of the row or the span of columns being read.
	hidden bool
	span   [2]int
	// typed and totalled say that the row has a typed number, and a formula over its own column.
	typed, totalled bool
	// firstFormula is the line and column of the first formula, and calculated says that any gave more than 0.
	firstFormula [2]int
	calculated   bool
}

func (b *workbook) readSheet(part string) (*grid, error) {
	walker, err := b.walk(part)
	r := &sheetReader{book: b, walker: walker, grid: &grid{hiddenLines: map[int32]bool{}, totals: map[int32]bool{}}}
	for err == nil {
		switch token, name := walker.next(); {
		case token == xml.StartTagToken:
			r.start(name)
		case token == xml.AttributeToken:
			err = r.attribute(name, walker.Value())
		case token != xml.EndTagToken:
			err = errDamagedWorkbook
		case string(name) != "worksheet":
			err = r.end(name)
		// Programs that write workbooks without calculating them store 0 for every formula.
		case b.calculationPending && !r.calculated && r.firstFormula[0] > 0:
			err = neverCalculated(r.firstFormula[0], r.firstFormula[1])
		default:
			return r.grid, r.fillMerges(r.merges, b.room)
		}
	}
	return nil, err
}

func neverCalculated(line, column int) error {
	return fmt.Errorf("line %d, column %d has a formula that was never calculated: open the workbook in a spreadsheet and save it", line, column)
}

func (r *sheetReader) start(name []byte) {
	switch string(name) {
	case "c":
		r.cell, r.walker.formula = sheetCell{column: r.cell.column + 1}, nil
	case "f":
		r.cell.formula = true
	case "row":
		r.line, r.row, r.cell = r.line+1, r.row[:0], sheetCell{}
		r.hidden, r.typed, r.totalled = false, false, false
	case "col":
		r.hidden, r.span = false, [2]int{}
	}
}

func (r *sheetReader) attribute(name, value []byte) error {
	switch element := r.walker.element; string(element) {
	case "c":
		r.cell.set(name, value)
	case "row", "col":
		switch _, number := splitReference(value); string(name) {
		case "r":
			r.line = number
		case "min":
			r.span[0] = number - 1
		case "max":
			r.span[1] = number
		case "hidden":
			r.hidden = r.hidden || ValueKey(string(value)) == KeyYes
		case "ht", "width":
			r.hidden = r.hidden || ValueKey(string(value)) == "0"
		}
	case "mergeCell":
		from, to, _ := bytes.Cut(value, []byte(":"))
		var merge converted.Merge
		merge.Column, merge.FirstLine = splitReference(from)
		_, merge.LastLine = splitReference(to)
		if merge.LastLine > merge.FirstLine {
			r.merges = append(r.merges, merge)
		}
	case "dimension":
		_, corner, _ := strings.Cut(string(value), ":")
		if _, line := splitReference([]byte(corner)); line > MaxSheetRows {
			return ErrTooManyRows
		}
	}
	return nil
}

func (r *sheetReader) end(name []byte) (err error) {
	switch string(name) {
	case "c":
		text := r.walker.takeText()
		r.weigh(text)
		r.row, err = r.book.place(r.row, r.cell, text, r.line)
	case "row":
		if r.rows++; max(r.rows, r.line) > MaxSheetRows {
			return ErrTooManyRows
		}
		if r.line > r.lastLine+1 {
			r.skipEmptyRow()
		}
		if r.lastLine = r.line; r.hidden {
			r.hiddenLines[int32(r.line)] = true
		}
		if r.totalled && !r.typed {
			r.totals[int32(r.line)] = true
		}
		if err = r.fits(r.book.room, len(r.row)); err == nil {
			_, err = r.addRow(r.line, r.row)
		}
	case "col":
		if r.hidden && len(r.hiddenColumns) < widestLine {
			r.hiddenColumns = append(r.hiddenColumns, r.span)
		}
	}
	return err
}

// columnStatistic matches a formula such as AVERAGE(B2:B90), and gives its two corners.
var columnStatistic = regexp.MustCompile(`(?:SUM|AVERAGE|MEDIAN|STDEV|VAR|MIN|MAX|COUNT|SUBTOTAL|QUARTILE|PERCENTILE)[A-Z.]*\((?:\d+,)?([$A-Z]+\d+):([$A-Z]+\d+)`)

// weigh notes what a cell says about its row being a total, and about formulas being calculated.
func (r *sheetReader) weigh(text string) {
	if !r.cell.formula {
		r.typed = r.typed || text != "" && (len(r.cell.kind) == 0 || string(r.cell.kind) == "n")
		return
	}
	if r.firstFormula[0] == 0 {
		r.firstFormula = [2]int{r.line, r.cell.column}
	}
	r.calculated = r.calculated || text != "0" && text != ""
	if r.typed || r.totalled {
		return
	}
	if corners := columnStatistic.FindSubmatch(r.walker.formula); corners != nil {
		from, _ := splitReference(corners[1])
		to, _ := splitReference(corners[2])
		r.totalled = from == r.cell.column && to == from
	}
}

func (c *sheetCell) set(attribute, value []byte) {
	switch string(attribute) {
	case "r":
		c.column, _ = splitReference(value)
	case "s":
		_, c.style = splitReference(value)
	case "t":
		c.kind = value
	}
}

// splitReference reads "AB12" as column 28 and line 12.
func splitReference(reference []byte) (column, line int) {
	const longest = len("$XFD$1048576")
	for _, b := range reference[:min(len(reference), longest)] {
		if isDigit(b) {
			line = min(line*10+int(b-'0'), MaxCells)
		} else if isLetter(b) {
			column = min(column*26+int((b|0x20)-'a')+1, MaxCells)
		}
	}
	return column, line
}

// place puts a cell into its row, as the sheet shows it.
func (b *workbook) place(row []string, cell sheetCell, text string, line int) ([]string, error) {
	if text == "" {
		if cell.formula && string(cell.kind) != "str" {
			return nil, neverCalculated(line, cell.column)
		}
		return row, nil
	}
	switch string(cell.kind) {
	case "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(b.strings) {
			return nil, errDamagedWorkbook
		}
		text = b.strings[index]
	case "b":
		text = strings.ToUpper(strconv.FormatBool(ValueKey(text) == KeyYes))
	case "", "n":
		var format NumberFormat
		if cell.style < len(b.formats) {
			format = b.formats[cell.style]
		}
		text = format.Show(text, b.from1904)
	}
	if cell.column < 1 {
		return nil, errDamagedWorkbook
	}
	if cell.column > MaxColumns {
		return nil, tooManyColumns(line)
	}
	for len(row) < cell.column {
		row = append(row, "")
	}
	row[cell.column-1] = text
	return row, nil
}

// fits refuses a sheet that has outgrown the limit or its file's room, or would with a row of this width.
func (g *grid) fits(room, width int) error {
	switch {
	case g.bytes > MaxUnzippedBytes:
		return ErrTooManyCells
	case g.bytes+max(g.seen, max(len(g.columns), width)*len(g.lines)) > room:
		return converted.ErrNoRoom
	}
	return nil
}

// fillMerges repeats a cell that is merged down over several rows, as one patient's often is.
func (g *grid) fillMerges(merges []converted.Merge, room int) error {
	// ends holds, by column and by the row where a merge starts, the row after its last.
	ends := map[int]map[int]int{}
	for _, merge := range merges {
		column, firstLine, lastLine := merge.Column, merge.FirstLine, merge.LastLine
		first, found := slices.BinarySearch(g.lines, int32(firstLine))
		if found && lastLine > firstLine && column >= 1 && column <= len(g.columns) {
			if ends[column-1] == nil {
				ends[column-1] = map[int]int{}
			}
			ends[column-1][first], _ = slices.BinarySearch(g.lines, int32(lastLine+1))
		}
	}
	for column, endByStart := range ends {
		filled, start, end := newCells(0), 0, 0
		for row := range g.lines {
			if row >= end {
				start, end = row, endByStart[row]
			}
			cell := g.columns[column].at(start)
			g.bytes += len(cell)
			if err := g.fits(room, 0); err != nil {
				return err
			}
			filled.add(cell)
		}
		g.columns[column] = filled
	}
	return nil
}
