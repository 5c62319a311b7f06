package formats

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/richardlehane/mscfb"

	"lbc/shared/table"
	"lbc/shared/table/internal/converted"
)

// The records of an .xls workbook, as Microsoft's [MS-XLS] names them.
const (
	xlsFormula    = 0x006
	xlsEOF        = 0x00a
	xlsDate1904   = 0x022
	xlsFilePass   = 0x02f
	xlsCodePage   = 0x042
	xlsColInfo    = 0x07d
	xlsBoundSheet = 0x085
	xlsMulRk      = 0x0bd
	xlsRString    = 0x0d6
	xlsXF         = 0x0e0
	xlsMergeCells = 0x0e5
	xlsSST        = 0x0fc
	xlsLabelSst   = 0x0fd
	xlsNumber     = 0x203
	xlsLabel      = 0x204
	xlsBoolErr    = 0x205
	xlsString     = 0x207
	xlsRow        = 0x208
	xlsRK         = 0x27e
	xlsFormat     = 0x41e
	xlsBOF        = 0x809
)

const xlsContinue = "\x3c\x00"

type xlsBook struct {
	stream   *cursor
	strings  []string
	formats  []table.NumberFormat
	from1904 bool
	// narrow marks a file of Excel 5 or 95, whose text is in a code page.
	narrow bool
	// unread is how much of the stream no sheet has taken, so that none of it is read over and over.
	unread int
}

// xlsRecord is a record's content. Its text can run on into the records that continue it.
type xlsRecord struct {
	cursor
	kind  int
	parts [][]byte
}

func readXLS(data []byte, out *output) {
	readXLSStream(workbookStream(data), out)
}

func readXLSStream(stream []byte, out *output) {
	book := &xlsBook{stream: &cursor{rest: stream}, unread: len(stream)}
	book.narrow = book.stream.at(4).uint(2) == 0x500
	custom := map[int]table.NumberFormat{}
	var sheets []xlsRecord
	var styles []int
	for r := range records(book.stream.at(0)) {
		switch r.kind {
		case xlsFilePass:
			refuse(errPassword)
		case xlsCodePage:
			out.encoding = codePages[r.uint(2)]
		case xlsDate1904:
			book.from1904 = r.uint(2) == 1
		case xlsFormat:
			id := r.uint(2)
			if book.narrow {
				custom[id] = table.ParseFormat(r.text(r.uint(1)))
			} else {
				custom[id] = table.ParseFormat(r.string(2))
			}
		case xlsXF:
			styles = append(styles, r.at(2).uint(2))
		case xlsBoundSheet:
			sheets = append(sheets, xlsRecord{cursor: r.cursor})
		case xlsSST:
			for range r.part(8).at(4).uint(4) {
				book.strings = append(book.strings, r.string(2))
			}
		}
	}
	for _, id := range styles {
		format, ok := custom[id]
		if !ok {
			format = table.BuiltInFormat(id)
		}
		book.formats = append(book.formats, format)
	}
	read := map[int]bool{}
	for _, r := range sheets {
		if offset, hidden, isWorksheet := r.uint(4), r.uint(1)&3 != 0, r.uint(1) == 0; isWorksheet && !read[offset] {
			out.addSheet(book.text(&r, 1))
			out.sheet.Hidden, read[offset] = hidden, true
			book.readSheet(offset, out)
		}
	}
	need(out.sheet != nil)
}

// workbookStream prefers the stream of Excel 97 to that of Excel 95, as a file can have both.
func workbookStream(data []byte) []byte {
	var book *mscfb.File
	for _, entry := range must(mscfb.New(bytes.NewReader(data))).File {
		switch name := strings.ToLower(entry.Name); {
		case len(entry.Path) > 0:
		case name == "workbook", name == "book" && book == nil:
			book = entry
		case name == "encryptedpackage":
			refuse(errPassword)
		}
	}
	if book == nil {
		refuse(errors.New("the Office file is no workbook: save the table as xlsx or CSV"))
	}
	need(book.Size <= int64(len(data)))
	stream := make([]byte, book.Size)
	// The library takes time by the square of what it is asked for at once.
	for piece := range slices.Chunk(stream, 32<<10) {
		must(io.ReadFull(book, piece))
	}
	return stream
}

// records yields those of the workbook or of one sheet, without those of the charts inside it.
// Each is valid until the next.
func records(stream *cursor) iter.Seq[*xlsRecord] {
	return func(yield func(*xlsRecord) bool) {
		for depth, r := 0, (&xlsRecord{}); ; {
			r.kind, r.rest, r.parts = stream.uint(2), stream.take(stream.uint(2)), nil
			for stream.skip(xlsContinue) {
				r.parts = append(r.parts, stream.take(stream.uint(2)))
			}
			switch r.kind {
			case xlsBOF:
				depth++
			case xlsEOF:
				depth--
			}
			if depth <= 0 || depth == 1 && !yield(r) {
				return
			}
		}
	}
}

// carryOn moves to the next part at the end of one, and reports whether it did.
func (r *xlsRecord) carryOn() bool {
	if len(r.rest) > 0 {
		return false
	}
	r.rest, r.parts = item(r.parts, 0), r.parts[1:]
	return true
}

// string reads text whose length has this many bytes. Each part says anew how wide its characters are.
func (r *xlsRecord) string(lengthBytes int) string {
	const wide, phonetic, rich = 1, 4, 8
	r.carryOn()
	length := r.uint(lengthBytes)
	if length == 0 && len(r.rest) == 0 {
		return ""
	}
	flags, extra := r.uint(1), 0
	if flags&rich != 0 {
		extra = 4 * r.uint(2)
	}
	if flags&phonetic != 0 {
		extra += r.uint(4)
	}
	var units []uint16
	for len(units) < length {
		if r.carryOn() {
			flags = r.uint(1)
		}
		units = append(units, uint16(r.uint(1+flags&wide)))
	}
	for extra > 0 {
		r.carryOn()
		extra -= len(r.take(min(extra, len(r.rest))))
	}
	return string(utf16.Decode(units))
}

func (b *xlsBook) text(r *xlsRecord, lengthBytes int) string {
	if b.narrow {
		return string(r.take(r.uint(lengthBytes)))
	}
	return r.string(lengthBytes)
}

func (b *xlsBook) readSheet(offset int, out *output) {
	const mostColumns = 256
	var rows [][]string
	var line, column int
	put := func(text string) {
		need(column < mostColumns)
		if line >= len(rows) {
			out.spend(recordBytes * (line + 1 - len(rows)) / 2)
			rows = append(rows, make([][]string, line+1-len(rows))...)
		}
		if more := column + 1 - len(rows[line]); more > 0 {
			out.spend(16 * more)
			rows[line] = append(rows[line], make([]string, more)...)
		}
		rows[line][column] = text
	}
	stream := b.stream.at(offset)
	for r := range records(stream) {
		switch r.kind {
		case xlsRow:
			if r.at(12).uint(2)&0x20 != 0 {
				out.sheet.HiddenLines = append(out.sheet.HiddenLines, int32(r.uint(2)+1))
			}
		case xlsColInfo:
			if r.at(8).uint(2)&1 != 0 || r.at(4).uint(2) == 0 {
				out.sheet.HiddenColumns = append(out.sheet.HiddenColumns, [2]int{r.uint(2), r.uint(2) + 1})
			}
		case xlsMergeCells:
			for range r.uint(2) {
				out.sheet.Merges = append(out.sheet.Merges, converted.Merge{FirstLine: r.uint(2) + 1, LastLine: r.uint(2) + 1, Column: r.part(4).uint(2) + 1})
			}
		case xlsString: // The result of the formula before it.
			put(b.text(r, 2))
		case xlsMulRk:
			for line, column = r.uint(2)+1, r.uint(2); len(r.rest) > 2; column++ {
				put(b.cell(xlsRK, r))
			}
		case xlsFormula, xlsLabelSst, xlsNumber, xlsLabel, xlsRString, xlsBoolErr, xlsRK:
			line, column = r.uint(2)+1, r.uint(2)
			put(b.cell(r.kind, r))
		}
	}
	b.unread -= len(b.stream.rest) - offset - len(stream.rest)
	need(b.unread >= 0)
	for line, row := range rows {
		if row != nil {
			out.addRow(line, row)
		}
	}
}

func (b *xlsBook) cell(kind int, r *xlsRecord) string {
	const failed = "#N/A"
	var format table.NumberFormat
	if style := r.uint(2); style < len(b.formats) {
		format = b.formats[style]
	}
	truth := []string{"FALSE", "TRUE"}
	var value float64
	switch {
	case kind == xlsLabelSst:
		return item(b.strings, r.uint(4))
	case kind == xlsLabel || kind == xlsRString:
		return b.text(r, 2)
	case kind == xlsBoolErr && item(r.rest, 1) == 0:
		return truth[r.rest[0]&1]
	case kind == xlsBoolErr:
		return failed
	case kind == xlsFormula && r.at(6).uint(2) == 0xffff:
		return item([]string{"", truth[r.rest[2]&1], failed, ""}, int(r.rest[0]))
	case kind == xlsRK:
		value = shortNumber(r.int32())
	default:
		value = r.float()
	}
	return format.Show(converted.Number(value, 64), b.from1904)
}

// shortNumber reads 30 bits of a whole number or of a float, which may count hundredths.
func shortNumber(bits int) float64 {
	const hundredths, whole = 1, 2
	value := math.Float64frombits(uint64(bits&^3) << 32)
	if bits&whole != 0 {
		value = float64(bits >> 2)
	}
	if bits&hundredths != 0 {
		return value / 100
	}
	return value
}
