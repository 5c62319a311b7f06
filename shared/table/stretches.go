package table

import (
	"strings"

	"lbc/shared/bulk"
)

// stretchBytes is about how much text a core reads at a time. It is small enough to stay in the cache.
const stretchBytes = 2 << 20

// stretch is some lines of a file, read as if they were all of it. If a quoted cell goes on past its
// end, that is an error, so one without errors ends where a row does.
type stretch struct {
	grid
	reader recordReader
	size   int
	err    error
}

// readAhead reads the next stretches on a core each, and reports whether it added any. It stops before
// one that fails or changes the grid's width, which is for readRows, with its messages.
func (g *grid) readAhead(reader *recordReader, stretches []stretch) bool {
	rest := reader.rest
	for i := range stretches {
		s := &stretches[i]
		s.size = min(len(rest), stretchBytes)
		s.size += strings.IndexByte(rest[s.size:], '\n') + 1
		if !strings.HasSuffix(rest[:s.size], "\n") {
			s.size = len(rest)
		}
		s.reader, rest = recordReader{rest: rest[:s.size], separator: reader.separator}, rest[s.size:]
	}
	size := len(reader.rest) - len(rest)
	bulk.Each(len(stretches), size, func(i int) {
		s := &stretches[i]
		s.emptyLike(g)
		s.err = s.readRows(&s.reader, func() bool { return true })
	})
	good := 0
	for ; good < len(stretches); good++ {
		s := &stretches[good]
		if s.err != nil || len(s.columns) != len(g.columns) || len(g.lines)+len(s.lines) > MaxCells/len(g.columns) {
			break
		}
		for _, gap := range s.gaps {
			g.gaps = append(g.gaps, len(g.lines)+gap)
		}
		for _, line := range s.lines {
			g.lines = append(g.lines, int32(reader.line)+line)
		}
		g.widths = append(g.widths, s.widths...)
		reader.rest, reader.line = reader.rest[s.size:], reader.line+s.reader.line
	}
	bulk.Each(len(g.columns), size, func(column int) {
		for i := range good {
			g.columns[column].extend(&stretches[i].columns[column])
		}
	})
	return good > 0
}

// emptyLike keeps the room that the last stretch had.
func (s *stretch) emptyLike(g *grid) {
	s.grid = grid{
		separator: g.separator, columns: s.columns[:min(len(s.columns), len(g.columns))],
		lines: s.lines[:0], widths: s.widths[:0], roomForRows: MaxCells,
	}
	for i := range s.columns {
		s.columns[i].truncate(0)
	}
	for len(s.columns) < len(g.columns) {
		s.columns = append(s.columns, newCells(0))
	}
}
