package table

import (
	"runtime"
	"slices"
)

// picked returns an untyped copy of the column with the cells of the given rows. Its messages name
// the lines that those came from.
func (c *Column) picked(rows []int32) *Column {
	return c.filled(rows, c.Text, c)
}

// filled is picked with any text for a row, which it takes from the given columns.
func (c *Column) filled(rows []int32, text func(row int) string, from ...*Column) *Column {
	const usualCellBytes, batch = 4, 64
	t, copied := c.table, *c
	copied.table = &Table{
		Rows: len(rows), lines: make([]int32, len(rows)), options: t.options, name: t.name,
		separator: t.separator, storesNumbers: t.storesNumbers, decimal: t.decimal, pointInDoubt: t.pointInDoubt,
	}
	copied.scan, copied.spelled, copied.categories = nil, nil, nil
	copied.cells = cells{text: make([]byte, 0, usualCellBytes*len(rows)), offsets: make([]uint32, 1, len(rows)+1)}
	for i, row := range rows {
		copied.table.lines[i] = t.lines[max(row, 0)]
	}
	for part := range slices.Chunk(rows, batch) {
		for _, source := range from {
			source.cells.fetch(part)
		}
		for _, row := range part {
			if row == absent {
				copied.cells.add("")
			} else {
				copied.cells.add(text(int(row)))
			}
		}
	}
	return &copied
}

// fetch brings scattered cells into the cache. With no branch on what it reads, the processor fetches many at once.
func (c *cells) fetch(rows []int32) {
	if len(c.text) == 0 {
		return
	}
	var touched byte
	for _, row := range rows {
		touched |= c.text[min(int(c.offsets[max(row, 0)]), len(c.text)-1)]
	}
	runtime.KeepAlive(touched)
}
