package table

import (
	"bytes"
	"math"
	"regexp"
	"runtime"
	"strings"
)

// separatorHint is the first line with which a file tells Excel its separator.
var separatorHint = regexp.MustCompile(`(?i)^"?sep=([,;|\t])"?[,;\t]*\r?\n`)

func readDelimited(text []byte) (*grid, error) {
	source := &grid{}
	if hint := separatorHint.FindSubmatch(text); hint != nil {
		source.separator, text = rune(hint[1][0]), text[len(hint[0])-1:]
	} else {
		source.separator = findSeparator(text[:min(len(text), sniffBytes)])
	}
	reader := newRecordReader(text, source.separator)
	if err := source.readRows(reader, func() bool { return len(source.lines) < rowsToForecast }); err != nil || reader.rest == "" {
		return source, err
	}
	source.reserve(float64(len(text)) / float64(len(text)-len(reader.rest)))
	parts := make([]stretch, min(runtime.GOMAXPROCS(0), len(reader.rest)/stretchBytes))
	for reader.rest != "" {
		if len(parts) > 1 && source.readAhead(reader, parts) {
			continue
		}
		end := len(reader.rest) - stretchBytes
		if err := source.readRows(reader, func() bool { return len(reader.rest) > end }); err != nil {
			return nil, err
		}
	}
	return source, nil
}

func (g *grid) readRows(reader *recordReader, more func() bool) error {
	// Only a grid that has its columns can have plain rows.
	var plain *plainReader
	if len(g.columns) > 0 {
		plain = newPlainReader(g, reader)
	}
	for reader.rest != "" && more() {
		if plain != nil && plain.addRows() {
			continue
		}
		line := reader.line
		record, err := reader.next()
		if err != nil {
			return err
		}
		if reader.line > line+1 && swallowsRows(record, g.separator) {
			return misplacedQuote(line)
		}
		added, err := g.addRow(line, record)
		if err != nil {
			return err
		}
		if added {
			g.widths = append(g.widths, uint16(min(len(record), math.MaxUint16)))
		}
	}
	return nil
}

// swallowsRows reports a cell whose lines are whole rows, as between two ditto marks in one column.
func swallowsRows(record []string, separator rune) bool {
	const beyondChance = 6
	mark := string(separator)
	for column, cell := range record {
		lines := strings.Split(cell, "\n")
		last := len(lines) - 1
		if last == 0 || strings.Count(lines[0], mark) != len(record)-1-column || strings.Count(lines[last], mark) != column {
			continue
		}
		whole := len(record) > 1
		for _, line := range lines[1:last] {
			whole = whole && (line == "" || strings.Count(line, mark) == len(record)-1)
		}
		opening, _, _ := strings.Cut(lines[0], mark)
		if whole && (trim(opening) == "" || strings.Count(cell, mark) >= beyondChance) {
			return true
		}
	}
	return false
}

// separators are in order of preference, since commas also occur inside headers and numbers.
var separators = []rune{'\t', ';', '|', ','}

var quotedCell = regexp.MustCompile(`(?m)(^|[\t;|,]) *("[^"]*")+`)

// findSeparator returns the separator that gives the most lines the same number of cells.
func findSeparator(start []byte) rune {
	const sampleLines = 200
	if bytes.IndexByte(start, '"') >= 0 {
		start = quotedCell.ReplaceAll(start, []byte("$1"))
	}
	lines := bytes.SplitN(start, []byte("\n"), sampleLines+1)
	best, bestLines := ',', 0
	for _, separator := range separators {
		linesByCount := map[int]int{}
		for _, line := range lines[:min(len(lines), sampleLines)] {
			count := bytes.Count(line, []byte{byte(separator)})
			if linesByCount[count]++; count > 0 && linesByCount[count] > bestLines {
				best, bestLines = separator, linesByCount[count]
			}
		}
	}
	return best
}
