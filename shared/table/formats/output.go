package formats

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lbc/shared/table"
	"lbc/shared/table/internal/converted"
)

// output gathers a converted file. Its text is in the file's encoding until decode.
type output struct {
	converted.File
	// encoding is the one that the file declares, if any.
	encoding string
	// sheet is being written.
	sheet *converted.Sheet
	// left is how many more bytes the file may unpack to.
	left, cells int
}

// recordBytes is about what a sheet, a code or a merge takes beside its text.
const recordBytes = 64

func newOutput(fileBytes int) *output {
	room := converted.Room(fileBytes)
	return &output{File: converted.File{Room: room}, left: min(room, table.MaxUnzippedBytes)}
}

// expect refuses a file that would unpack to so many more bytes.
func (o *output) expect(bytes int) {
	if bytes > o.left {
		o.overflow()
	}
}

func (o *output) overflow() {
	if o.Room < table.MaxUnzippedBytes {
		refuse(converted.ErrNoRoom)
	}
	refuse(table.ErrTooManyCells)
}

func (o *output) spend(bytes int) {
	o.expect(bytes)
	o.left -= bytes
}

// checkSize refuses a table by what it says of itself, before any memory is spent on it.
func (o *output) checkSize(columns, rows int) {
	need(columns >= 0 && rows >= 0)
	if columns > table.MaxColumns {
		refuse(fmt.Errorf("the file has more than the limit of %d columns: remove those that you do not need", table.MaxColumns))
	}
	if columns == 0 {
		refuse(errors.New("the file has no columns"))
	}
	if rows > (table.MaxCells-o.cells)/columns {
		refuse(table.ErrTooManyCells)
	}
	o.expect(columns * rows)
}

func (o *output) addSheet(name string) {
	o.spend(4*recordBytes + len(name))
	o.sheet = &converted.Sheet{Name: name}
	o.Sheets = append(o.Sheets, o.sheet)
}

// addRow adds to a workbook's sheet.
func (o *output) addRow(line int, cells []string) {
	o.checkSize(len(cells), 1)
	o.cells += len(cells)
	size := len("1048576\n")
	for _, cell := range cells {
		size += 1 + len(cell)
	}
	o.spend(size)
	rows := o.sheet.Rows
	if size > cap(rows)-len(rows) {
		rows = slices.Grow(rows, size+len(rows))
	}
	rows = strconv.AppendInt(rows, int64(line), 10)
	for _, cell := range cells {
		if rows = append(rows, ','); strings.ContainsAny(cell, ",\"\n") {
			rows = append(append(append(rows, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
		} else {
			rows = append(rows, cell...)
		}
	}
	o.sheet.Rows = append(rows, '\n')
}

// addCodes gives value labels to a variable. All of a file's variables can share one long list.
func (o *output) addCodes(variable *converted.Variable, codes ...converted.Code) {
	for _, code := range codes {
		o.spend(recordBytes + len(code.Value) + len(code.Label))
	}
	variable.Codes = append(variable.Codes, codes...)
}

// column takes the cells of one variable.
type column struct {
	*converted.Column
	out *output
	// rows have been added, of about as many as expected.
	rows, expected int
}

func (o *output) addDataSet(name string, variables []converted.Variable, rows int) []column {
	o.checkSize(len(variables), rows)
	o.addSheet(name)
	o.cells += len(variables) * rows
	o.sheet.Variables, o.sheet.Columns = variables, make([]converted.Column, len(variables))
	columns := make([]column, len(variables))
	for i := range columns {
		o.sheet.Columns[i].Sizes = make([]byte, 0, rows)
		columns[i] = column{Column: &o.sheet.Columns[i], out: o, expected: rows}
	}
	return columns
}

// extend takes the column's text with one more cell at its end.
func (c *column) extend(text []byte) {
	size := len(text) - len(c.Text)
	c.out.spend(1 + size)
	c.Text, c.Sizes = text, binary.AppendUvarint(c.Sizes, uint64(size))
	// The first rows show how much room the rest will need, which append would find a quarter at a time.
	const sampleRows, slack = 1024, 1.1
	if c.rows++; c.rows == sampleRows && c.expected > sampleRows {
		forecast := int(slack * float64(len(text)) / sampleRows * float64(c.expected-sampleRows))
		c.Text = slices.Grow(text, min(forecast, c.out.left/len(c.out.sheet.Columns)))
	}
}

func (c *column) addText(cell []byte) {
	c.extend(append(c.Text, cell...))
}

func (c *column) addNumber(value float64, show display) {
	c.extend(show(c.Text, value))
}
