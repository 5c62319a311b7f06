package table

import (
	"fmt"
	"math/bits"
	"strings"
	"unsafe"
)

// recordReader splits delimited text in one pass. It reads well-formed text as encoding/csv does,
// and also takes padding around quotes and stray quotes such as 5'11", though never across lines.
type recordReader struct {
	rest string
	// line is the line on which rest starts.
	line      int
	separator byte
	record    []string
}

func newRecordReader(text []byte, separator rune) *recordReader {
	return &recordReader{rest: unsafe.String(unsafe.SliceData(text), len(text)), line: 1, separator: byte(separator)}
}

// widestLine is how many cells a line may have, since spreadsheets pad theirs to 16,384.
const widestLine = 4 * 16384

// next returns a record that is valid until the next call. There is one while rest is not empty.
func (r *recordReader) next() ([]string, error) {
	text, record := r.rest, r.record[:0]
	for start := 0; len(record) < widestLine; {
		var cell string
		end := -1
		if start < len(text) && text[start] <= '"' {
			var err error
			if cell, end, err = r.quotedCell(start); err != nil {
				return nil, err
			}
		}
		if end < 0 {
			end = r.endOfCell(start)
			if cell = text[start:end]; cell != "" && cell[len(cell)-1] == '\r' {
				cell = cell[:len(cell)-1]
			}
		}
		record, start = append(record, cell), end+1
		if end == len(text) || text[end] == '\n' {
			r.record, r.rest, r.line = record, text[min(start, len(text)):], r.line+1
			return record, nil
		}
	}
	return nil, tooManyColumns(r.line)
}

// endOfCell finds the next separator or line end eight bytes at a time, since bytes.IndexAny is
// slow on short cells.
func (r *recordReader) endOfCell(i int) int {
	text := unsafe.Slice(unsafe.StringData(r.rest), len(r.rest))
	for ; i+8 <= len(text); i += 8 {
		word := *wordAt(text, i)
		if marks := matchBytes(word, r.separator) | matchBytes(word, '\n'); marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
	for i < len(text) && text[i] != r.separator && text[i] != '\n' {
		i++
	}
	return i
}

// matchBytes sets the top bit of the word's first byte that is b, and of no byte before it.
func matchBytes(word uint64, b byte) uint64 {
	const ones = 0x0101010101010101
	word ^= ones * uint64(b)
	return (word - ones) &^ word & (ones << 7)
}

// quotedCell returns the cell at start and the position of what ends it, or -1 if it is not quoted.
func (r *recordReader) quotedCell(start int) (cell string, end int, err error) {
	text := r.rest
	if start = skipPadding(text, start); start == len(text) || text[start] != '"' {
		return "", -1, nil
	}
	var escaped, stray bool
	breaks := 0
	for i := start + 1; i < len(text) && (!stray || breaks == 0); i++ {
		switch {
		case text[i] == '\n':
			breaks++
		case text[i] != '"':
		case i+1 < len(text) && text[i+1] == '"':
			escaped, i = true, i+1
		default:
			if end = skipPadding(text, i+1); end < len(text) && text[end] != r.separator && text[end] != '\n' {
				if stray = true; breaks > 0 {
					return "", 0, misplacedQuote(r.line)
				}
				continue
			}
			if cell = text[start+1 : i]; escaped || breaks > 0 {
				cell = unquoter.Replace(cell)
			}
			r.line += breaks
			return cell, end, nil
		}
	}
	if stray { // As in: "big" mass.
		return "", -1, nil
	}
	return "", 0, misplacedQuote(r.line)
}

var unquoter = strings.NewReplacer(`""`, `"`, "\r\n", "\n")

func skipPadding(text string, i int) int {
	for i < len(text) && (text[i] == ' ' || text[i] == '\r') {
		i++
	}
	return i
}

func misplacedQuote(line int) error {
	return fmt.Errorf("line %d: a quote is misplaced or never closed, as a ditto mark is: "+
		"write the value out, or save the file again from a spreadsheet", line)
}
