package table

import (
	"math"
	"math/bits"
	"unsafe"
)

// plainReader adds the rows that make up most of a large file: as wide as the grid, and with a separator
// or line end only between cells. It finds all such marks in a block first, and then copies a run of
// rows a column at a time. Neither loop has a branch that the processor could guess wrongly.
type plainReader struct {
	*recordReader
	grid *grid
	// block starts with a line end, has two words of text behind it, and is this far from the file's end.
	block     []byte
	remaining int
	// marks are the places in the block of the separators and line ends that are still to come.
	marks, room []uint16
	// odd is 1 for a byte that may be padding or a quote if it is at a cell's edge.
	odd [256]byte
	// run is how many rows to try at once. It shrinks after a failure, which wastes the work on later rows.
	run int
}

const blockBytes = math.MaxUint16 + 1

func newPlainReader(g *grid, records *recordReader) *plainReader {
	p := &plainReader{recordReader: records, grid: g, room: make([]uint16, blockBytes+wordBytes), run: 1}
	for b := range p.odd {
		if !plainEdge(byte(b)) && b != '\n' && byte(b) != p.separator {
			p.odd[b] = 1
		}
	}
	return p
}

// addRows reports whether it added any. There must have been a line before.
func (p *plainReader) addRows() bool {
	g, width := p.grid, len(p.grid.columns)
	for len(p.marks) > 0 && p.remaining-int(p.marks[0])-1 > len(p.rest) {
		p.marks = p.marks[1:]
	}
	if len(p.marks) <= width {
		p.markBlock()
	}
	rows, most := 0, min(p.run, MaxCells/width-len(g.lines), (len(p.marks)-1)/width)
	for rows < most && p.block[p.marks[(rows+1)*width]] == '\n' {
		rows++
	}
	for column := 0; column < width && rows > 0; column++ {
		rows = p.addCells(column, rows)
	}
	added := 0
	for ; added < rows && !g.isEmptyRow(len(g.lines)); added++ {
		g.lines, g.widths = append(g.lines, int32(p.line+added)), append(g.widths, uint16(width))
	}
	for i := range g.columns {
		g.columns[i].truncate(len(g.lines))
	}
	if p.run = 2*added + 1; added > 0 {
		p.rest, p.line = p.rest[p.marks[added*width]-p.marks[0]:], p.line+added
		p.marks = p.marks[added*width:]
	}
	return added > 0
}

// markPlaces has, for each pattern of marks in a word, their places as eight uint16s.
var markPlaces = func() (places [256][2]uint64) {
	for pattern := range places {
		for i, rest := 0, uint8(pattern); rest != 0; i, rest = i+1, rest&(rest-1) {
			places[pattern][i/4] |= uint64(bits.TrailingZeros8(rest)) << (16 * (i % 4))
		}
	}
	return places
}()

func (p *plainReader) markBlock() {
	p.remaining = len(p.rest) + 1
	size := max(0, min(blockBytes, p.remaining-2*wordBytes)) &^ (wordBytes - 1)
	p.block = unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(p.rest)), -1)), size)
	p.marks = p.room[:findMarks(p.room, p.block, p.separator)]
}

// findMarks returns how many it wrote. It needs room for a word's worth more.
func findMarks(marks []uint16, block []byte, separator byte) (count int) {
	const ones, low, eachLane = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0001000100010001
	separators := ones * uint64(separator)
	for at := 0; at < len(block); at += wordBytes {
		a, b := *wordAt(block, at)^separators, *wordAt(block, at)^ones*'\n'
		zeros := ^((a&low+low|a)&(b&low+low|b) | low)
		places, base := &markPlaces[zeros>>7*0x0102040810204080>>56], uint64(at)*eachLane
		out := (*[2]uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(marks)), 2*count))
		out[0], out[1] = places[0]+base, places[1]+base
		count += bits.OnesCount64(zeros)
	}
	return count
}

// addCells adds a column's cells of the next rows, and returns how many rows have one that is plain.
func (p *plainReader) addCells(column, rows int) int {
	c, width, ending := &p.grid.columns[column], len(p.grid.columns), p.separator
	if column == width-1 {
		ending = '\n'
	}
	for row := 0; row < rows; row++ {
		start, end := int(p.marks[row*width+column])+1, int(p.marks[row*width+column+1])
		if end-start <= wordBytes {
			if short := p.addShortCells(c, p.marks[row*width+column:], rows-row, width, ending); short > 0 {
				row += short - 1
				continue
			}
		}
		cell := unsafe.String(unsafe.SliceData(p.block), len(p.block))[start:end]
		if p.block[end] != ending {
			return row
		}
		if mayBePadded(cell) {
			var whole bool
			if cell, whole = p.unquote(cell); !whole {
				return row
			}
		}
		c.add(cell)
	}
	return rows
}

// addShortCells adds bare cells of at most a word, and returns how many came before any other.
func (p *plainReader) addShortCells(c *cells, marks []uint16, rows, width int, ending byte) (row int) {
	used, text, first := len(c.text), c.text[:cap(c.text)], len(c.offsets)
	offsets := c.offsets[first:min(first+rows, cap(c.offsets))]
	for at, block := 0, p.block; row < len(offsets); row, at = row+1, at+width {
		start, end := int(marks[at])+1, int(marks[at+1])
		word, last, size := *wordAt(block, start), *wordAt(block, end-1), end-start
		if (wordBytes-size)|(len(text)-wordBytes-used)|-int(p.odd[byte(word)]|p.odd[byte(last)]|(byte(last>>8)^ending)) < 0 {
			break
		}
		*wordAt(text, used) = word
		used += size
		offsets[row] = uint32(used)
	}
	c.text, c.offsets = text[:used], c.offsets[:first+row]
	return row
}

// unquote reads the text between two marks, unless a quote leaves it open.
func (p *plainReader) unquote(text string) (cell string, whole bool) {
	alone := recordReader{rest: text, separator: p.separator}
	cell, end, err := alone.quotedCell(0)
	if end < 0 {
		// A stray quote may yet be closed in a later cell.
		start := skipPadding(text, 0)
		return trim(text), start == len(text) || text[start] != '"'
	}
	return trim(cell), err == nil
}
