package binned

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"lbc/shared/bulk"
)

// Encode returns what json.Marshal would for a checked table, without its reflection on every cell.
func (t *Table) Encode() ([]byte, error) {
	const noRows = `"rows":null`
	frame := *t
	frame.Rows = nil
	encoded, err := json.Marshal(frame)
	if err != nil || t.Rows == nil {
		return encoded, err
	}
	var texts cellTexts
	for i := range texts {
		texts[i].length = copy(texts[i].bytes[:], strconv.Itoa(i+int(lowestCell))+",")
	}
	at := bytes.LastIndex(encoded, []byte(noRows))
	out := bulk.Make[byte](len(encoded) + (len(t.Rows)+1)*(3*len(t.Schema.Columns)+3))[:0]
	out = append(append(out, encoded[:at]...), `"rows":[`...)
	for _, row := range t.Rows {
		out = slices.Grow(append(out, '['), 4*len(row))
		out = append(closeList(out[:texts.write(out[:cap(out)], len(out), row)]), ',')
	}
	return append(closeList(out), encoded[at+len(noRows):]...), nil
}

// cellTexts has each cell with its comma. They fit in four bytes, so all are written alike, without a branch.
type cellTexts [MaxLevels - lowestCell]struct {
	bytes  [4]byte
	length int
}

// write takes four cells a turn, since in WebAssembly a turn costs as much as a cell.
//
//go:noinline
func (t *cellTexts) write(out []byte, end int, row []Cell) int {
	put := func(cell Cell) {
		text := &t[cell-lowestCell]
		*(*[4]byte)(out[end : end+4]) = text.bytes
		end += text.length
	}
	for ; len(row) >= 4; row = row[4:] {
		put(row[0])
		put(row[1])
		put(row[2])
		put(row[3])
	}
	for _, cell := range row {
		put(cell)
	}
	return end
}

func closeList(out []byte) []byte {
	return append(bytes.TrimSuffix(out, []byte(",")), ']')
}
