package formats

import (
	"bytes"
	"errors"
	"math"
	"regexp"
	"strings"

	"lbc/shared/table/internal/converted"
)

// SAS publishes no layout of .sas7bdat files. This one is what Matt Shotwell and Clint Cummins worked
// out, which ReadStat and pandas follow too.

// sasPages is what data sets and catalogs share: a header, and pages of one size.
type sasPages struct {
	*cursor
	out *output
	// word is the size of a count or an offset, and shift what alignment adds to some offsets.
	word, shift      int
	pageBytes, pages int
	byOtherProgram   bool
}

// sasEncodings are by SAS's number for each.
var sasEncodings = map[byte]string{
	20: unicodeName, 29: "latin1", 30: "latin2", 31: "latin3", 32: "latin4", 33: "cyrillic", 34: "arabic", 35: "greek", 36: "hebrew",
	37: "latin5", 38: "latin6", 39: "tis-620", 40: "iso-8859-15", 49: "cp866", 51: "windows-874", 60: "cp1250", 61: "cp1251", 62: "cp1252",
	63: "cp1253", 64: "cp1254", 65: "cp1255", 66: "cp1256", 67: "cp1257", 68: "cp1258", 118: "big5", 123: "big5", 125: "gbk", 126: "gbk",
	134: "euc-jp", 136: "shift_jis", 138: "shift_jis", 140: "euc-kr", 141: "euc-kr", 142: "euc-kr", 69: "macintosh", 205: "gb18030",
	227: "iso-8859-14", 242: "iso-8859-13", 246: "x-mac-cyrillic",
}

func openSAS(data []byte, out *output) sasPages {
	const wide = 0x33
	need(len(data) > 196)
	header := &cursor{data, data[37] != 1}
	p := sasPages{out: out, word: 4}
	if data[32] == wide {
		p.word = 8
	}
	if data[35] == wide {
		p.shift = 4
	}
	sizes := header.at(196 + p.shift)
	header.take(sizes.uint(4))
	p.pageBytes, p.pages = sizes.uint(4), sizes.uint(p.word)
	need(p.pageBytes > 0 && p.pages > 0 && p.pages <= len(header.rest)/p.pageBytes)
	p.byOtherProgram = bytes.Contains(data[:len(data)-len(header.rest)], []byte(".0000M0"))
	p.cursor, out.encoding = header, sasEncodings[data[70]]
	return p
}

func (p sasPages) page(number int) *cursor {
	need(number >= 0 && number < p.pages)
	return p.at(number * p.pageBytes).part(p.pageBytes)
}

// sasColumn is where a variable lies in a row, and how its numbers are shown.
type sasColumn struct {
	offset, size int
	isText       bool
	show         display
}

// sasText points into one of the file's blocks of text.
type sasText struct{ block, offset, size int }

type sasFile struct {
	sasPages
	rowBytes, rows, deleted, rowsBesideMetadata int
	blocks                                      [][]byte
	names, labels, formats                      []sasText
	widths                                      []int
	columns                                     []sasColumn
	// stored has each row as the file holds it. Passed counts the deleted ones that lay between them.
	stored [][]byte
	passed int
	// unclaimed is how much of the file no pointer has led to, so that none of it is read over and over.
	unclaimed int
}

func readSAS(data []byte, out *output) {
	f := &sasFile{sasPages: openSAS(data, out), unclaimed: len(data)}
	for page := range f.pages {
		f.readPage(f.page(page))
	}
	if f.blocks == nil {
		refuse(errors.New("the SAS data set is encrypted or damaged: save a copy without a password"))
	}
	out.checkSize(len(f.columns), 0)
	need(len(f.stored) == f.rows-f.deleted && len(f.names) >= len(f.columns))
	out.expect(f.rowBytes)
	variables, unused := make([]converted.Variable, len(f.columns)), f.rowBytes
	for i, column := range f.columns {
		unused -= column.size
		need(unused >= 0 && column.offset >= 0 && column.offset <= f.rowBytes-column.size && (column.isText || column.size >= 2 && column.size <= 8))
		variables[i].Name = f.text(f.names[i])
		if i < len(f.formats) {
			variables[i].Label, variables[i].Format = f.text(f.labels[i]), sasFormatName(f.text(f.formats[i]))
			f.columns[i].show = sasFormat(variables[i].Format, f.widths[i])
		}
	}
	columns, expand := out.addDataSet("", variables, len(f.stored)), expandRuns
	if bytes.Contains(f.blocks[0], []byte("SASYZCR2")) {
		expand = expandPatterns
	}
	var room []byte
	for _, row := range f.stored {
		if len(row) < f.rowBytes {
			room = expand(room[:0], &cursor{rest: row}, f.rowBytes)
			row = room
		}
		need(len(row) == f.rowBytes)
		for i, column := range f.columns {
			if stored := row[column.offset : column.offset+column.size]; column.isText {
				columns[i].addText(unpadded(stored))
			} else { // A short number has lost its least significant bytes.
				columns[i].addNumber(math.Float64frombits(f.bits(stored)<<(64-8*len(stored))), column.show)
			}
		}
	}
}

func (f *sasFile) text(t sasText) string {
	if t.size == 0 {
		return ""
	}
	f.out.spend(t.size)
	return (&cursor{rest: item(f.blocks, t.block)}).at(t.offset).text(t.size)
}

func (f *sasFile) readPage(page *cursor) {
	const rowsOnly, mixed, hasDeletions, index = 0x100, 0x200, 0x80, 0x8000
	head := page.at(3 * f.word)
	unused, kind, blocks, subheaders := head.uint(f.word), head.uint(2), head.uint(2), head.uint(2)
	if head.take(2); kind&index != 0 {
		return
	}
	if kind&0xf00 != rowsOnly {
		for range subheaders {
			f.readSubheader(page, head.part(3*f.word))
		}
	}
	switch kind & 0xf00 {
	case rowsOnly:
	case mixed:
		// SAS starts the rows at a multiple of 8 bytes. Stat/Transfer, which gives its release as x.0000M0, may not.
		if gap := (f.pageBytes - len(head.rest)) % 8; !f.byOtherProgram {
			head.take(gap)
		} else if gap > 0 && !head.skip("    ") {
			head.skip("\x00\x00\x00\x00")
		}
		blocks = f.rowsBesideMetadata
	default:
		return
	}
	if f.rowBytes <= 0 {
		return
	}
	blocks = max(0, min(blocks, f.rows-len(f.stored)-f.passed, len(head.rest)/f.rowBytes))
	var deletions []byte
	if kind&hasDeletions != 0 {
		deletions = head.at(blocks * f.rowBytes).at(unused).take((blocks + 7) / 8)
	}
	for i := range blocks {
		if row := head.take(f.rowBytes); deletions == nil || deletions[i/8]&(0x80>>(i%8)) == 0 {
			f.stored = append(f.stored, row)
		} else {
			f.passed++
		}
	}
}

// readSubheader follows a pointer. A compressed row that outgrew its place has moved to another page,
// and counts where the pointer that forwards to it stands. Other kinds of pointer are to deleted rows.
func (f *sasFile) readSubheader(page, pointer *cursor) {
	const plain, movedPlain, forwarded, compressed, movedCompressed = 0, 2, 3, 4, 6
	offset, size, kind, mayBeRow := pointer.uint(f.word), pointer.uint(f.word), pointer.uint(1), pointer.uint(1) == 1
	if size == 0 || kind != plain && kind != forwarded && kind != compressed {
		return
	}
	if kind == forwarded {
		need(size > 0 && size < f.pageBytes)
		page = f.page(offset - 1)
		pointer = page.at(4*f.word + 8 + 3*f.word*(size-1))
		offset, size, kind = pointer.uint(f.word), pointer.uint(f.word), pointer.uint(1)
		need(kind == movedPlain || kind == movedCompressed)
	}
	part := page.at(offset).part(size)
	f.unclaimed -= size
	need(f.unclaimed >= 0)
	// A row can start like a signature, but comes after the last column's format.
	isRow := mayBeRow && size == f.rowBytes
	if kind != plain || isRow && len(f.columns) > 0 && len(f.formats) == len(f.columns) && len(f.stored) < f.rows-f.deleted ||
		!f.readMetadata(part) && isRow {
		f.stored = append(f.stored, part.rest)
	}
}

// readMetadata reports whether the subheader has a signature that marks it as no row.
func (f *sasFile) readMetadata(part *cursor) bool {
	if len(part.rest) < 2*f.word {
		return false
	}
	signature := uint32(part.at(0).uint(f.word))
	if first := uint32(part.at(0).uint(4)); first == 0xf7f7f7f7 || first == 0xf6f6f6f6 {
		signature = first
	}
	word := func(number int) int { return part.at(number * f.word).uint(f.word) }
	text := func(c *cursor) sasText { return sasText{c.uint(2), c.uint(2), c.uint(2)} }
	listed := len(part.rest) - 2*f.word - 12
	switch signature {
	case 0xf7f7f7f7:
		f.rowBytes, f.rows, f.deleted, f.rowsBesideMetadata = word(5), word(6), word(7), word(15)
	case 0xfffffffd:
		f.blocks = append(f.blocks, part.at(f.word).rest)
	case 0xffffffff:
		for i := range listed / 8 {
			f.names = append(f.names, text(part.at(f.word+8+8*i)))
		}
	case 0xfffffffc:
		for i := range listed / (f.word + 8) {
			c := part.at(f.word + 8 + i*(f.word+8))
			f.columns = append(f.columns, sasColumn{offset: c.uint(f.word), size: c.uint(4), isText: c.at(2).uint(1) != 1, show: plainNumber})
		}
	case 0xfffffbfe:
		c := part.at(3*f.word + 22)
		f.formats, f.labels, f.widths = append(f.formats, text(c)), append(f.labels, text(c)), append(f.widths, part.at(3*f.word).uint(2))
	case 0xf6f6f6f6, 0xfffffc00, 0xfffffffe:
	default:
		return false
	}
	f.out.checkSize(1+max(len(f.names), len(f.columns))/2, 0)
	return true
}

var (
	sasMoments = regexp.MustCompile(`^(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX)|NLDATM\w*|(E|B|IS)8601D[TNZX]|EURDFDT)$`)
	sasDates   = regexp.MustCompile(`^(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]|JULIAN|` +
		`NLDATE\w*|(E|B|IS)8601DA|EURDF(DD|DE|MY|WDX|WKX)|MINGUO|NENGO)$`)
	sasClocks = regexp.MustCompile(`^(TIME|TIMEAMPM|HHMM|MMSS|TOD|NLTIME|(E|B|IS)8601TM)$`)
)

// sasFormatName leaves out the width that some writers put after a name.
func sasFormatName(written string) string {
	return strings.TrimRight(strings.ToUpper(written), "0123456789.")
}

func sasFormat(name string, width int) display {
	switch {
	case sasMoments.MatchString(name):
		return epoch1960.moment
	case sasDates.MatchString(name):
		return epoch1960.day
	case sasClocks.MatchString(name):
		return clock
	case name == "Z":
		return zeroPadded(width)
	default:
		return plainNumber
	}
}
