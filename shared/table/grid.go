package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"lbc/shared/bulk"
	"lbc/shared/table/internal/converted"
)

// cells holds one column's text end to end, which costs four bytes a cell and gives the garbage
// collector nothing to follow.
type cells struct {
	// text is only ever added to, so strings can point into it.
	text []byte
	// offsets has one more element than there are cells.
	offsets []uint32
}

func newCells(blanks int) cells {
	return cells{offsets: make([]uint32, blanks+1)}
}

func (c *cells) add(cell string) {
	c.text = append(c.text, cell...)
	c.offsets = append(c.offsets, uint32(len(c.text)))
}

func (c *cells) extend(more *cells) {
	first, before := len(c.offsets), uint32(len(c.text))
	c.text, c.offsets = append(c.text, more.text...), slices.Grow(c.offsets, len(more.offsets)-1)[:first+len(more.offsets)-1]
	for i, offset := range more.offsets[1:] {
		c.offsets[first+i] = before + offset
	}
}

// truncate takes back cells that no string points to yet.
func (c *cells) truncate(rows int) {
	c.text, c.offsets = c.text[:c.offsets[rows]], c.offsets[:rows+1]
}

func (c *cells) at(row int) string {
	return unsafe.String(unsafe.SliceData(c.text), len(c.text))[c.offsets[row]:c.offsets[row+1]]
}

// contains reports text that may be in a cell. It can also span two.
func (c *cells) contains(text string) bool {
	return bytes.Contains(c.text[c.offsets[0]:c.offsets[len(c.offsets)-1]], []byte(text))
}

// start returns the first rows, which show most of what a column is like.
func (c *cells) start() *cells {
	return &cells{text: c.text, offsets: c.offsets[:min(len(c.offsets), rowsToForecast+1)]}
}

func (c *cells) blank() bool {
	return c.offsets[0] == c.offsets[len(c.offsets)-1]
}

// keep returns the cells of the given rows, which ascend.
func (c *cells) keep(rows []int) cells {
	if first, last := rows[0], rows[len(rows)-1]; last-first+1 == len(rows) {
		return cells{text: c.text, offsets: c.offsets[first : last+2]}
	}
	kept := newCells(0)
	for _, row := range rows {
		kept.add(c.at(row))
	}
	return kept
}

// grid is every non-empty row of a file, before the header is found.
type grid struct {
	columns []cells
	lines   []int32
	// bytes and seen count the text that was added, and the cells of all rows, empty ones too.
	bytes, seen int
	roomForRows int
	// widths and separator are set for delimited text, where a row can be cut short.
	widths    []uint16
	separator rune
	// padShortRows accepts rows that leave out their last cells, as typed dictionaries do.
	padShortRows bool
	// names are set where the format names each cell, so that no row is a header.
	names []string
	// nominal marks the columns of a data frame whose numbers are only names.
	nominal map[int]bool
	// variables are a statistics program's descriptions of the columns, and catalog is all that a SAS catalog holds.
	variables []converted.Variable
	catalog   map[string][]converted.Code
	sheets    []string
	sheet     string
	notices   []string
	// gaps lists the rows that follow an empty one.
	gaps []int
	// hiddenLines, hiddenColumns and totals are what a sheet hides, and its lines of totals.
	hiddenLines, totals map[int32]bool
	hiddenColumns       [][2]int
}

// padColumns adds the named columns that no row has a cell for.
func (g *grid) padColumns() {
	for len(g.columns) < len(g.names) {
		g.columns = append(g.columns, newCells(len(g.lines)))
	}
}

// skipEmptyRow records that an empty row comes before the next one.
func (g *grid) skipEmptyRow() {
	if len(g.gaps) == 0 || g.gaps[len(g.gaps)-1] != len(g.lines) {
		g.gaps = append(g.gaps, len(g.lines))
	}
}

// addRow trims the cells in place, and reports whether any was left to add.
func (g *grid) addRow(line int, row []string) (bool, error) {
	used := 0
	for i, cell := range row {
		if len(cell) > MaxCellBytes {
			return false, fmt.Errorf("line %d, column %d: the cell is longer than the limit of %d KiB: "+
				"remove that column, or look for a quote that is never closed", line, i+1, MaxCellBytes>>10)
		}
		if g.bytes += len(cell); mayBePadded(cell) {
			cell = trim(cell)
			row[i] = cell
		}
		if cell != "" {
			used = i + 1
		}
	}
	switch g.seen += len(row); {
	case g.seen > MaxBytes:
		return false, ErrTooManyCells
	case used == 0:
		g.skipEmptyRow()
		return false, nil
	case used > MaxColumns:
		return false, tooManyColumns(line)
	case max(used, len(g.columns)) > MaxCells/(len(g.lines)+1) || g.bytes > MaxUnzippedBytes:
		return false, ErrTooManyCells
	}
	for len(g.columns) < used {
		g.columns = append(g.columns, newCells(len(g.lines)))
	}
	for i, cell := range row[:used] {
		g.columns[i].add(cell)
	}
	for i := used; i < len(g.columns); i++ {
		g.columns[i].add("")
	}
	if g.lines = append(g.lines, int32(line)); len(g.lines) == max(g.roomForRows, 2*rowsToForecast) {
		g.reserve(2)
	}
	return true, nil
}

// rowsToForecast is how many rows show how much room the rest of a file will need.
const rowsToForecast = 1000

// reserve makes room for the grid to become this many times its size, where append would grow it
// by a quarter at a time.
func (g *grid) reserve(times float64) {
	const slack = 1.05
	times = max(1, min(slack*times, float64(MaxCells/len(g.columns))/float64(len(g.lines))))
	g.roomForRows = int(times * float64(len(g.lines)))
	g.lines, g.widths = bulk.Grow(g.lines, g.roomForRows-len(g.lines)), bulk.Grow(g.widths, int((times-1)*float64(len(g.widths))))
	for i := range g.columns {
		c := &g.columns[i]
		c.text = bulk.Grow(c.text, int((times-1)*float64(len(c.text))))
		c.offsets = bulk.Grow(c.offsets, int((times-1)*float64(len(c.offsets))))
	}
}

// ErrTooManyCells refuses a table past MaxCells.
var ErrTooManyCells = fmt.Errorf("the table is over the limit of %d million cells or %d MiB of text: split it, or remove columns",
	MaxCells/1_000_000, MaxUnzippedBytes>>20)

func tooManyColumns(line int) error {
	return fmt.Errorf("line %d has more than the limit of %d columns: remove those that you do not need", line, MaxColumns)
}

func (g *grid) isEmptyRow(row int) bool {
	for i := range g.columns {
		if g.columns[i].at(row) != "" {
			return false
		}
	}
	return true
}

func (g *grid) row(row int) []string {
	texts := make([]string, len(g.columns))
	for i := range g.columns {
		texts[i] = g.columns[i].at(row)
	}
	return texts
}

// trim removes padding, visible or not, and the ="007" with which exports stop a spreadsheet from
// dropping zeros.
func trim(cell string) string {
	if !mayBePadded(cell) {
		return cell
	}
	cell = strings.TrimFunc(cell, func(r rune) bool {
		return r <= ' ' || r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r))
	})
	if len(cell) >= 3 && strings.HasPrefix(cell, `="`) && strings.Count(cell, `"`) == 2 && cell[len(cell)-1] == '"' {
		return trim(cell[2 : len(cell)-1])
	}
	return cell
}

func mayBePadded(cell string) bool {
	return cell != "" && (!plainEdge(cell[0]) || !plainEdge(cell[len(cell)-1]))
}

func plainEdge(b byte) bool {
	return b > '"' && b <= unicode.MaxASCII
}
